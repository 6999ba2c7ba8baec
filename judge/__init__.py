"""A change in, a verdict out: the facts are gathered here, and `rules/` is asked."""
