"""Whether a later command does the job of one that failed, and what it does otherwise."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from misakanet.failures.commands import program_name
from misakanet.failures.tools import HOSTS
from misakanet.fixes.faults import LOOKUP, MISSING, PASSING, QUOTING, USAGE, Fault
from misakanet.fixes.invocations import Invocation, is_flag, unquoted
from misakanet.model.patterns import lazy_pattern

# Agents add and drop these to see more or less, and no error goes away for that.
_COSMETIC = lazy_pattern(
    r"-v+|-q+|-x|-s|--(?:verbose|quiet|silent|tb|(?:no-)?colou?r|short|oneline|reporter|debug)"
    r"|time|timeout|nohup"
)
# Any of these may do the job of another in its group.
_ALTERNATIVES = (
    "npm pnpm yarn bun npx bunx pnpx",
    "pip uv pipx conda poetry uvx",
    "curl wget",
    "docker podman docker-compose",
    "node bun deno tsx ts-node",
    "gradle gradlew",
    "mvn mvnw",
    "grep egrep rg ag",
    "sh bash zsh",
    "test check spec",
    "dev start serve",
)
_NO_STAND_INS = ("ls", "wc", "which", "type", "file", "head", "tail", "cat", "stat")


class Change(NamedTuple):
    before: Invocation
    after: Invocation
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    """With `removed`, the words that bear on the error. A plain rerun has none."""

    @property
    def is_rerun(self) -> bool:
        return not (self.removed or self.added)


def same_job(fault: Fault, later: Sequence[Invocation], is_next: bool) -> Change | None:
    """`is_next` says that hardly anything came between, so another program may be a stand-in."""
    candidates = [each for each in later if not each.is_idle and not each.changes_shell]
    pairs = [
        (old, new)
        for old in reversed(fault.suspects)
        for new in candidates
        if new.asks_help <= old.asks_help and new.hides_errors <= old.hides_errors
    ]
    changes = [change for old, new in pairs if (change := _edited(fault, old, new))]
    # That an early step runs again says nothing of the later ones.
    changes = [c for c in changes if not c.is_rerun or c.before == fault.suspects[-1]]
    if not changes and is_next and fault.kind in (USAGE, MISSING):
        changes = [change for old, new in pairs if (change := _replaced(fault, old, new))]
    return min(changes, key=lambda change: not change.is_rerun, default=None)


def is_typo(change: Change) -> bool:
    """Whether one word changed by a letter. `python3` for `python` is more than spelling."""
    if len(change.removed) != 1 or len(change.added) != 1:
        return False
    names = (word.rpartition("/")[2] for word in (*change.removed, *change.added))
    old, new = (re.sub(r"[^a-z]", "", name.lower()) for name in names)
    if old == new or new == f"g{old}" or _are_alternatives(old, new):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    return sorted(old) == sorted(new) or 2 < shared == max(len(old), len(new)) - 1


def _are_alternatives(one: str, other: str) -> bool:
    return any({one, other} <= set(group.split()) for group in _ALTERNATIVES)


def _edited(fault: Fault, old: Invocation, new: Invocation) -> Change | None:
    """The same program, perhaps under another launcher or name, on much the same operands."""
    cores = _cores(fault, old, new)
    if not cores or not _same_verbs(fault, *cores):
        return None
    ours, theirs = cores
    removed, added = _difference((*old.prefix, *old.words), (*new.prefix, *new.words))
    if fault.kind == QUOTING:
        return _requoted(old, new, removed, added)
    if old.target != new.target and old.words == new.words and fault.mentions(old.target):
        return Change(old, new, (old.target,), tuple(filter(None, [new.target])))
    if wrapper := [word for word in removed if word in old.prefix[:1] and fault.mentions(word)]:
        return Change(
            old,
            new,
            tuple(wrapper),
            tuple(word for word in added if word == (*new.prefix, *new.words)[0]),
        )
    how_gone = [word for word in removed if _is_how(word, old, ours)]
    how_come = [word for word in added if _is_how(word, new, theirs)]
    blamed = [word for word in removed if word != old.words[0] and fault.mentions(word)]
    if fault.kind == USAGE and blamed and ours is old and theirs.program == old.program:
        return _without_the_refused(Change(old, new, tuple(blamed), tuple(added)), theirs, how_come)
    blames_program = fault.kind in (MISSING, LOOKUP) and fault.mentions(old.words[0])
    if old.words[0] != new.words[0] and (blames_program or fault.kind == USAGE):
        programs = (tuple(w for w in words if not is_flag(w)) for words in (how_gone, how_come))
        return Change(old, new, *programs)
    gone, come = _difference(ours.operands, theirs.operands)
    is_same_way = not (how_gone or how_come)
    if fault.kind == LOOKUP and gone:
        return None
    if fault.kind == USAGE and gone and not come:
        return Change(old, new, tuple(how_gone or gone), tuple(how_come))
    if blamed and len(gone) == len(come) == 1 and (is_same_way or len(how_come) == len(how_gone)):
        return Change(old, new, tuple(gone), tuple(come))
    lacks_the_flag = any(map(is_flag, fault.names)) and not any(map(fault.mentions, old.words[1:]))
    if fault.kind == USAGE and lacks_the_flag and old.prefix == new.prefix:
        # A flag was refused that this step does not have, so another step has failed.
        return Change(old, new) if old.words == new.words else None
    is_completed = come and is_same_way and not gone and len(fault.suspects) == 1
    if is_completed and not (old.only_checks or fault.kind == PASSING):
        return Change(old, new, (), tuple(word for word in added if not is_flag(word)))
    is_other_work = come and len(gone) * 2 > len(ours.operands) - len(ours.verbs[:1])
    # An outage or a sandbox stops a program whatever it is asked to do.
    is_blind = fault.kind == PASSING and ours.verbs and not any(map(is_flag, how_come + how_gone))
    if is_other_work and not is_blind:
        return None
    return Change(old, new, tuple(how_gone), tuple(how_come))


def _without_the_refused(change: Change, core: Invocation, how_come: list[str]) -> Change:
    """The word that was refused, and its successor if that is plain to see."""
    old, new, blamed, added = change
    if is_flag(blamed[0]):
        flags = [word for word in added if is_flag(word)]
        return Change(old, new, blamed, tuple(flags if len(flags) == 1 else ()))
    verbs = [word for word in added if word in core.verbs and blamed[0] in old.verbs]
    return Change(old, new, blamed, tuple(verbs or how_come))


def _cores(fault: Fault, old: Invocation, new: Invocation) -> tuple[Invocation, Invocation] | None:
    """The two without the launcher that only one has, as `uv run` before `pytest`."""
    if old.program == new.program:
        return old, new
    if new.only_looks > old.only_looks:
        return None
    inner_old, inner_new = _from(old, new.program), _from(new, old.program)
    launcher = Invocation((), new.words[: -len(inner_new.words)]) if inner_new else new
    if inner_new and not (launcher.prepares or launcher.only_looks):
        return old, inner_new
    if inner_old and not old.prepares > inner_old.prepares:
        return inner_old, new
    are_alternatives = _are_alternatives(old.program, new.program)
    is_blamed = fault.kind in (MISSING, USAGE) or fault.mentions(new.program)
    if new.prepares > old.prepares:
        return None
    gone, come = _difference(
        *({*each.operands} - {"run", "exec", "compose"} for each in (old, new))
    )
    if old.operands and not gone and not come and (are_alternatives or is_blamed):
        return old, new._replace(words=(new.words[0], *old.words[1:]))
    return None


def _from(invocation: Invocation, program: str) -> Invocation | None:
    """Its words from where it names that program."""
    for at, word in enumerate(invocation.words[1:5], 1):
        if program_name(unquoted(word)) == program:
            return Invocation((), invocation.words[at:])
    return None


def _same_verbs(fault: Fault, old: Invocation, new: Invocation) -> bool:
    """A subcommand that was refused may give way to one of a like name, or on the same operands."""
    for ours, theirs in zip(old.verbs, new.verbs, strict=False):
        if ours != theirs:
            rest = set(old.operands) - set(old.verbs)
            is_alike = SequenceMatcher(None, ours, theirs).find_longest_match().size > 3
            is_alike = is_alike or _are_alternatives(ours, theirs) or bool(rest & set(new.operands))
            return is_alike and fault.kind == USAGE and fault.mentions(ours)
    return bool(old.verbs) == bool(new.verbs) or fault.kind == USAGE


def _requoted(
    old: Invocation, new: Invocation, removed: list[str], added: list[str]
) -> Change | None:
    """For a word that the shell took for its own: it is quoted now, or written another way."""
    special = [word for word in removed if re.search(r"[!*?\[]", word)]
    bare = {re.sub(r"""["'\\]""", "", word) for word in added}
    if any("!" in word for word in special):
        return None if any("!" in word for word in new.words) else Change(old, new, ("!",))
    if any(re.sub(r"""["'\\]""", "", word) in bare for word in special):
        return Change(old, new, (), ("quotes",))
    return None


