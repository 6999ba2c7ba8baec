"""Past lessons, by their files or their words: those of sessions, and those that a workflow wrote down itself."""
