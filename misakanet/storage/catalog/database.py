"""The SQLite file behind the catalog. Its write lock also guards the search index."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misakanet.storage.sqlite import open_database
from misakanet.version import __version__

_PATIENCE_MS = 3_600_000
_LARGER_CACHE_KB = 32_000
_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE folders (path TEXT PRIMARY KEY, time TEXT, digest TEXT) WITHOUT ROWID;
CREATE TABLE files (
    folder TEXT, name TEXT, signature TEXT, content TEXT, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE TABLE warnings (path TEXT PRIMARY KEY, message TEXT) WITHOUT ROWID;
CREATE TABLE lessons (
    path TEXT PRIMARY KEY, id TEXT, rev TEXT, slug TEXT, title_key TEXT, linked INTEGER, info TEXT
);
CREATE INDEX lessons_by_id ON lessons (id);
CREATE INDEX lessons_by_rev ON lessons (rev);
CREATE INDEX lessons_by_slug ON lessons (slug);
CREATE INDEX lessons_by_title ON lessons (title_key);
CREATE INDEX linked_lessons ON lessons (linked) WHERE linked;
CREATE TABLE parsed (path TEXT PRIMARY KEY, content TEXT, body_chars INTEGER, header TEXT);
CREATE TABLE aliases (path TEXT, name TEXT, PRIMARY KEY (path, name)) WITHOUT ROWID;
CREATE INDEX aliases_by_name ON aliases (name);
CREATE TABLE links (
    path TEXT, reason TEXT, target TEXT, key TEXT, PRIMARY KEY (path, reason, target)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);
CREATE TABLE events (
    path TEXT PRIMARY KEY, id TEXT, type TEXT, seq INTEGER, subject TEXT, rev TEXT, data TEXT
);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX events_by_seq ON events (seq);
CREATE INDEX votes_by_subject ON events (subject) WHERE subject IS NOT NULL;
CREATE INDEX votes_by_rev ON events (rev) WHERE rev IS NOT NULL;
CREATE TABLE standings (
    path TEXT PRIMARY KEY, state TEXT, leads_to TEXT, case_id TEXT, sources INTEGER
) WITHOUT ROWID;
CREATE INDEX standings_by_lead ON standings (leads_to);
CREATE TABLE cases (id TEXT PRIMARY KEY, data TEXT);
CREATE TABLE watched (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stand_ins (path TEXT PRIMARY KEY, text TEXT);
CREATE TABLE unindexed (path TEXT PRIMARY KEY) WITHOUT ROWID;
"""
# A new release may read files differently, so it does not trust an older one's cache.
_VERSION = zlib.crc32((__version__ + _SCHEMA).encode()) >> 1


class Busy(Exception):
    """Another process is updating the cache, and the caller would not wait."""


def connect(file: Path | None) -> sqlite3.Connection:
    """Open or create the catalog's database. With no file it is in memory."""
    return open_database(file, _prepare, _PATIENCE_MS / 1000)


def _prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA synchronous = NORMAL")
    if not _version(db):
        _create(db)
    if _version(db) != _VERSION:
        raise sqlite3.DatabaseError("the cache is from another release")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> None:
    for _ in range(200):
        try:
            # The switch to WAL ignores the busy timeout.
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.02)
    with transaction(db):
        if not _version(db):
            for statement in _SCHEMA.split(";"):
                db.execute(statement)
            start = {"token": os.urandom(6).hex(), "generation": 0, "files": 0, "lessons": 0}
            db.executemany("INSERT INTO meta VALUES (?, ?)", start.items())
            db.execute(f"PRAGMA user_version = {_VERSION}")


@contextmanager
def larger_cache(db: sqlite3.Connection) -> Iterator[None]:
    """Ids and revs are random, so many new rows touch every page of their indexes."""
    (usual,) = db.execute("PRAGMA cache_size").fetchone()
    db.execute(f"PRAGMA cache_size = -{_LARGER_CACHE_KB}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA cache_size = {usual}")


@contextmanager
def transaction(db: sqlite3.Connection, wait: bool = True) -> Iterator[None]:
    """One writer at a time, across processes. Readers are never held up."""
    db.execute(f"PRAGMA busy_timeout = {_PATIENCE_MS if wait else 1500}")
    try:
        db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Busy from None
        raise
    try:
        yield
    except BaseException:
        db.rollback()
        raise
    db.commit()
