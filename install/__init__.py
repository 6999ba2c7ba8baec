"""Putting the hooks in place beside whatever a repository already has, and taking them out again."""
