"""swarm.yaml: the repo's format, the swarm's name, and whether work is reviewed."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from misakanet.errors import InvalidInput, MisakaError
from misakanet.model import layout
from misakanet.model.lesson import label
from misakanet.model.structured import load
from misakanet.storage.lesson_files import read_file

_AS_RENDERED = re.compile(r'format: ([1-9])\nname: "([\w .-]*)"\n')
"""Every write reads the file, and in this form that needs no YAML parser."""


class Swarm(NamedTuple):
    name: str
    format: int = layout.FORMAT
    problem: str = ""
    review: bool = False
    """Whether all work goes through a pull request."""


def read_swarm(root: Path) -> Swarm:
    """A repo with no swarm.yaml, or a damaged one, counts as format 1."""
    if not os.path.lexists(root / layout.SWARM_FILE):
        return Swarm(root.name)
    try:
        return parse_swarm(read_file(root, layout.SWARM_FILE), root.name)
    except InvalidInput as error:
        return Swarm(root.name, problem=str(error))


def parse_swarm(text: str, default_name: str = "") -> Swarm:
    if plain := _AS_RENDERED.fullmatch(text):
        return Swarm(label(plain[2]) or default_name, int(plain[1]))
    try:
        data = load(text)
    except InvalidInput as error:
        return Swarm(default_name, problem=str(error))
    version = label(data.get("format", layout.FORMAT), 9) if isinstance(data, dict) else ""
    if not version.isdecimal():
        return Swarm(default_name, problem="it has no whole number under `format`")
    review = label(data.get("review")).lower() in ("true", "yes", "on")
    return Swarm(label(data.get("name")) or default_name, int(version), review=review)


def render_swarm(name: str) -> str:
    return f"format: {layout.FORMAT}\nname: {json.dumps(name, ensure_ascii=False)}\n"


def require_writable(swarm: Swarm) -> None:
    if swarm.format > layout.FORMAT:
        raise MisakaError(
            f"This swarm uses format {swarm.format}, and this release writes format "
            f"{layout.FORMAT}. It can still be read. Upgrade Agent-Medici to write to it."
        )
