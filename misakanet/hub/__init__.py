"""The hub: the one long-running process."""
