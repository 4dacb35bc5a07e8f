"""`misaka subscribe`, `unsubscribe` and `inbox`."""

import click

from misakanet.cli.output import emit_json, json_option, no_push_option, note, pass_node, say
from misakanet.cli.votes import print_recorded
from misakanet.cli.wording import brief
from misakanet.node import Node


def _following(node: Node) -> str:
    return (
        f"{node.name} follows {', '.join(node.subscriptions().domains(node.name)) or 'no domain'}."
    )


@click.command()
@click.argument("domain")
@no_push_option
@json_option
@pass_node
def subscribe(node: Node, domain: str, no_push: bool, as_json: bool) -> None:
    """Get a domain's new lessons in the inbox, or every domain's with '*'."""
    print_recorded(node.subscribe(domain, push=not no_push), _following(node), as_json)


@click.command()
@click.argument("domain")
@no_push_option
@json_option
@pass_node
def unsubscribe(node: Node, domain: str, no_push: bool, as_json: bool) -> None:
    """Stop getting a domain's new lessons in the inbox."""
    print_recorded(node.unsubscribe(domain, push=not no_push), _following(node), as_json)


@click.command()
@click.option("--ack", is_flag=True, help="Mark what is shown as read.")
@json_option
@pass_node
def inbox(node: Node, ack: bool, as_json: bool) -> None:
    """Show what happened to your lessons, and what is new in your domains."""
    items = node.inbox(acknowledge=ack)
    if as_json:
        emit_json([item.to_json() for item in items])
        return
    for item in items:
        say(f"{item.kind:<9} {brief(item.lesson) if item.lesson else ''}: {item.message}")
    if not items:
        note(f"Nothing new. {_following(node)} Follow more with `misaka subscribe DOMAIN`.")
    elif not ack:
        note("Mark these as read with `misaka inbox --ack`.")
