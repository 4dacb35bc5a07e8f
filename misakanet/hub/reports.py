"""A feedback or inventory report, as an event."""

from misakanet.node import Node
from misakanet.node.feedback import Reported
from misakanet.sync.issues.report import Feedback, Report


def record_report(node: Node, report: Report, *, origin: str = "", push: bool) -> Reported:
    """Written under the reporter's name. A second report with this `origin` changes nothing."""
    author = node.as_node(report.node)
    if not isinstance(report, Feedback):
        return author.inventory(report.skills, report.removed, origin=origin, push=push)
    return author.feedback(
        report.skill,
        report.result,
        report.scenario,
        tags=report.tags,
        related=report.related,
        session=report.session,
        origin=origin,
        push=push,
    )
