"""Add misaka to an agent host's own files, and take it out again."""

from misakanet.agents.install.installer import install, is_installed, uninstall

__all__ = ["install", "is_installed", "uninstall"]
