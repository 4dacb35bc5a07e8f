"""`queue_lesson`: the original's way to add a lesson."""

import sys
from pathlib import Path
from typing import Any

if not __package__:  # Run as a file, from a clone that may not be installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import click

from misakanet.cli import write
from misakanet.cli.commands import run
from misakanet.cli.output import FreeText, json_option, no_push_option, not_a_secret_option
from misakanet.scripts.locate import script_node


@click.command(cls=FreeText, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("body", required=False)
@write.title_option
@write.domain_option
@write.tags_option
@write.status_option
@write.content_option
@write.file_option
@not_a_secret_option
@no_push_option
@json_option
def queue_lesson(no_push: bool, as_json: bool, **options: Any) -> None:
    """Write a lesson and share it. The text is BODY, --content, --file or stdin."""
    write.print_saved(write.add_lesson(script_node(), push=not no_push, **options), as_json)


def main() -> None:
    run(queue_lesson, "queue_lesson")


if __name__ == "__main__":
    main()
