"""fixes.db: what this machine remembers of its agents' errors. It is redacted and private."""
