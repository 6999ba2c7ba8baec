"""Reading a project for `init`: one module for each thing that is found. Nothing of the project's is run."""
