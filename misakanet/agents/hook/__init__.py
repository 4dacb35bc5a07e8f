"""Point to a lesson or an earlier fix when a command fails, and learn from what follows."""

from misakanet.agents.hook.serve import respond, serve_hook

__all__ = ["respond", "serve_hook"]
