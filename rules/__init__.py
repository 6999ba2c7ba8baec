"""The rules: facts in, findings out. Nothing here reads, writes or prints."""
