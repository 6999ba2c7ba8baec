"""The files of a ledger: read tolerantly, and edited in place."""
