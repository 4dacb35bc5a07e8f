"""Measurements of quality, speed and swarm size. Run them with `make bench`."""
