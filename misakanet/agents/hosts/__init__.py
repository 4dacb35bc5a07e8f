"""Adding misaka to an agent host's own files, and taking it out again."""
