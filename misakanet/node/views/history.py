"""What has happened to one lesson."""

from itertools import pairwise
from typing import NamedTuple

from misakanet.errors import NotFound
from misakanet.model import limits
from misakanet.model.events import Event, describe_error_match, describe_vote, in_order
from misakanet.model.frontmatter import split
from misakanet.model.ids import short_id
from misakanet.model.lesson import Lesson, LessonInfo, label, parse_lesson
from misakanet.model.text import decode, one_line
from misakanet.node.results import Revision
from misakanet.storage.catalog import Catalog
from misakanet.storage.git.file_log import FileLog, touches_of
from misakanet.storage.git.objects import read_blobs
from misakanet.storage.git.repo import Repo


class _Commit(NamedTuple):
    step: Revision
    id: str
    """The one in the file's header at that commit."""
    text: str


def history(catalog: Catalog, log: FileLog, lesson: Lesson) -> list[Revision]:
    said = [(vote, describe_vote(vote)) for vote in in_order(catalog.votes([lesson])[lesson.path])]
    said += [(each, describe_error_match(each)) for each in about(catalog, lesson, "error_match")]
    for event in about(catalog, lesson, "keep"):
        said.append((event, f"kept it: {event['note']}" if event["note"] else "kept it"))
    steps = [
        Revision(
            one_line(event["at"]),
            one_line(event["judge"] if event.type == "keep" else event.node),
            one_line(text[0].upper() + text[1:], 300),
        )
        for event, text in sorted(said, key=lambda each: each[0].order)
    ]
    for case in catalog.cases():
        for version in case.versions if not case.pending else ():
            if version.path == lesson.path:
                result = f"{case.winner} won" if case.outcome == "winner" else case.outcome
                summary = f"Settled {case.id}, where this is {version.label}: {result}"
                steps.append(Revision(case.resolved_at, case.judge, one_line(summary)))
    commits = _commits(Repo(catalog.root), log, lesson)
    silent = [new for new, old in pairwise(commits) if _only_wrote_the_id(old, new)]
    steps = steps[::-1] + [_told(each) for each in commits if each not in silent]
    return sorted(steps, key=lambda step: step.date, reverse=True)


def about(catalog: Catalog, lesson: LessonInfo, kind: str) -> list[Event]:
    """The events of this type that name the lesson."""
    return [e for e in catalog.events(kind) if e["id"] in (lesson.version_id, *lesson.aliases)]


def lesson_at(repo: Repo, log: FileLog, lesson: Lesson, commit: str) -> Lesson:
    for step, *_ in _commits(repo, log, lesson):
        if len(commit) >= 4 and step.commit.startswith(commit):
            data = repo.attempt("cat-file", "blob", f"{step.commit}:{step.path}").data
            return parse_lesson(step.path, decode(data))
    raise NotFound(
        f"{one_line(commit, 50)!r} is not in its history. "
        f"See `misaka history {short_id(lesson.id)}`."
    )


def _commits(repo: Repo, log: FileLog, lesson: Lesson) -> list[_Commit]:
    """Leaves out the commits of another lesson that once had, or wanted, the same path."""
    found = touches_of(repo, log, lesson.path) if log.head else []
    blobs = read_blobs(repo, filter(None, (each.blob for each in found)), limits.LESSON_BYTES)
    texts = {blob: decode(data) for blob, data in blobs}
    commits = (
        _Commit(
            Revision(each.date, each.node, each.subject, each.commit, each.path),
            label(split(text := texts.get(each.blob, "")).header.get("id")),
            text,
        )
        for each in found
    )
    own = ("", lesson.id, lesson.alternative_of, *lesson.aliases)
    return [each for each in commits if each.id in own]


def _told(commit: _Commit) -> Revision:
    """The commit that adds a successor also retires this lesson, and has the successor's title."""
    verb, _, title = commit.step.summary.partition(": ")
    if verb == "Add" and split(commit.text).header.get("superseded_by"):
        return commit.step._replace(summary=f"Replaced by: {title}")
    return commit.step


def _only_wrote_the_id(old: _Commit, new: _Commit) -> bool:
    """The first event that names a lesson does that, and is a step of the history itself."""
    if old.id or not new.id or old.step.path != new.step.path:
        return False
    before, after = (parse_lesson(each.step.path, each.text) for each in (old, new))
    return before.edition == after.edition
