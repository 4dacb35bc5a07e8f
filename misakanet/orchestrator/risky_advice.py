"""Advice that an agent should read in full, and think about, before it follows it."""

import re

from misakanet.model.lesson import Lesson
from misakanet.model.sections import PROBLEM, lines_by_role

_RUNNER = (
    r"(?:sudo (?:-[ug] \S+ |-\S+ )*)?(?:env )?(?:\w+=\S+ )*(?:\S*/)?(?:(?:ba|z|da|k|fi)?sh"
    r"|python[\d.]*|perl"
    r"|ruby|node|iex)\b"
)
_FETCHER = r"\b(?:curl|wget|fetch|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_BROAD = (
    r"""["']?(?:/|~|\$\{?HOME\}?|\.\.?|\*|\$\w+"""
    r"""|/(?:etc|usr|var|home|opt|lib|bin|boot|Users)(?:/lib)?(?:/\w+)?|~/\.\w+|\.git|[A-Z]:\\)["']?/?\*?"""
)
# Each kind has plain substrings, so that most lessons cost no pattern at all.
_RISKS = (
    (
        "pipes a download into a shell",
        "curl wget fetch iwr irm invoke- downloadstring",
        rf"{_FETCHER}[^\n]{{0,300}}?\| ?{_RUNNER}(?! -[mcep] )"
        rf"|\b(?:(?:ba|z)?sh|source|eval|iex)\b[^\n]{{0,12}}[<$ ]\(\s?(?:{_FETCHER}"
        rf"|.{{0,40}}downloadstring)"
        rf"|{_FETCHER}[^\n]{{0,300}}?&& ?(?:sudo )?(?:ba|z)?sh [\w./~]",
    ),
    (
        "turns off TLS checks",
        "curl insecure verify check unauthorized ssl tls cert trusted-host _ca_",
        r"\bcurl\b[^\n|]{0,300}? -(?-i:[sSLfvIO]*k[sSLfvIOo]*)\b|--insecure\b|--trusted-host\b"
        r"|--no-check-certificate|--no-verify-ssl|insecure-?skip-?(?:tls-)?verify(?!\W{1,3}false)"
        r"|(?:verify(?=\W?\ ?[=:])|verify[_-]ssl|ssl[_-]?verify|strict[_-]ssl|reject_?unauthorized"
        r"|httpsverify)"
        r"""['"]?(?: ?[=:] ?| )['"]?(?:false|0|no|off)\b|ssl_no_verify ?="""
        r"""|_create_unverified_context"""
        r"""|_CA_BUNDLE=(?:""|'')|turn (?:the )?(?:tls|ssl|certificate) \w+ off"""
        r"|\bCERT_NONE\b|-SkipCertificateCheck"
        r"|(?:disabl\w+|turn\w* off|skip\w*) (?:the )?(?:tls|ssl|certificate) (?:cert\w* )?(?:verif"
        r"|check|valid)",
    ),
    (
        "turns off TLS checks",
        "校验 验证 检查",
        r"(?:关闭|关掉|禁用|跳过|忽略) ?(?:(?:SSL|TLS) ?(?:证书)?|证书) ?(?:校验|验证|检查)",
    ),
    (
        "deletes broadly",
        "rm remove-item clean prune drop find mkfs flush delete",
        rf"\b(?:rm(?: -[\w-]+)* -(?:\w*r\w*|-recursive)"
        rf"|remove-item(?: -\w+)* -recurse)(?: -[\w-]+)*"
        rf"(?: [^\s;&|`]+){{0,5}}? {_BROAD}(?=$|[\s;&|`)]|[.,] |\.$|[。，])"
        r"|\bgit clean (?:-\w+ )*-\w*(?:f\w*[dx]|[dx]\w*f)"
        r"|\b(?:system|volume|image) prune(?: -\S+)* (?:-\w*a\w*|--all|--volumes)\b"
        r"|\bdrop database\b|\bfind [/~] [^\n]{0,200}-delete|\bmkfs\.|\bflushall\b"
        r"|\bkubectl delete [^\n]{0,60}--all\b",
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
    return risks_in("\n".join(line for role, line in lines_by_role(lesson) if role != PROBLEM))


def risks_in(advice: str) -> tuple[str, ...]:
    text = advice.replace("\\\n", " ")
    lower = text.lower()
    found = (
        kind
        for kind, hints, pattern in _RISKS
        if any(hint in lower for hint in hints.split()) and _is_advised(pattern, text)
    )
    return tuple(dict.fromkeys(found))


def _is_advised(pattern: str, text: str) -> bool:
    for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
        before = text[max(0, found.start() - 50) : found.start()].rpartition("\n")[2]
        if not re.search(_WARNED_OFF, before, re.IGNORECASE):
            return True
    return False
