"""How far `learn` has read each transcript, and which failures were open there."""

import sqlite3
from collections.abc import Mapping

from misakanet.storage.memory.database import trim


def states(database: sqlite3.Connection) -> dict[str, str]:
    return dict(database.execute("SELECT id, state FROM transcripts").fetchall())


def save(database: sqlite3.Connection, new: Mapping[str, str]) -> None:
    database.executemany("INSERT OR REPLACE INTO transcripts VALUES (?, ?)", new.items())
    trim(database, "transcripts")
