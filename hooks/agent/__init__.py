"""Hooks for agent harnesses: a brief at the start, a guard on shell commands, and a check at the stop."""
