"""Git as people have it: hooks, signing keys, wrong clocks and global settings."""

import os
import shutil
import subprocess
from unittest.mock import patch

from tests.support import git, missing


def titles(node):
    return sorted(each.title for each in node.lessons())


def script(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


def hook(swarm, text):
    return script(swarm.remote / "hooks/pre-receive", text)


def set_globally(**settings):
    """Takes `commit_gpgSign` for `commit.gpgSign`."""
    for key, value in settings.items():
        git(".", "config", "--global", key.replace("_", "."), value)


def dated(moment):
    return patch.dict(os.environ, GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)


def push_readme(swarm):
    """Start the remote as a git host does."""
    git(swarm.folder, "clone", swarm.remote, "host")
    host = swarm.folder / "host"
    (host / "README.md").write_text("# What we know\n")
    git(host, "add", "README.md")
    git(host, "commit", "-m", "Initial commit")
    git(host, "push", "origin", "HEAD:main")


def ssh_key(folder, passphrase=""):
    if not shutil.which("ssh-keygen"):
        missing("ssh-keygen")
    key = folder / f"key{passphrase}"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key], check=True)
    return key


def require_signatures(swarm, key):
    """The remote refuses each commit, on any ref, that `key` has not signed."""
    signers = swarm.folder / "signers"
    signers.write_text(f"* {key.with_suffix('.pub').read_text()}")
    git(swarm.remote, "config", "gpg.ssh.allowedSignersFile", signers)
    hook(
        swarm,
        """while read old new ref; do
          for commit in $(git rev-list $new --not --all 2>/dev/null); do
            git verify-commit $commit 2>/dev/null && continue
            echo "Commits must have verified signatures."; exit 1
          done
        done""",
    )
