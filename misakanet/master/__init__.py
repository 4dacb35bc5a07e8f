"""The hub's HTTP faces and their tokens."""
