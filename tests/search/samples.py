"""Small stores for the search tests."""

import json

from misakanet.model.lesson import parse_lesson
from misakanet.search.engine import Filters
from misakanet.search.index import TextIndex


def lesson(name, title, body, folder="lessons", **header):
    text = f"---\n{json.dumps({'title': title, **header})}\n---\n{body}"
    return parse_lesson(f"{folder}/{name}.md", text)


def fixed(name, title, problem, fix):
    return lesson(name, title, f"## Problem\n{problem}\n\n## Fix\n{fix}\n")


def index_of(*lessons):
    index = TextIndex(None)
    index.update(lessons, [])
    return index


def ranked(engine, query, **filters):
    return engine.rank(query, 10, Filters(**filters))


def names(engine, query, **filters):
    matches = ranked(engine, query, **filters)
    return [match.path.rpartition("/")[2].removesuffix(".md") for match in matches]


def strong(engine, query):
    return any(match.strong for match in ranked(engine, query))


LOCKED = fixed(
    "locked",
    "SQLite stays locked after a crashed worker",
    'Traceback (most recent call last):\n  File "/srv/app/db.py", line 10, in save\n'
    "sqlite3.OperationalError: database is locked",
    "Stop the orphaned worker, then set busy_timeout.",
)
DOZEN = [
    LOCKED,
    fixed(
        "port",
        "Dev server dies on a busy port",
        "Error: listen EADDRINUSE: address already in use :::3000",
        "Find the old server with lsof and stop it.",
    ),
    fixed(
        "profile",
        "Exporter needs its profile",
        "FileNotFoundError: [Errno 2] No such file or directory: '/home/a/exporter_profile.toml'",
        "Run the exporter's init once.",
    ),
    fixed(
        "owner",
        "Git distrusts a mounted checkout",
        "fatal: detected dubious ownership in repository at '/mnt/work/shop'",
        "List it under safe.directory.",
    ),
    fixed("clock", "签名过期", "容器时钟漂移导致签名过期", "在宿主机上开启时间同步。"),
    fixed("card", "飞书卡片按钮没有反应", "点击按钮后回调没有到达。", "订阅卡片回传事件。"),
    fixed("spool", "Mail is not sent", "worker can't open spool", "Give the worker that folder."),
    fixed("proxy", "Proxy breaks localhost calls", "Loopback requests get a 502.", "Set NO_PROXY."),
    fixed(
        "cpp", "C++ link error", "A template is defined in one unit only.", "Move it to a header."
    ),
    fixed("csharp", "C# link error", "The trimmer removed a type.", "Root the assembly."),
    fixed("node", "Node 18.19.1 breaks the loader", "registerHooks is gone.", "Pin z-loader."),
    fixed("oven", "Certificate renewal stopped", "The timer unit was masked.", "Unmask the timer."),
]
