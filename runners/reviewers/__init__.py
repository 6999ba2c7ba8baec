"""The reviewers: one module for each, with a function `ask` that takes a `Call` and gives an `Answer`."""
