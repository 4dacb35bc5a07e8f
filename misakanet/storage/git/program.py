"""Start the git program."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any


def git_program() -> str:
    """Given a bare name, Windows would run a git.exe from the project's own folder."""
    if sys.platform != "win32":
        return "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(program := os.path.join(folder, "git.exe")):
            return program
    raise FileNotFoundError("git")


def start_git(
    args: Sequence[str], env: Mapping[str, str], **popen: Any
) -> "subprocess.Popen[bytes]":
    """With pipes, and with messages in English, since some of them are read."""
    options: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    environment = {**os.environ, "LANGUAGE": "C", "LC_ALL": "C", **env}
    return subprocess.Popen([git_program(), *args], env=environment, **options | popen)
