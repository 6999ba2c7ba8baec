"""Finding the test command: one module for each kind of project."""
