"""The current session, its plan and its lessons, and every write to a ledger."""
