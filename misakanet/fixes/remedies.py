"""What was done about an error, in a form that can be told to the next agent."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from misakanet.fixes.changes import Change, is_typo
from misakanet.fixes.faults import LOOKUP, PASSING, QUOTING, Fault
from misakanet.fixes.invocations import Invocation, is_flag, unquoted
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import digest, one_line

CHANGED, PREPARED, EDITED, UNSANDBOXED, RETRIED = (
    "changed",
    "prepared",
    "edited",
    "unsandboxed",
    "retried",
)
_COMMAND_CHARS = 140
_NOTE_CHARS = 40
_MOST_STEPS = 3
_SETTINGS_FILE = lazy_pattern(
    r"(?i)(?:^|[/\\])(?:\.[\w.-]+|makefile|dockerfile[\w.]*|gemfile|pipfile|justfile|procfile|config"
    r"|(?:requirements|constraints|cmakelists)[\w-]*\.txt|conftest\.py|setup\.py|pom\.xml"
    r"|[\w.-]*(?:\.config\.\w+|\.(?:toml|ya?ml|json|ini|cfg|conf|env|lock|mod|properties|gradle"
    r"|kts|csproj)))$"
)
_INSTALLS = ("install", "add", "i", "get", "require")


class Remedy(NamedTuple):
    key: str
    """Equal when the same was done again, on whatever files."""
    kind: str
    text: str
    """Such as "Run `mise trust` first"."""
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    """With `removed`, the flags, variables and programs in which the command changed."""
    places: tuple[str, ...] = ()
    """Folders that it acts on and that the error names. It fits only errors that name one."""
    is_about_a_name: bool = False
    """Whether it would not help if the error named another module, flag or program."""
    is_local: bool = False
    """Whether it needs this project's own files."""


def remedy_for(
    fault: Fault,
    change: Change,
    between: Sequence[Invocation],
    edits: Sequence[str],
    left_sandbox: bool,
) -> Remedy | None:
    """None if nothing was done that another agent could do too."""
    if not fault.reusable or is_typo(change):
        return None
    steps = _set_up(fault, between)
    is_blamed = any(map(fault.mentions, change.removed)) or fault.kind == QUOTING
    if not change.is_rerun and (is_blamed or not (steps or edits)):
        return _changed(fault, change)
    if steps and (not edits or any(each.prepares for each in steps)):
        return _prepared(fault, steps, change)
    if edits:
        return _edited(edits)
    if left_sandbox:
        return Remedy(UNSANDBOXED, UNSANDBOXED, "Run it outside the sandbox, with approval")
    if fault.kind == PASSING and _is_retry(fault, change, between):
        text = "Run it again unchanged, with approval if a sandbox was in the way"
        return Remedy(RETRIED, RETRIED, text)
    return None


def _is_retry(fault: Fault, change: Change, between: Sequence[Invocation]) -> bool:
    """A service that is back answers any request, but a file's permissions are its own."""
    if "wait" in change.before.verbs or change.before.target != change.after.target:
        return False
    if any(each.program != change.after.program and not each.only_checks for each in between):
        return False
    return change.before.operands == change.after.operands or not re.search(
        "(?i)permi|read-only", fault.message[0]
    )


def command_text(
    invocation: Invocation,
    keep: Sequence[str] = (),
    limit: int = _COMMAND_CHARS,
    whole_paths: bool = False,
) -> str:
    """As it was typed. If that is long, the words that are not in `keep` are cut first."""
    words = [one_line(word) for word in (*invocation.prefix, *invocation.words)]
    words += (
        [">", one_line(invocation.target)]
        if invocation.target and invocation.target in keep
        else []
    )
    if invocation.program == "kill":
        # That number will be another process's, or nobody's.
        words = [re.sub(r"^\d{2,}$", "PID", word) for word in words]
    first = len(invocation.prefix) + 1 + len(invocation.verbs)
    for at in range(first, len(words)) if not whole_paths else ():
        if words[at] not in keep:
            # A quoted sentence, such as a query or a message, is never part of the fix.
            words[at] = re.sub(
                r"""^(?:(?:/[^/\s]+){3,}(?=/[^/\s]+$)|["'].* .*["']$)""", "…", words[at]
            )
    for at in sorted(range(first, len(words)), key=lambda at: (-len(words[at]), at)):
        if len(" ".join(words)) > limit and words[at] not in keep and not is_flag(words[at]):
            words[at] = "…"
    return one_line(re.sub(r"…(?: …)+(?= |$)", "…", " ".join(words)), limit)


