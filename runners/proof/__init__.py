"""Measuring the tests themselves: which prove a change, and which it breaks, loses or skips."""
