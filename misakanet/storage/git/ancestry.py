"""Which commits one history has and another lacks, whatever their dates say."""

from collections.abc import Iterable
from typing import NamedTuple

from misakanet.storage.git.repo import Repo, is_clone


class Commit(NamedTuple):
    id: str
    parents: list[str]
    message: str


def commits_beyond(repo: Repo, head: str, others: Iterable[str]) -> list[Commit]:
    """The commits of `head` that none of `others` has.

    Git's `head ^other` stops walking by commit dates, so after a wrong clock it also lists commits
    that both have. `merge-base` and a walk with no `^` are exact, and they correct that list.
    """
    others = list(filter(None, others))
    if not head or head in others:
        return []
    if (plain := repo.plain_commit(head)) and set(others) == {plain.parent}:
        return [Commit(head, [plain.parent], plain.message)]
    revisions = _lines([head, *(f"^{each}" for each in others)])
    log = repo.run("log", "--stdin", "--no-notes", "-z", "--format=%H %P%n%B", input=revisions)
    commits = []
    for entry in filter(None, log.split("\0")):
        line, _, message = entry.partition("\n")
        id, *parents = line.split()
        commits.append(Commit(id, parents, message))
    bases = repo.merge_bases(head, *others) if commits and others else []
    listed = {each.id for each in commits}
    oldest = (each for each in commits if listed.isdisjoint(each.parents))
    # The child of a merge base is not shared, and so neither is anything that follows it.
    if not bases or all(set(each.parents).intersection(bases) for each in oldest):
        return commits
    shared = set(repo.run("rev-list", "--stdin", input=_lines(bases)).split())
    return [each for each in commits if each.id not in shared]


def unread_commits(repo: Repo, read: str) -> tuple[str, str]:
    """HEAD, and what `git log` needs to list the commits since `read`, with perhaps a few more.

    That is empty if there are none, and HEAD alone if `read` is not in its history.
    """
    head = repo.resolve("HEAD") if is_clone(repo.root) else ""
    if not head or head == read:
        return head, ""
    return head, f"{read}..{head}" if read and repo.is_ancestor(read, head) else head


def is_shallow(repo: Repo) -> bool:
    """Whether the clone's history is cut short, so that git cannot tell what descends from what."""
    return (repo.common_dir / "shallow").exists()


def _lines(revisions: Iterable[str]) -> str:
    return "".join(f"{each}\n" for each in revisions)
