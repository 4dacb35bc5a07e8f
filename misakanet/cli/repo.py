"""`misaka init`, `join`, `sync`, `watch`, `status` and `doctor`."""

import signal
import threading

import click

from misakanet.cli.output import (
    EXIT_UNDELIVERED,
    emit_json,
    global_options,
    json_option,
    note,
    note_cautions,
    note_delivery,
    note_ignored_folder,
    pass_node,
    prepared,
    say,
)
from misakanet.cli.wording import brief, counted
from misakanet.errors import MisakaError
from misakanet.model.text import one_line
from misakanet.node import Node, SyncReport
from misakanet.node.results import News
from misakanet.node.syncing import WATCH_INTERVAL_SECONDS

_LISTED = 10
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--remote", metavar="URL", help="The git repo to share through.")
@click.option("--replace-remote", is_flag=True, help="Let --remote replace the present one.")
@click.option("--issue-form", is_flag=True, help="Add a form for filing feedback as an issue.")
@click.option("--private", is_flag=True, help="Set up your private store instead of the team's.")
@json_option
def init(path: str | None, remote: str | None, as_json: bool, **options: bool) -> None:
    """Make a repo for lessons, or adopt one that you have. Safe to repeat.

    Without PATH it uses the current folder if that is empty or has lessons/, and otherwise your
    local store.
    """
    repo, name = global_options()
    if options["private"] and (path or repo):
        raise click.UsageError("The private store has a place of its own. Leave the path out.")
    node = Node.init(path or repo, remote, name=name, config=None, **options)
    _print_setup(prepared(node), "Ready", as_json)


@click.command()
@click.argument("url")
@click.argument("path", required=False, type=click.Path())
@json_option
def join(url: str, path: str | None, as_json: bool) -> None:
    """Clone a swarm's repo, which may be empty, and use it from now on.

    Without PATH, the clone goes in your data folder. A --node NAME before `join` is remembered,
    also for the swarms that you join later.
    """
    repo, name = global_options()
    _print_setup(prepared(Node.join(url, path or repo, name=name)), "Joined", as_json)


def _print_setup(node: Node, done: str, as_json: bool) -> None:
    summary, report = node.status(), node.setup_report
    assert report
    if as_json:
        emit_json(summary.to_json() | report.delivery.to_json())
    else:
        say(
            f"{done}: {node.root} has {counted(summary.lessons, 'lesson')}. "
            f"This node is {node.name}."
        )
    _note_report(report)
    if report.delivery.state != "shared" or report.delivery.warning:
        note_delivery(report.delivery)
    else:
        note(f"In step with {summary.remote}")
        note_cautions(report.delivery)


@click.command()
@click.option(
    "--squash",
    is_flag=True,
    help="Send unpushed work as one commit, such as after removing a secret.",
)
@click.option(
    "--accept-rewrite",
    is_flag=True,
    help="Take a remote's rewritten history, and send only undelivered work.",
)
@click.option(
    "--allow-deletions", is_flag=True, help="Accept that most lessons were deleted by hand."
)
@json_option
@pass_node
def sync(node: Node, /, as_json: bool, **options: bool) -> None:
    """Commit hand edits, send what is queued, and pull.

    Exits with 3 if some work is still undelivered.
    """
    report = node.sync(**options)
    delivery = report.delivery
    if as_json:
        emit_json(report.to_json())
    else:
        _print_report(report)
    _note_report(report)
    note_cautions(delivery)
    if delivery.state == "local":
        note_ignored_folder(node)
    issues = node.send_queued_issues()
    for url in issues.filed:
        note(f"Filed {url}")
    if issues.waiting:
        note(f"Still queued: {counted(issues.waiting, 'feedback issue')}. {issues.reason}")
    if delivery.reason:
        if not report.held or delivery.reason != str(report.held[0]):
            note(f"Not delivered: {delivery.reason}. It is kept for the next sync.")
        raise SystemExit(EXIT_UNDELIVERED)
    if _private_work_waits(node):
        raise SystemExit(EXIT_UNDELIVERED)
    if delivery.warning:
        raise MisakaError(f"Could not pull: {delivery.warning}. Sync again once that is mended.")


def _private_work_waits(node: Node) -> bool:
    return any(store.status().undelivered for store in node.own_stores()[1:])


