"""What has happened to one lesson."""

from pathlib import Path

from misakanet.errors import NotFound
from misakanet.model import limits
from misakanet.model.events import describe_error_match, describe_vote, in_order
from misakanet.model.frontmatter import split
from misakanet.model.lesson import Lesson, label, parse_lesson
from misakanet.model.text import decode, one_line
from misakanet.node.results import Revision
from misakanet.storage.catalog import Catalog
from misakanet.storage.git.objects import read_blobs
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.storage.git.writers import commit_time

_FORMAT = "--format=%x01%H%x02%at%x02%an%x02%(trailers:key=Node,valueonly)%x02%s%x02"


def history(catalog: Catalog, lesson: Lesson) -> list[Revision]:
    steps = []
    for vote in in_order(catalog.votes([lesson])[lesson.path]):
        said = describe_vote(vote)
        summary = said[0].upper() + said[1:]
        steps.append(Revision(one_line(vote["at"]), one_line(vote.node), one_line(summary, 300)))
    for event in catalog.events("error_match"):
        if event["id"] in (lesson.version_id, *lesson.aliases):
            summary = one_line(describe_error_match(event), 300)
            steps.append(Revision(one_line(event["at"]), one_line(event.node), summary))
    for event in catalog.events("keep"):
        if event["id"] in (lesson.version_id, *lesson.aliases):
            summary = one_line("Kept it" + (f": {event['note']}" if event["note"] else ""), 300)
            steps.append(Revision(one_line(event["at"]), one_line(event["judge"]), summary))
    for case in catalog.cases():
        for version in case.versions if not case.pending else ():
            if version.path == lesson.path:
                result = f"{case.winner} won" if case.outcome == "winner" else case.outcome
                summary = f"Settled {case.id}, where this is {version.label}: {result}"
                steps.append(Revision(case.resolved_at, case.judge, one_line(summary)))
    steps = steps[::-1] + _commits(catalog.root, lesson)
    return sorted(steps, key=lambda step: step.date, reverse=True)


def lesson_at(root: Path, lesson: Lesson, commit: str) -> Lesson:
    for step in _commits(root, lesson):
        if len(commit) >= 4 and step.commit.startswith(commit):
            data = Repo(root).attempt("cat-file", "blob", f"{step.commit}:{step.path}").data
            return parse_lesson(step.path, decode(data))
    raise NotFound(
        f"{one_line(commit, 50)!r} is not in its history. See `misaka history {lesson.id}`."
    )


def _commits(root: Path, lesson: Lesson) -> list[Revision]:
    """Leaves out the commits of another lesson that once had, or wanted, the same path."""
    if not is_clone(root):
        return []
    repo = Repo(root)
    found = _log(repo, lesson.path)
    blobs = read_blobs(repo, filter(None, (blob for _, blob in found)), limits.LESSON_BYTES)
    ids = {blob: label(split(decode(data)).header.get("id")) for blob, data in blobs}
    own = ("", lesson.id, lesson.alternative_of, *lesson.aliases)
    return [step for step, blob in found if ids.get(blob, "") in own]


def _log(repo: Repo, path: str) -> list[tuple[Revision, str]]:
    """Each commit that touched the file, and the blob that it left there."""
    log = ("log", "-z", "--raw", "--no-abbrev", "--topo-order", _FORMAT)
    # A sibling that a merge made has no commit but that merge, which `--follow` skips.
    output = repo.attempt(*log, "--follow", "--", path).out or repo.attempt(*log, "--", path).out
    steps = []
    for entry in output.split("\x01")[1:]:
        if entry.count("\x02") != 5:
            continue
        commit, seconds, author, node, subject, files = entry.split("\x02")
        summary, *names = files.strip("\0\n").split("\0")
        blob, status = summary.split()[-2:] or ("", "")
        date = commit_time(seconds)
        where = names[-1] if names else path
        step = Revision(date, one_line(node or author), one_line(subject), commit, where)
        steps.append((step, blob))
        if status.startswith("C"):
            break  # `--follow` would go on into a lesson that merely resembles this one.
    return steps
