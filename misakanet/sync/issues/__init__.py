"""Feedback that travels as GitHub or Gitea issues."""

from misakanet.sync.issues.tracker import Tracker

__all__ = ["Tracker"]
