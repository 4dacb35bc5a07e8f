"""Read what an agent can do: from a manifest, a SKILL.md, or a folder of SKILL.md skills."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.files import read_text, size_text
from misakanet.model import frontmatter, limits
from misakanet.model.skill_file import is_copy
from misakanet.model.structured import Malformed, TooComplex, load
from misakanet.model.text import encodable
from misakanet.model.titles import first_heading
from misakanet.model.yaml_hashes import hide_hashes, restore_hashes

_SKILL_FILE = "skill.md"
_DEPTH = 8
_FOLDERS = 50_000
_NOT_SKILLS = frozenset(("node_modules", "__pycache__", "site-packages", "venv", "_archive"))
# Hidden folders are skipped, except those in which agent hosts keep their skills.
_HOSTS = frozenset(
    (
        *(".claude", ".codex", ".cursor", ".copilot", ".gemini", ".qwen", ".opencode", ".hermes"),
        *(".agents", ".github", ".system", ".curated"),
    )
)
_SHAPE = 'A manifest is JSON or YAML like {"agent_id": "...", "skills": [{"id": "..."}]}.'


def read_manifest(path: Path) -> dict[str, Any]:
    """`{"agent_id"?: ..., "skills": [...]}`. The entries themselves are not checked here."""
    if os.path.isdir(path):
        return {"skills": _folder_skills(path)}
    text = read_text(path, limits.MANIFEST_BYTES)
    if path.suffix.lower() == ".md":
        # `abspath`, as the folder of a bare `SKILL.md` has no name yet.
        name = Path(os.path.abspath(path)).parent.name if _is_skill(path.name) else path.stem
        return {"skills": [_skill(name, path)]}
    return parse_manifest(text, str(path))


def parse_manifest(text: str, origin: str) -> dict[str, Any]:
    """A manifest from its text. `origin` names it in errors."""
    try:
        manifest = restore_hashes(load(hide_hashes(text, only_attached=True)))
    except (Malformed, TooComplex) as error:
        raise InvalidInput(f"Cannot read {origin}: {error}. {_SHAPE}") from None
    if isinstance(manifest, list):
        return {"skills": manifest}
    if isinstance(manifest, dict) and manifest.get("type") == "SKILL_MANIFEST":
        envelope, manifest = manifest, manifest.get("payload")
        if isinstance(manifest, dict) and envelope.get("sender"):
            manifest.setdefault("agent_id", envelope["sender"])
    if not isinstance(manifest, dict) or not manifest.keys() & {"skills", "agent_id"}:
        raise InvalidInput(f"{origin} lists no skills. {_SHAPE}")
    skills = manifest.get("skills")
    if skills is None and (typo := [key for key in manifest if key.lower().startswith("skill")]):
        raise InvalidInput(f"{origin} has the key {typo[0][:40]!r} but no skills. {_SHAPE}")
    if not isinstance(skills, list | None):
        raise InvalidInput(f"In {origin}, `skills` is not a list. {_SHAPE}")
    return manifest | {"skills": skills or []}


def _folder_skills(root: Path) -> list[dict[str, Any]]:
    skills, size = [], 0
    for file in _skill_files(root):
        parts = file.parent.relative_to(root).parts
        # The same skill gets the same id whether its project or its `skills` folder was given.
        inside = parts[parts.index("skills") + 1 :] if "skills" in parts[:-1] else parts
        ids = ("/".join(inside) or Path(os.path.abspath(root)).name, "/".join(parts))
        skills.append((ids, _skill(ids[0], file)))
        size += len(skills[-1][1].get("body", ""))
        if size > limits.MANIFEST_BYTES:
            limit = size_text(limits.MANIFEST_BYTES)
            raise InvalidInput(f"The skills in {root} are over {limit}. Submit them in parts.")
    if not skills:
        raise InvalidInput(
            f"{root} holds no SKILL.md within {_DEPTH} levels. "
            "Give a folder of skills, or a manifest file."
        )
    # Two plugins may each have a skill of one name. The later ones keep their whole path.
    texts: dict[str, Any] = {}
    return [
        skill | {"id": encodable(whole)}
        if texts.setdefault(short, skill.get("body")) != skill.get("body")
        else skill
        for (short, whole), skill in skills
    ]


def _skill_files(root: Path) -> Iterator[Path]:
    """Linked folders are followed, as skills are often installed that way; each is read once."""
    seen: set[str] = set()
    pending = [(root, 0)]
    while pending:
        folder, depth = pending.pop()
        real = os.path.realpath(folder)
        if real in seen:
            continue
        seen.add(real)
        if len(seen) > _FOLDERS:
            raise InvalidInput(f"{root} has over {_FOLDERS:,} folders. Give the skills folder.")
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            yield folder / "SKILL.md"  # Reading it says why the folder is closed.
            continue
        yield from [folder / name for name in names if _is_skill(name)][:1]
        if depth < _DEPTH:
            inner = [folder / name for name in reversed(names) if _may_hold_skills(name)]
            pending += [(path, depth + 1) for path in inner if os.path.isdir(path)]


def _is_skill(name: str) -> bool:
    return name.lower() == _SKILL_FILE


def _may_hold_skills(name: str) -> bool:
    return name in _HOSTS or not (name.startswith(".") or name in _NOT_SKILLS)


def _skill(skill_id: str, file: Path) -> dict[str, Any]:
    entry = {"id": encodable(skill_id)}
    try:
        return entry | _fields(file)
    except InvalidInput as error:
        return entry | {"error": encodable(str(error))}


def _fields(file: Path) -> dict[str, Any]:
    if os.path.exists(file) and not os.path.isfile(file):
        raise InvalidInput(f"{file} is not a regular file.")
    # A downloaded skill must not be able to publish any other file on this machine.
    if os.path.islink(file) and not _is_skill(os.path.basename(os.path.realpath(file))):
        raise InvalidInput(f"{file} is a link to another kind of file. Copy the text into it.")
    text = read_text(file, limits.LESSON_BYTES)
    if is_copy(text):
        raise InvalidInput(f"{file} is a copy of a shared skill. Edit it to submit a new version.")
    header, body, warning, past_limit = frontmatter.split(text)
    if past_limit:
        raise InvalidInput(f"{file}: {warning}.")
    if not text.strip() or "\0" in text:
        raise InvalidInput(f"{file} holds no text.")
    metadata = header.get("metadata")
    fields = (metadata if isinstance(metadata, dict) else {}) | header
    description = fields.get("description") or _first_paragraph(body)
    if isinstance(description, list):  # `description: [draft]` is a list to YAML.
        description = " ".join(map(str, description))
    return {
        key: fields[key] for key in ("domain", "tags", "source", "sources") if key in fields
    } | {
        "name": fields.get("name") or fields.get("title") or first_heading(frontmatter.trim(body)),
        "description": description,
        "body": text,
    }


def _first_paragraph(body: str) -> str:
    lines = "\n".join(line for line in body[:4000].split("\n") if not line.startswith("#"))
    return lines.strip().partition("\n\n")[0][:500]
