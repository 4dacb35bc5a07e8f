"""`misaka graph`."""

from pathlib import Path

import click

from misakanet.cli.output import emit_json, json_option, no_push_option, note, pass_node, say
from misakanet.cli.votes import print_recorded
from misakanet.cli.wording import counted
from misakanet.model.events import EDGE_TYPES
from misakanet.model.ids import short_id
from misakanet.model.text import json_safe, one_line
from misakanet.node import Node
from misakanet.node.graph import DIRECTIONS

_SUFFIXES = {".graphml": "graphml", ".xml": "graphml", ".mmd": "mermaid", ".mermaid": "mermaid"}
_edge_type = click.Choice(EDGE_TYPES, case_sensitive=False)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def graph(ctx: click.Context, as_json: bool) -> None:
    """Explore and link lessons, skills, domains and agents.

    ID, A and B are each a skill's id, a LESSON, `domain:NAME` or `agent:NAME`.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(stats, as_json=as_json)


@graph.command()
@click.argument("name", metavar="ID")
@click.option("--depth", type=click.IntRange(1), default=1, help="How many edges to follow.")
@click.option(
    "--direction", type=click.Choice(DIRECTIONS), default="both", help="Which edges to follow."
)
@json_option
@pass_node
def related(node: Node, name: str, depth: int, direction: str, as_json: bool) -> None:
    """List what is connected to a lesson, skill, domain or agent."""
    found = node.graph_related(name, depth, direction)
    if as_json:
        emit_json([each.to_json() for each in found])
        return
    start = node.graph_node(name)
    facts = [short_id(start["id"]), start["type"], start.get("status")]
    facts += [f"weight {start['weight']:.2f}"] if "weight" in start else []
    say(one_line(start["name"]), bold=True)
    say(one_line(" · ".join(filter(None, facts))), dim=True)
    for each in found:
        arrow = f"{each.edge} ->" if each.direction == "out" else f"<- {each.edge}"
        title = "" if each.id.endswith(each.name) else f"  {one_line(each.name, 80)}"
        via = f"  (via {one_line(short_id(each.via))})" if each.depth > 1 else ""
        say(f"  {arrow:<14} {one_line(short_id(each.id))}{title}{via}")
    if not found:
        note("Nothing is connected to it. Add an edge with `misaka graph link`.")


@graph.command()
@click.argument("a")
@click.argument("b")
@click.option("--type", "edge", type=_edge_type, default="related", help="Default: related.")
@no_push_option
@json_option
@pass_node
def link(node: Node, a: str, b: str, edge: str, no_push: bool, as_json: bool) -> None:
    """Add an edge from A to B."""
    result = node.graph_link(a, b, edge, push=not no_push)
    print_recorded(result, f"Linked {a} to {b} ({edge}).", as_json)


@graph.command()
@click.argument("a")
@click.argument("b")
@click.option("--type", "edge", type=_edge_type, help="Only the edge of this type.")
@no_push_option
@json_option
@pass_node
def unlink(node: Node, a: str, b: str, edge: str | None, no_push: bool, as_json: bool) -> None:
    """Remove a link from A to B."""
    result = node.graph_unlink(a, b, edge, push=not no_push)
    print_recorded(result, f"Unlinked {a} from {b}.", as_json)


@graph.command()
@click.argument("a")
@click.argument("b")
@no_push_option
@json_option
@pass_node
def merge(node: Node, a: str, b: str, no_push: bool, as_json: bool) -> None:
    """Merge A into B, which gets its edges and feedback. Search still finds both."""
    print_recorded(node.graph_merge(a, b, push=not no_push), f"Merged {a} into {b}.", as_json)


@graph.command()
@click.argument("a")
@no_push_option
@json_option
@pass_node
def unmerge(node: Node, a: str, no_push: bool, as_json: bool) -> None:
    """Undo the merge of A into another node."""
    print_recorded(node.graph_unmerge(a, push=not no_push), f"{a} stands alone again.", as_json)


@graph.command()
@json_option
@pass_node
def stats(node: Node, as_json: bool) -> None:
    """Count the nodes and edges."""
    counts = node.graph().stats()
    if as_json:
        emit_json(counts)
        return
    for noun in ("node", "edge"):
        parts = ", ".join(f"{number:,} {kind}" for kind, number in counts[f"{noun}_types"].items())
        say(counted(counts[f"{noun}s"], noun) + (f": {parts}" if parts else ""))


@graph.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "graphml", "mermaid"], case_sensitive=False),
    help="Default: by the output's suffix, else json.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="A file. Default: stdout.")
@click.option("--around", metavar="ID", help="Only this node and what is related to it.")
@click.option("--depth", type=click.IntRange(1), default=1, help="How far `--around` reaches.")
@json_option
@pass_node
def export(
    node: Node, form: str | None, output: str | None, around: str | None, depth: int, as_json: bool
) -> None:
    """Write the graph as node-link JSON, GraphML or Mermaid."""
    from misakanet.storage.graph_export import FORMATS

    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} disagree. Give one of them.")
    implied = None if as_json else _SUFFIXES.get(Path(output or "").suffix.lower())
    form = form or implied or "json"
    data = node.graph().data()
    if around:
        reached = (each.id for each in node.graph_related(around, depth))
        data = data.among({node.graph_node(around)["id"], *reached})
    text = FORMATS[form](data)
    text = json_safe(text) if form == "json" else text
    if output in (None, "-"):
        click.echo(text, nl=False)
    else:
        Path(str(output)).write_text(text, encoding="utf-8")
        counts = f"{counted(len(data.nodes), 'node')} and {counted(len(data.edges), 'edge')}"
        note(f"Wrote {counts} to {output}.")
