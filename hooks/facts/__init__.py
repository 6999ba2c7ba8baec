"""Reading a repository into the facts that the rules need."""
