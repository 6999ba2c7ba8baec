"""Git and config: the working tree, the index or a commit behind one Snapshot."""
