"""Every module path of a release still imports."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from misakanet.moved import MOVED

RELEASED = Path(__file__).with_name("modules.txt").read_text("utf-8").split()


@pytest.mark.slow
def test_every_released_module_imports_in_a_fresh_process():
    names = [name for name in RELEASED if not name.endswith("__main__")]
    script = "import importlib, sys\nfor name in sys.argv[1:]: importlib.import_module(name)"
    done = subprocess.run([sys.executable, "-c", script, *names], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_old_name_gives_the_very_module_that_has_the_new_one():
    for old, new in MOVED.items():
        module = import_module(f"misakanet.{old}")
        assert module is import_module(f"misakanet.{new}"), f"{old} is in use for another module."
        assert module.__name__ == module.__spec__.name == f"misakanet.{new}"


def test_a_module_that_never_existed_is_still_an_error():
    with pytest.raises(ModuleNotFoundError, match=r"misakanet\.storage\.nothing"):
        import_module("misakanet.storage.nothing")
