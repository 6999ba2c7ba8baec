"""Entry points for git, hook managers and agent harnesses."""
