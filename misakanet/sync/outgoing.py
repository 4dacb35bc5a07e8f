"""What a push would publish, and whether it may."""

from collections.abc import Sequence

from misakanet.files import is_plain
from misakanet.model import layout, limits
from misakanet.model.text import one_line
from misakanet.redaction.redact import find_secrets
from misakanet.storage.git import objects
from misakanet.storage.git.ancestry import Commit
from misakanet.storage.git.gate import Held, objection_since
from misakanet.storage.git.objects import PathChange
from misakanet.storage.git.repo import Repo
from misakanet.sync.merge import MERGE_SUBJECT


def work_in(commits: Sequence[Commit]) -> list[str]:
    """The messages of those commits that hold work, as our own merges do not."""
    return [
        each.message
        for each in commits
        if not (len(each.parents) > 1 and each.message.startswith(MERGE_SUBJECT + "\n"))
    ]


def changes(repo: Repo, commits: Sequence[Commit]) -> list[PathChange]:
    """Every file version in those commits, also one that a later commit replaced."""
    if not commits:
        return []
    if len(commits) == 1 and (plain := repo.plain_commit(commits[0].id)):
        return objects.diff(repo, plain.parent, commits[0].id)
    log = ("log", "--stdin", "--no-walk=unsorted", "--no-notes", "--format=", "-c", "--root")
    raw = repo.run(*log, *objects.RAW, input="".join(f"{each.id}\n" for each in commits))
    return objects.parse_raw(raw.lstrip("\0\n").replace("\0\0", "\0"))


def other_work(found: Sequence[PathChange]) -> str:
    """Why these changes are not ours to publish, if so."""
    for change in found:
        if not layout.is_knowledge(change.path) or (change.new and not is_plain(change.path)):
            return (
                f"an unpushed commit changes {one_line(change.path)}, which is not part of the "
                "knowledge. Push that work with git yourself, then run `misaka sync`"
            )
    return ""


def leak(repo: Repo, found: Sequence[PathChange], messages: Sequence[str], tip: str) -> Held | None:
    """The first secret in commits that were made by hand, and so passed no gate."""
    if any(map(find_secrets, messages)):
        return Held("a commit message", 0, "holds a secret")
    # Our own index only repeats what the lessons say, and those may be another node's.
    all_ours = all("\nNode: " in message for message in messages)
    paths = {
        new.blob: path
        for path, _, new in found
        if new and new.is_file and not (all_ours and layout.is_generated(path))
    }
    for blob, data in objects.read_blobs(repo, list(paths), limits.LESSON_BYTES):
        path = paths.pop(blob)
        if b"\0\0\0" not in data and (held := objection_since(repo, tip, path, data)):
            return held
    large = (path for path in paths.values() if not layout.is_generated(path))
    return next((Held(path, 0, "is over 1 MB. Shorten or remove it") for path in large), None)