def _print_report(report: SyncReport) -> None:
    if report.committed:
        say(f"Committed {counted(len(report.committed), 'changed file')}.")
    if report.arrived or report.events:
        say(
            f"Received {counted(len(report.arrived), 'lesson')}"
            + (f" and {counted(report.events, 'event')}." if report.events else ".")
        )
    for lesson in report.arrived[:_LISTED]:
        say(f"  {brief(lesson)}")
    if report.arrived[_LISTED:]:
        say(f"  and {len(report.arrived) - _LISTED:,} more")
    if report.delivery.state == "local":
        say("There is no remote. To share, run `misaka init --remote URL`.")
    elif not report.problem:
        say("In step with the remote.")


def _note_report(report: SyncReport) -> None:
    for text in report.notes:
        note(text)
    for held in report.held:
        if report.delivery.reason == str(held) or str(held) not in report.delivery.reason:
            note(f"Held back: {held}, then run `misaka sync`.")


@click.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.05, 86400),
    default=WATCH_INTERVAL_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How often to ask the remote.",
)
@click.option(
    "--polling", is_flag=True, help="Poll for hand edits, where the file system reports no changes."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@pass_node
def watch(node: Node, interval: float, polling: bool, as_json: bool) -> None:
    """Keep pulling, and print each lesson as it arrives."""
    from misakanet.heap import keep_heap_small

    keep_heap_small()
    node.watch(
        lambda news: print_news(news, as_json),
        interval=interval,
        polling=polling,
        stop=stop_signal(),
    )


def stop_signal() -> threading.Event:
    """An event that Ctrl-C or SIGTERM sets. Windows asks a process to stop with Ctrl-Break."""
    stop = threading.Event()
    for number in (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(number, lambda *_: stop.set())
    return stop


def print_news(news: News, as_json: bool = False) -> None:
    if news.kind in ("ready", "recovered"):
        note(f"{news.message}.")
    elif news.kind == "problem":
        note(f"Out of step: {news.message.rstrip('.')}. Still watching.")
    elif news.kind == "warning":
        note(f"Warning: {news.message}")
    elif as_json:
        emit_json(news.to_json(), indent=None)
    else:
        what = f"{brief(news.lesson)} ({news.message})" if news.lesson else one_line(news.message)
        say(f"{news.kind:<8} {what}")


@click.command()
@json_option
@pass_node
def status(node: Node, as_json: bool) -> None:
    """Show this node, its repo, and what waits to be shared."""
    summary = node.status()
    if as_json:
        emit_json(summary.to_json())
        return
    holds = (
        counted(summary.lessons, "lesson"),
        counted(summary.references, "reference document"),
        counted(summary.skills, "skill"),
        counted(summary.pending_cases, "open case"),
    )
    waiting = [counted(summary.undelivered, "queued commit")] if summary.undelivered else []
    waiting += (
        [counted(len(summary.uncommitted), "uncommitted file")] if summary.uncommitted else []
    )
    rows = {
        "Node": summary.node,
        "Repo": summary.repo,
        "Remote": summary.remote or "none (local only)",
        "Holds": ", ".join(holds),
        "Waiting": f"{' and '.join(waiting)}. Run `misaka sync`." if waiting else "nothing",
        "Blocked": summary.obstacle,
        "Synced": summary.last_sync,
    }
    for label, value in rows.items():
        if value:
            say(f"{label:<8} {value}")
    if _private_work_waits(node):
        note("The private store has work that its remote lacks. Run `misaka sync`.")
    note_ignored_folder(node)


@click.command()
@json_option
@pass_node
def doctor(node: Node, as_json: bool) -> None:
    """Check git, the remote, the lessons, the agents' set-up and the hub's channels.

    Exits with 1 if a check ends in an error.
    """
    from misakanet.doctor import diagnose

    findings = diagnose(node)
    errors = sum(finding.level == "error" for finding in findings)
    if as_json:
        emit_json({"ok": not errors, "findings": [finding.to_json() for finding in findings]})
    for finding in () if as_json else findings:
        say(f"{finding.level:<8} {finding.check:<9} {finding.message}", fg=_COLOURS[finding.level])
    note_ignored_folder(node)
    if errors:
        raise MisakaError(f"{counted(errors, 'check')} failed. Each says what to do.")
