"""`misaka search`."""

from typing import Any

import click

from misakanet.cli.output import (
    FreeText,
    emit_json,
    global_options,
    json_option,
    note,
    note_ignored_folder,
    prepared,
    say,
)
from misakanet.cli.wording import byline, padded
from misakanet.model.ids import short_id
from misakanet.model.text import one_line
from misakanet.node import Hit, Results
from misakanet.node.reading import ENGINES, MAX_RESULTS, Reading
from misakanet.node.registry import TEAM


@click.command(cls=FreeText)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--top", type=click.IntRange(1, MAX_RESULTS), default=10, metavar="N", help="At most N results."
)
@click.option("-d", "--domain", default="", help="Only this domain.")
@click.option("--tag", "tags", multiple=True, help="Only lessons with this tag. May be repeated.")
@click.option(
    "--all",
    "include_all",
    is_flag=True,
    help="Also those that are retired, lost a case or are copies.",
)
@click.option(
    "--explain", is_flag=True, help="Show how a log was read, and the factors of each score."
)
@click.option(
    "--semantic/--no-semantic", default=None, help="Also search by meaning, with a model."
)
@click.option(
    "--engine", type=click.Choice(ENGINES), default="index", help="`plain` uses no index."
)
@json_option
def search(query: tuple[str, ...], explain: bool, as_json: bool, **options: Any) -> None:
    """Find lessons by a question, an error or a log.

    A QUERY of `-` reads stdin. Put `--` before one that looks like an option.
    """
    node = prepared(Reading(*global_options()))
    results = node.search(query_text(query), **options)
    print_results(results, as_json, explain)
    if not results.hits:
        note_ignored_folder(node)


def query_text(words: tuple[str, ...]) -> str:
    if words == ("-",):
        from misakanet.cli.arguments import read_log

        return read_log()
    return " ".join(word.lstrip("\n") for word in words)


def print_results(
    results: Results, as_json: bool, explain: bool, titles_only: bool = False
) -> None:
    for warning in results.notes:
        note(f"Warning: {warning}")
    if as_json:
        emit_json(results.to_json())
        return
    if explain and results.failure:
        say("\n".join(one_line(line) for line in results.failure.explain()) + "\n", dim=True)
    if results.match == "none":
        say("No lesson matches. Once you have the fix, share it with `misaka add`.")
    elif results.match == "weak":
        say("No strong match. These lessons only share words with the query.\n", fg="yellow")
    for position, hit in enumerate(results.hits):
        if position and not titles_only:
            say()
        say(f"{padded(hit.lesson.title, 60)}  {hit.short_handle}", bold=True)
        if not titles_only:
            is_other = (
                results.match == "strong" and bool(hit.why) and not (hit.strong or hit.caveat)
            )
            _print_details(hit, is_other, any(each.store != TEAM for each in results.hits))
        if explain:
            _print_factors(hit)


def _print_details(hit: Hit, is_other: bool, names_store: bool) -> None:
    setting = f"{hit.setting} ({hit.mismatch})" if hit.mismatch else hit.setting
    languages = ", ".join(f"{each.language} {short_id(each.id)}" for each in hit.translations)
    more = (
        "not this error" if is_other else "",
        f"store: {hit.store}" if names_store else "",
        setting,
        hit.caveat,
        f"also in {languages}" if languages else "",
    )
    say(f"  {byline(hit.lesson, hit.standing, hit.trust, *more)}", dim=True)
    if hit.via:
        say(f"  Replaces {short_id(hit.via.id)}, which has your words.")
    if hit.risks:
        say(f"  Risky: it {' and '.join(hit.risks)}.", fg="yellow")
    if hit.snippet:
        say(f"  {one_line(hit.snippet)}")


def _print_factors(hit: Hit) -> None:
    if hit.why:
        grade = "the same error" if hit.sure else "likely" if hit.strong else "no match"
        say(f"  {grade}: {one_line(hit.why)}", dim=True)
    product = " x ".join(f"{name} {value:.2f}" for name, value in hit.factors.items())
    trust = hit.trust
    say(f"  score {hit.score:.2f} = {product}", dim=True)
    say(
        f"  confidence {hit.confidence:.2f} = authority {trust.authority:.2f} x recency "
        f"{trust.recency:.2f} x cross-validation {trust.cross:.2f} x votes {trust.votes:.2f}",
        dim=True,
    )
