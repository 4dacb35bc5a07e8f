"""The knowledge repo on disk: git, lesson files, events and their cache."""
