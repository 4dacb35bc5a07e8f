"""What `doctor` says about the agent hosts."""

import os
import shutil
from pathlib import Path

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.host_file import read_host_file, refusing
from misakanet.agents.install.installer import is_installed
from misakanet.agents.install.parts import Part, parts_of, project_root
from misakanet.errors import InvalidInput
from misakanet.node import Finding


def check_installs(project: Path) -> list[Finding]:
    """Check each host that misaka is installed in, for the user or for the project here."""
    root = project_root(project)
    scopes = [None] if root == Path.home() else [None, root]
    findings = [
        finding
        for host in HOSTS
        for scope in scopes
        if is_installed(host, scope)
        for finding in _check(host, scope)
    ]
    advice = "No agent host is set up. `misaka install` connects those on this machine."
    return findings or [Finding("ok", "agents", advice)]


def _check(host: str, project: Path | None) -> list[Finding]:
    name = f"{HOSTS[host].title} ({'this project' if project else 'user'})"
    repair = f"Run `misaka install {host}{' --project' if project else ''}`."
    parts = parts_of(host, project)
    findings = []
    for part in parts:
        try:
            level, fault = _fault(part)
        except InvalidInput as error:
            findings.append(Finding("error", "agents", f"{name}: {error}"))
            continue
        if fault:
            step = "Change that setting." if "turned off" in fault else repair
            message = f"{name}: the {part.label} in {part.path} {fault}. {step}"
            findings.append(Finding(level, "agents", message))
    labels = ", ".join(dict.fromkeys(part.label for part in parts))
    return findings or [Finding("ok", "agents", f"{name}: {labels}")]


def _fault(part: Part) -> tuple[str, str]:
    with refusing(part.path):
        text = read_host_file(part.path).text
        for words in part.commands(text):
            if not shutil.which(words[0]):
                return "error", f"cannot start, as there is no program {words[0]}"
            repo = words[words.index("--repo") + 1] if "--repo" in words[:-1] else "."
            if not os.path.isdir(repo):
                return "error", f"cannot work, as there is no repo at {repo}"
        return "warning", part.fault(text)
