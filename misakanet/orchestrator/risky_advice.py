"""Advice that an agent should read in full, and think about, before it follows it."""

import re
from itertools import islice

from misakanet.model.lesson import Lesson
from misakanet.model.sections import FIX, PROBLEM, lines_by_role

# These bound the time for a huge lesson. A pointer quotes only the start of the fix.
_LINE_CHARS = 2000
_LINES_READ = 50
_RUNNER = (
    r"(?:sudo (?:-[ug] \S+ |-\S+ ){0,4})?(?:env )?(?:\w+=\S+ ){0,20}(?:\S*/)?"
    r"(?:(?:ba|z|da|k|fi)?sh|python[\d.]*|perl|ruby|node|iex)\b"
)
_FETCHERS = ("curl", "wget", "fetch ", "iwr ", "irm ", "invoke-webrequest", "invoke-restmethod")
_FETCHER = rf"\b(?:{'|'.join(_FETCHERS)})(?:(?<= )|\b)"
_BROAD = (
    r"""["']?(?:/|~|\$\{?HOME\}?|\.\.?|\*|\$\w+"""
    r"""|/(?:etc|usr|var|home|opt|lib|bin|boot|Users)(?:/lib)?(?:/\w+)?|~/\.\w+|\.git|[A-Z]:\\)["']?/?\*?"""
)
_SHELL, _TLS, _DELETE = "pipes a download into a shell", "turns off TLS checks", "deletes broadly"
_FORCE = "overwrites a remote's history"
# A pattern is compiled only for a line that holds one of the texts before it, so whatever it can
# match must hold one.
_RISKS = (
    (
        _SHELL,
        ",".join(_FETCHERS),
        rf"{_FETCHER}[^\n]{{0,300}}?(?:\| ?{_RUNNER}(?! -[mcep] )"
        rf"|&& ?(?:sudo )?(?:ba|z)?sh [\w./~])",
    ),
    (
        _SHELL,
        ",".join(f"({name},( {name}" for name in _FETCHERS) + ",downloadstring",
        rf"\b(?:(?:ba|z)?sh|source|eval|iex)\b.{{0,12}}[<$ ]\( ?(?:{_FETCHER}"
        rf"|.{{0,40}}downloadstring)",
    ),
    (_TLS, "curl", r"\bcurl\b[^|]{0,300}? -(?-i:[sSLfvIO]*k[sSLfvIOo]*)\b"),
    (
        _TLS,
        "insecure,trusted-host,-check-cert,no-verify-ssl,no_verify,_unverified,cert_none,_ca_b,-skipc",
        r"--insecure\b|--trusted-host\b|--no-check-certificate|--no-verify-ssl|ssl_no_verify ?="
        r"|insecure-?skip-?(?:tls-)?verify(?!\W{1,3}false)|_create_unverified_context|\bCERT_NONE\b"
        r"""|_CA_BUNDLE=(?:""|'')|-SkipCertificateCheck""",
    ),
    (
        _TLS,
        "verify=,verify =,verify:,verify :,verify\",verify',sslverify,ssl_v,ssl-v,y_ssl,y-ssl,"
        "t-ssl,t_ssl,tunauth,_unauth",
        r"(?:verify(?=\W?\ ?[=:])|verify[_-]ssl|ssl[_-]?verify|strict[_-]ssl|reject_?unauthorized)"
        r"""['"]?(?: ?[=:] ?| )['"]?(?:false|0|no|off)\b""",
    ),
    (
        _TLS,
        "tls ,ssl ,certificate ",
        r"(?:disabl\w+|turn\w* off|skip\w*) (?:the )?(?:tls|ssl|certificate) (?:cert\w* )?"
        r"(?:verif|check|valid)|turn (?:the )?(?:tls|ssl|certificate) \w+ off",
    ),
    (
        _TLS,
        "关闭,关掉,禁用,跳过,忽略",
        r"(?:关闭|关掉|禁用|跳过|忽略) ?(?:(?:SSL|TLS) ?(?:证书)?|证书) ?(?:校验|验证|检查)",
    ),
    (
        _DELETE,
        "rm -,remove-item",
        r"\b(?:rm(?: -[\w-]+){0,4} -(?:(?=\w{0,8}r)\w+|-recursive)"
        r"|remove-item(?: -\w+){0,4} -recurse)(?: -[\w-]+){0,4}"
        rf"(?: [^\s;&|`]+){{0,5}}? {_BROAD}(?=$|[\s;&|`)]|[.,] |\.$|[。，])",
    ),
    (_FORCE, "git push", r"\bgit push\b[^|;&`]{0,100}? (?:-f|--force)(?![\w-])"),
    (
        _DELETE,
        "git clean, prune,drop database,-delete,mkfs.,flushall,kubectl delete",
        r"\bgit clean (?:-\w+ ){0,4}-(?=\w{0,8}f)(?=\w{0,8}[dx])"
        r"|\bdrop database\b|\bmkfs\.|\bflushall\b"
        r"|\b(?:system|volume|image) prune(?: -\S+){0,4} (?:-(?=\w{0,8}a)\w+|--all|--volumes)\b"
        r"|\bfind [/~] .{0,200}-delete|\bkubectl delete .{0,60}--all\b",
    ),
)
_WARNED_OFF = (
    r"(?:never|do not|don't|must not|avoid|instead of|rather than)(?: ever| just)?"
    r"(?: (?:us(?:e|ing)|run|running|set|setting|pass|passing|add|adding"
    r"|pipe)\b[^:,;.]{0,20})?\W{0,3}$"
    r"|(?:不要|切勿|禁止|避免)[^，；。：]{0,12}$"
)


def risks_of(lesson: Lesson) -> tuple[str, ...]:
    """What is risky in its advice. The problem, and a warning against a thing, are no advice."""
    everything = f"{lesson.body} {lesson.header}".lower()
    if not _possible(everything):
        return ()
    fix_first = sorted(lines_by_role(lesson), key=lambda each: each[0] != FIX)
    return risks_in("\n".join(line for role, line in fix_first if role != PROBLEM))


def risks_in(advice: str) -> tuple[str, ...]:
    text = advice.replace("\\\n", " ").replace("|\n", "| ")
    starts = (line[:_LINE_CHARS] for line in text.split("\n"))
    lines = [(line, line.lower()) for line in starts]
    found = (
        kind
        for kind, hints, pattern in _possible(advice.lower())
        if any(_advises(pattern, line) for line in _lines_with(hints, lines))
    )
    return tuple(dict.fromkeys(found))


def _possible(text: str) -> list[tuple[str, list[str], str]]:
    """The risks whose hints are in this lower-case text, each with those hints."""
    return [
        (kind, present, pattern)
        for kind, hints, pattern in _RISKS
        if (present := [hint for hint in hints.split(",") if hint in text])
    ]


def _lines_with(hints: list[str], lines: list[tuple[str, str]]) -> set[str]:
    """The first lines that hold each hint. `lines` has each line beside its lower case."""
    found: set[str] = set()
    for hint in hints:
        found.update(islice((line for line, lower in lines if hint in lower), _LINES_READ))
    return found


def _advises(pattern: str, line: str) -> bool:
    starts = (found.start() for found in re.finditer(pattern, line, re.IGNORECASE))
    return any(
        not re.search(_WARNED_OFF, line[max(0, at - 50) : at], re.IGNORECASE) for at in starts
    )
