"""Decision strategies. `arbitration.strategy` in config.yaml chooses one."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import NamedTuple, cast

from misakanet.errors import InvalidInput
from misakanet.model.case import Case
from misakanet.orchestrator.confidence import Trust

CLEAR_LEAD = 3.0
_CONFIDENCE_LEAD = 1.1


class Decision(NamedTuple):
    choice: str
    """A label, `both`, `duplicate` or `neither`."""
    reason: str


Strategy = Callable[[Case, Mapping[str, Trust]], Decision | None]
"""Gets a pending case and each version's trust, by label. None leaves the case to people."""


def manual(case: Case, trust: Mapping[str, Trust]) -> Decision | None:
    """People decide every case."""
    return None


def votes(case: Case, trust: Mapping[str, Trust]) -> Decision | None:
    """Settle for a version that leads by three votes of nodes that are no party to the case."""
    parties = {version.source for version in case.versions}

    def independent(label: str) -> int:
        return len(set(trust[label].confirmed_by) - parties)

    best, *others = sorted(trust, key=lambda label: -trust[label].support)
    lead = trust[best].support - max(0.0, *(trust[other].support for other in others))
    if independent(best) >= CLEAR_LEAD and lead >= CLEAR_LEAD:
        return Decision(best, f"{best} worked for {independent(best)} independent nodes")
    return None


STRATEGIES: dict[str, Strategy] = {"manual": manual, "votes": votes}


def strategy_named(name: str) -> Strategy:
    """A built-in strategy, or your own as `module:function`."""
    if name in STRATEGIES:
        return STRATEGIES[name]
    module, _, function = name.partition(":")
    try:
        return cast(Strategy, getattr(import_module(module), function))
    except (ImportError, AttributeError, ValueError, TypeError):
        raise InvalidInput(
            f"arbitration.strategy {name!r} was not found. "
            f"Use {', '.join(STRATEGIES)} or an importable module:function."
        ) from None


def recommend(case: Case, trust: Mapping[str, Trust]) -> Decision:
    """Advice for a judge. Its choice is empty when the evidence favours no version."""
    if case.kind == "copy":
        return Decision("duplicate", "the texts are nearly the same")
    best, second, *_ = sorted(trust, key=lambda label: -trust[label].confidence)
    ours, theirs = trust[best], trust[second]
    if ours.confidence < _CONFIDENCE_LEAD * theirs.confidence or not ours.confidence:
        return Decision("", "the evidence favours no version")
    reasons = {
        "other nodes' votes favour it": ours.votes / theirs.votes,
        "its author has the better record": ours.authority / theirs.authority,
        "more nodes wrote the same": ours.cross / theirs.cross,
        "it is more recent": ours.recency / max(theirs.recency, 1e-9),
    }
    return Decision(best, max(reasons, key=reasons.__getitem__))
