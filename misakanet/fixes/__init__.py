"""Turn an agent's calls into fixes: an error, and what made it go away. No I/O and no clock."""
