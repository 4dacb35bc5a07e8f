"""The SQLite cache of what the repo's files say."""

from misakanet.storage.catalog.queries import Catalog

__all__ = ["Catalog"]
