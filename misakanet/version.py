"""The release number."""

__version__ = "1.4.0"
