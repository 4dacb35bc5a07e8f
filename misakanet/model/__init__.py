"""Plain data and its file formats. No I/O."""