def _changed(fault: Fault, change: Change) -> Remedy:
    removed, added = (
        tuple(dict.fromkeys(map(without_value, w))) for w in (change.removed, change.added)
    )
    old, new = (one_line(" ".join(words)) for words in (removed, added))
    # The change comes first, since the operands of the example were for that one occasion.
    if fault.kind == QUOTING:
        advice, added = "Quote that word" if added else "Write it without `!`", ()
    elif old == new or max(len(old), len(new)) > _NOTE_CHARS:
        advice = "Change it"
    elif old and new:
        advice = f"Use `{new}` for `{old}`"
    else:
        advice = f"Add `{new}`" if new else f"Leave out `{old}`"
    text = f"{advice}, as in `{command_text(change.after, change.added)}`"
    is_about_a_name = _names_any(fault, (*change.removed, *change.added))
    key = digest(CHANGED, *sorted(removed), "", *sorted(added))
    is_local = any(re.match(r"\.?[\w.-]+/", word) for word in added)
    return Remedy(key, CHANGED, text, removed, added, (), is_about_a_name, is_local)


def without_value(word: str) -> str:
    """A flag or a variable without its value."""
    return word.partition("=")[0] if re.match(r"-|\w+=", word) else word


def _set_up(fault: Fault, between: Sequence[Invocation]) -> list[Invocation]:
    """The steps that are likeliest to have helped."""
    said = " ".join(fault.message)
    steps = list(dict.fromkeys(between))
    tools = {each.program for each in fault.suspects} | set(re.findall(r"[\w-]+", said.lower()))
    tools |= {"git"} if not tools.isdisjoint(("origin", "branch", "commit")) else set()
    advised = [each for each in steps if each.verbs and " ".join(each.words[:3]) in said]
    known = [each for each in steps if each.prepares or (each.manages and each.program in tools)]
    # Of several unknown steps, or of one where waiting may have done it, nothing can be said.
    is_plain = len(steps) == 1 and fault.kind != LOOKUP and not steps[0].only_checks
    is_related = is_plain and (
        "/" in steps[0].words[0]
        or steps[0].program in ("make", "just", "bash", "sh")
        or not tools.isdisjoint(word.lower() for word in steps[0].operands[:1])
        or (steps[0].program in tools and fault.kind != PASSING)
    )
    chosen = advised or known or (steps if is_related else [])
    beyond_cd = [each for each in chosen if each.program not in ("cd", "pushd")]
    if beyond_cd:
        return beyond_cd[-_MOST_STEPS:]
    # A path that was typed for another folder is a mistyped path.
    paths = (word for each in fault.suspects for word in each.words if "/" in word)
    return [] if any(map(fault.mentions, paths)) else chosen[-1:]


def _prepared(fault: Fault, steps: list[Invocation], change: Change) -> Remedy:
    limit = _COMMAND_CHARS if len(steps) == 1 else _COMMAND_CHARS // 2
    line = " && ".join(command_text(each, (), limit, whole_paths=True) for each in steps)
    text = f"Run `{line}` first"
    if not change.is_rerun:
        text += f", then `{command_text(change.after, change.added, _COMMAND_CHARS // 2)}`"
    operands = [word for each in steps for word in each.operands]
    folders = ("/".join(word.lower().rstrip("/").split("/")[-3:-1]) for word in operands)
    places = tuple(each for each in folders if "/" in each and each in fault.message[0].lower())
    installs_one = any(
        verb in each.operands[:-1] and not {"-r", "-e"} & set(each.words)
        for each in steps
        for verb in _INSTALLS
    )
    names = (" ".join((each.program, *each.verbs[:1])) for each in steps)
    key = digest(PREPARED, *names, *(steps[-1].operands[-1:] if installs_one else ()))
    is_about_a_name = installs_one or _names_any(fault, [w for s in steps for w in s.words])
    is_local = any("/" in word or word == "cd" for each in steps for word in each.words)
    return Remedy(key, PREPARED, text, (), (), places, is_about_a_name, is_local)


def _edited(edits: Sequence[str]) -> Remedy | None:
    """A change to the code is the agent's own work, and the next one will need another."""
    if len(edits) > _MOST_STEPS or not all(map(_SETTINGS_FILE.search, edits)):
        return None
    names = sorted({re.split(r"[/\\]", path)[-1] for path in edits})
    text = f"Edit {', '.join(f'`{one_line(name, 60)}`' for name in names)}, and run it again"
    return Remedy(digest(EDITED, *names), EDITED, text, is_about_a_name=True, is_local=True)


def _names_any(fault: Fault, words: Sequence[str]) -> bool:
    plain = [unquoted(word).lower() for word in words]
    return any(name in word for name in fault.names for word in plain) or any(
        map(fault.mentions, words)
    )
