"""All that is executed on the user's behalf."""
