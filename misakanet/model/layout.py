"""Where things live in a knowledge repo. Paths are relative and use `/`."""

FORMAT = 1
SWARM_FILE = "swarm.yaml"
GLOSSARY_FILE = "glossary.txt"
ISSUE_FORM = ".github/ISSUE_TEMPLATE/misaka-feedback.yml"
LESSONS = "lessons"
REFERENCE = "reference"
EVENTS = "events"
INDEX = "lessons/index.md"
DOMAIN_INDEXES = "lessons/_index"

PRIVATE = "misaka"
"""The folder inside git's own that holds a clone's locks and notes."""
PENDING = "pending.json"
"""The note there that lists the files saved but not yet committed."""

LIBRARY = (LESSONS, REFERENCE)
FOLDERS = (*LIBRARY, EVENTS)
FILES = (SWARM_FILE, GLOSSARY_FILE, ISSUE_FORM)

_NOT_LESSONS = frozenset(("readme.md", "template.md", "index.md"))
_SKIPPED_FOLDERS = frozenset(("_archive", "templates", "_index"))


def is_knowledge(path: str) -> bool:
    """Whether sync may publish this path. Everything else in the repo is someone's other work."""
    return path in FILES or path.partition("/")[0] in FOLDERS


def is_generated(path: str) -> bool:
    return path == INDEX or path.startswith(DOMAIN_INDEXES + "/")


def is_skipped_folder(name: str) -> bool:
    return name in _SKIPPED_FOLDERS or name.startswith(".")


def is_lesson_name(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(".md") and lower not in _NOT_LESSONS and not name.startswith(".")


def is_lesson(path: str) -> bool:
    """Whether the path is read as a lesson or a reference document."""
    top, *rest = path.split("/")
    return (
        top in (LESSONS, REFERENCE)
        and bool(rest)
        and is_lesson_name(rest[-1])
        and not any(map(is_skipped_folder, rest[:-1]))
    )


def is_event(path: str) -> bool:
    return path.startswith(EVENTS + "/") and path.endswith(".json") and "/." not in path


def is_hand_editable(path: str) -> bool:
    """Whether `sync` commits a change that a person made to this path."""
    in_library = path.partition("/")[0] in (LESSONS, REFERENCE)
    is_markdown = path.lower().endswith(".md") and "/." not in path
    return path in FILES or (in_library and is_markdown and not is_generated(path))
