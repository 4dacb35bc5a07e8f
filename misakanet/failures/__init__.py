"""Read a command and its output: what ran, whether it failed, and with what error. No I/O."""
