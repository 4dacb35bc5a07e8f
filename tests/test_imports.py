"""Every module imports, and a search loads nothing heavy. Also runs as `python test_imports.py`."""

import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

HEAVY = {"git", "networkx", "numpy", "pydantic", "rich", "rjieba", "jieba", "httpx", "mcp", "torch"}
HEAVY |= {"yaml", "filelock", "watchdog", "keyring", "socket", "ssl", "asyncio", "misakanet.moved"}
HEAVY |= {"misakanet.node.api", "misakanet.node.results"}
EXTRAS = {"fastapi", "uvicorn", "jinja2", "markupsafe", "a2a", "google", "lark_oapi"}
EXTRAS |= {"jieba", "rank_bm25", "numpy"}
SEARCH = """
import sys
from misakanet.cli.main import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""


def test_every_module_imports():
    import misakanet

    names = [each.name for each in pkgutil.walk_packages(misakanet.__path__, "misakanet.")]
    assert "misakanet.node.workspace" in names
    for name in names:
        try:
            if not name.endswith("__main__"):
                importlib.import_module(name)
        except ModuleNotFoundError as error:
            if error.name.partition(".")[0] not in EXTRAS:
                raise


def test_a_search_with_a_built_index_loads_nothing_heavy():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "lessons").mkdir()
        (Path(folder) / "lessons/a.md").write_text("# 飞书 timeout\n\n重试 the call.\n", "utf-8")
        env = os.environ | {"MISAKA_HOME": f"{folder}/home", "MISAKA_REPO": folder}
        for query in ("builds the index", "飞书 timeout"):
            command = [sys.executable, "-c", SEARCH, "search", query]
            done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "重试" in done.stdout, done.stderr
    loaded = set(done.stderr.split())
    assert "tantivy" in loaded
    assert not HEAVY & loaded, HEAVY & loaded


if __name__ == "__main__":
    test_every_module_imports()
    test_a_search_with_a_built_index_loads_nothing_heavy()
    print("2 passed, 0 failed")