def _replaced(fault: Fault, old: Invocation, new: Invocation) -> Change | None:
    """Another program or subcommand, on the same file or the same number."""
    if (
        new.prepares
        or new.written
        or new.program in _NO_STAND_INS
        or new.only_looks > old.only_looks
    ):
        return None
    if not {"-c", "-e"}.isdisjoint(new.words[1:2]) and new.program in HOSTS:
        return None  # A script that was written for the occasion is no use to the next agent.
    if old.verbs == new.verbs if old.program == new.program else new.program in fault.programs:
        return None
    if _subjects(old).isdisjoint(_subjects(new)):
        return None
    # If one word was refused, the job is still done with that subcommand, and without the word.
    if old.program == new.program and any(map(fault.mentions, old.words[1 + len(old.verbs) :])):
        return None
    if old.program != new.program:
        return Change(
            old, new, (*old.words[:1], *filter(fault.mentions, old.words[1:])), new.words[:1]
        )
    return Change(old, new, old.verbs, new.verbs[:1])


def _subjects(invocation: Invocation) -> set[str]:
    return set(
        re.findall(r"[\w-]+\.[A-Za-z]{1,5}\b(?![./(])|\b\d{2,}\b", " ".join(invocation.operands))
    )


def _is_how(word: str, whole: Invocation, core: Invocation) -> bool:
    """Whether the word says how the job is done, and not what it is done to."""
    if _COSMETIC.fullmatch(word.partition("=")[0]) or re.fullmatch(r"[\d.]+[smh]?", word):
        return False
    launcher = whole.words[: whole.words.index(core.words[0]) + 1]
    return is_flag(word) or word in whole.prefix or word in launcher


def _difference(one: Collection[str], other: Collection[str]) -> tuple[list[str], list[str]]:
    return [word for word in one if word not in other], [word for word in other if word not in one]
