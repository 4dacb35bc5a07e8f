"""The `misaka` command."""
