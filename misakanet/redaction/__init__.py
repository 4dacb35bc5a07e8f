"""Find and remove secrets. No I/O."""
