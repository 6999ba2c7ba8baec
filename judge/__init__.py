"""The judge: a pure function from a `Proposal` to a `Verdict`. Only `doors/`, which makes proposals, reads git."""
