"""Point to a lesson when a command fails, and ask for feedback when it works again."""

from misakanet.agents.hook.serve import respond, serve_hook

__all__ = ["respond", "serve_hook"]
