"""Findings and sessions as text, JSON and SARIF. Nothing here prints."""
