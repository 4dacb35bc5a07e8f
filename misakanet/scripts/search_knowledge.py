"""`search_knowledge`: the original's way to search."""

import sys
from pathlib import Path
from typing import Any

if not __package__:  # Run as a file, from a clone that may not be installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import click

from misakanet.cli.commands import run
from misakanet.cli.output import FreeText, json_option
from misakanet.cli.search import print_results, query_text
from misakanet.node.reading import MAX_RESULTS
from misakanet.scripts.locate import script_node


@click.command(cls=FreeText, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--lessons", is_flag=True, help="Only lessons.")
@click.option("--ref", is_flag=True, help="Only reference documents.")
@click.option("--titles", is_flag=True, help="Print only the titles.")
@click.option("--broad", is_flag=True, help="Only lessons with `scope: broad`.")
@click.option(
    "--top", type=click.IntRange(1, MAX_RESULTS), default=10, metavar="N", help="At most N results."
)
@click.option(
    "--semantic", is_flag=True, default=None, help="Also search by meaning, with a model."
)
@click.option("--domain", default="", help="Only this domain.")
@click.option("--explain", is_flag=True, help="Show the factors of each score.")
@json_option
def search_knowledge(
    query: tuple[str, ...],
    lessons: bool,
    ref: bool,
    titles: bool,
    broad: bool,
    explain: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Search the lessons. Drafts are shown only if nothing else matches."""
    kinds = [kind for kind, wanted in (("lesson", lessons), ("reference", ref)) if wanted]
    scope = "broad" if broad else ""
    results = script_node().search(
        query_text(query), kinds=kinds, scope=scope, hide_drafts=True, **options
    )
    print_results(results, as_json, explain, titles_only=titles)


def main() -> None:
    run(search_knowledge, "search_knowledge")


if __name__ == "__main__":
    main()
