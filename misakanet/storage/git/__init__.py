"""The clone: running git, making commits, and moving the work tree."""
