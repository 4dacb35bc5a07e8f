"""`misaka stores`, `follow`, `unfollow` and `publish`."""

import click

from misakanet.cli.arguments import lesson_argument
from misakanet.cli.output import (
    emit_json,
    json_option,
    no_push_option,
    note,
    pass_node,
    pass_own_node,
    say,
)
from misakanet.cli.wording import counted, padded
from misakanet.node import Node


@click.command()
@json_option
@pass_own_node
def stores(node: Node, as_json: bool) -> None:
    """List the stores that are searched: team, private and followed."""
    found = node.stores()
    if as_json:
        emit_json([each.to_json() for each in found])
    for each in () if as_json else found:
        holds = each.problem or counted(each.lessons, "lesson")
        read_only = " · read-only" * (each.kind == "followed")
        say(f"{padded(each.name, 14)}  {holds} · {each.remote or each.path}{read_only}")
    if muted := node.muted():
        note(f"Muted: {', '.join(muted)}.")


@click.command()
@click.argument("url")
@click.option("--name", help="Its name in search results. Default: from the URL.")
@json_option
@pass_own_node
def follow(node: Node, url: str, name: str | None, as_json: bool) -> None:
    """Search another store too, and never write to it.

    URL is a git repo or a folder. It is refreshed with each sync, and your votes on its lessons
    stay in your private store.
    """
    store = node.follow(url, name)
    if as_json:
        emit_json(store.to_json())
    else:
        say(f"Following {store.name}, which has {counted(store.lessons, 'lesson')}.")


@click.command()
@click.argument("name")
@json_option
@pass_own_node
def unfollow(node: Node, name: str, as_json: bool) -> None:
    """Stop searching a followed store."""
    node.unfollow(name)
    if as_json:
        emit_json({"name": name})
    else:
        say(f"No longer following {name}.")


@click.command()
@lesson_argument()
@no_push_option
@json_option
@pass_node
def publish(node: Node, lesson: str, no_push: bool, as_json: bool) -> None:
    """Move a private lesson to the team's store."""
    from misakanet.cli.write import print_saved

    print_saved(node.publish(lesson, push=not no_push), as_json)
