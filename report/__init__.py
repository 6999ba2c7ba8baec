"""Findings, sessions and the report of a range as text, Markdown, JSON and SARIF. Nothing here prints."""
