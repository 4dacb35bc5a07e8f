"""Where each kind of per-user folder is, as text, since a hook has no time to import pathlib."""

import os
import sys

_ON_LINUX = {
    "config": ".config",
    "cache": ".cache",
    "state": ".local/state",
    "data": ".local/share",
}


def base_folder(kind: str) -> str:
    """`kind` is `config`, `cache`, `state` or `data`. `MISAKA_HOME` moves them all."""
    if home := os.environ.get("MISAKA_HOME"):
        home = os.path.expanduser(home)
        home = home if os.path.isabs(home) else os.path.join(os.getcwd(), home)
        return os.path.join(home, kind) if kind in ("cache", "state") else home
    # Importing platformdirs would add a third to a hook's time, so Linux's usual case is here.
    base = os.environ.get(f"XDG_{kind.upper()}_HOME") or os.path.expanduser(f"~/{_ON_LINUX[kind]}")
    if sys.platform == "linux" and base.startswith("/") and "ANDROID_ROOT" not in os.environ:
        return os.path.join(base, "misaka")
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("misaka", appauthor=False))
