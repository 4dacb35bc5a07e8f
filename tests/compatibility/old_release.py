"""Release 1.0.1, unpacked from this repo's history and run as real processes."""

import io
import json
import os
import subprocess
import sys
import tarfile

import pytest

from tests.support import PROJECT

COMMIT = "53e4acc"


class OldRelease:
    def __init__(self, folder):
        command = ["git", "-C", PROJECT, "archive", COMMIT, "misakanet"]
        archive = subprocess.run(command, capture_output=True)
        if archive.returncode:
            # Unlike a program, the history is nothing that CI could install.
            pytest.skip(f"this checkout's history lacks commit {COMMIT}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            # Python has the filter since 3.11.4, and warns without it since 3.12.
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(folder)
        self.folder = folder
        assert "1.0.1" in self.run("--version").stdout, "another release was imported"

    def run(self, *args, stdin="", codes=(0,), env=None):
        done = subprocess.run(
            [sys.executable, "-m", "misakanet", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(self.folder)} | (env or {}),
            cwd=self.folder,
            timeout=180,
        )
        is_sound = done.returncode in codes and "Traceback (most recent" not in done.stderr
        assert is_sound, f"release 1.0.1 failed in {args}: {done.stdout}{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)
