from pathlib import Path

import platformdirs
import pytest

from misakanet.config.base_folders import base_folder


@pytest.mark.parametrize("kind", ["config", "cache", "state", "data"])
@pytest.mark.parametrize("xdg", [None, "", " ", "/srv/共享/", "relative", "~/there"])
def test_each_folder_is_where_platformdirs_puts_it(monkeypatch, kind, xdg):
    monkeypatch.delenv("MISAKA_HOME")
    if xdg is not None:
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", xdg)
    expected = getattr(platformdirs, f"user_{kind}_dir")("misaka", appauthor=False)
    assert Path(base_folder(kind)) == Path(expected)


@pytest.mark.parametrize(("given", "below"), [("~/m", "home/m"), ("m", "m")])
def test_misaka_home_may_be_relative_or_begin_with_a_tilde(monkeypatch, tmp_path, given, below):
    monkeypatch.setenv("MISAKA_HOME", given)
    assert Path(base_folder("state")) == tmp_path / below / "state"
    assert Path(base_folder("data")) == tmp_path / below
