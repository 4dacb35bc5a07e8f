"""Bring up a lesson when a command fails, and ask for feedback when it works again."""
