"""What lessons and events mean together. No I/O and no clock."""
