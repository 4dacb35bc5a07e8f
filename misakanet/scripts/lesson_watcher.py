"""`lesson_watcher`: the original's way to bring lessons to Hermes and Claude Code."""

import sys
from pathlib import Path

if not __package__:  # Run as a file, from a clone that may not be installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import click

from misakanet.agents.install.installer import apply_additions, is_installed, plan_addition
from misakanet.agents.install.rules import Rules
from misakanet.agents.mirror import mirror_lessons
from misakanet.cli.commands import run
from misakanet.cli.output import note, say
from misakanet.cli.wording import counted
from misakanet.node import Node
from misakanet.node.results import News
from misakanet.scripts.locate import script_node


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--hermes", is_flag=True, help="Mirror the lessons into ~/.hermes/lessons/.")
@click.option("--cc", is_flag=True, help="Keep the search rule in CLAUDE.md.")
@click.option(
    "--claude-md",
    type=click.Path(path_type=Path),
    help="The file for --cc. Default: those in this folder, the repo and your home.",
)
@click.option("--watch", is_flag=True, help="Keep running, and mirror each change.")
def lesson_watcher(hermes: bool, cc: bool, claude_md: Path | None, watch: bool) -> None:
    """Pull the lessons and pass them on to an agent."""
    if not (hermes or cc) or (watch and not hermes):
        raise click.UsageError("Give --hermes, --cc or both. --watch goes with --hermes.")
    node = script_node()
    if cc:
        _write_rules([claude_md.absolute()] if claude_md else _usual_files(node))
    if problem := node.pull().delivery.warning:
        note(f"Not pulled: {problem}.")
    if hermes:
        _mirror(node)
        if not is_installed("hermes", None):
            note("Hermes does not read that folder by itself. `misaka install hermes` connects it.")
    if watch:
        _follow(node)


def _usual_files(node: Node) -> list[Path]:
    """The original's places for CLAUDE.md. If it is in none, one is made in the current folder."""
    files = [folder.resolve() / "CLAUDE.md" for folder in (Path.cwd(), node.root, Path.home())]
    # Any node can push a link to the repo, and it must not lead a write elsewhere.
    planted = files[1] if files[1].is_symlink() else None
    files = [file for file in dict.fromkeys(files) if file != planted]
    return [file for file in files if file.exists()] or files[:1]


def _write_rules(files: list[Path]) -> None:
    changes = [plan_addition(Rules(file)) for file in files]
    apply_additions(changes)
    for change in changes:
        say(f"Rule block {change.action}: {change.part.path}")


def _mirror(node: Node) -> None:
    folder = Path.home() / ".hermes" / "lessons"
    written, removed = mirror_lessons(node, folder)
    say(f"Mirrored to {folder}: {counted(written, 'file')} written, {removed:,} removed.")


def _follow(node: Node) -> None:
    mirrored = ""

    def report(news: News) -> None:
        nonlocal mirrored
        if news.kind == "problem":
            note(f"Cannot sync: {news.message}")
        elif news.kind != "recovered" and (stamp := node.stamp) != mirrored:
            mirrored = stamp
            _mirror(node)

    node.watch(report)


def main() -> None:
    run(lesson_watcher, "lesson_watcher")


if __name__ == "__main__":
    main()
