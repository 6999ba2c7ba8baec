"""The doors: each gathers the facts of a change from git, and hands them to the judge."""
