"""A node's work on its git clone: set-up, publishing, watching and health checks."""
