"""One wording for a fault that shells, systems and locales each put in their own way."""

import re
from functools import cache

PLACEHOLDER = "0.0.0-0"
"""Stands for `<user>` and its like. It reads as a number, and fits any word."""

_WORDINGS = (
    (
        r"^(?:-?(?:ba|z|da|k)?sh|/\S*/\w*sh"
        r"|\(eval\))(?::\d+)?[:：] ?(?:(?:line |行 ?)?\d+[:：] ?)?",
        "",
    ),
    (r"^\S+[:：] ?(?:line |行 ?)?\d+[:：] ?(?=\S+[:：] ?(?:command |not |未找到))", ""),
    (r"^command not found: (\S+)$|^Command '(\S+)' not found.*", r"\1\2: command not found"),
    (r"^(\S+): not found$|(\S+?)[:：] ?未找到命令", r"\1\2: command not found"),
    (
        r"^'(\S+)' (?:is not recognized as an internal|不是内部或外部命令).*",
        r"\1: command not found",
    ),
    (r".*The term '(\S+)' is not recognized as.*", r"\1: command not found"),
    (r"^(permission denied|no such file or directory): (\S+)$", r"\2: \1"),
    (r"\S+ -> \S+", "0"),
    (
        r"(?a)(?:[!-~]*\[REDACTED\]|(?<![\w/-])['\"]?<[\w-]{1,20}>)[!-(*+\--9;-~]*",
        f" {PLACEHOLDER} ",
    ),
    (r"^no matches found: .*", "unquoted glob matches nothing"),
    (r"^(?:npm|yarn|pnpm) (?:ERR!|error) ", ""),
    (r"权限不够|拒绝访问", "permission denied"),
    (r"没有那个文件或目录", "no such file or directory"),
    (r"拒绝连接", "connection refused"),
    (r"设备上没有空间", "no space left on device"),
    (r"地址已在使用|地址已被使用", "address already in use"),
    (r"不允许的操作", "operation not permitted"),
    # The system's stock phrases count as one common word each.
    (r"(?i)no such file or directory", "no-such-file"),
    (r"(?i)command not found", "command-not-found"),
    (r"(?i)permission denied|operation not permitted", "permission-denied"),
    (r"(?i)connection refused", "connection-refused"),
    # Advice changes between versions, and with what was typed.
    (
        r"(?<=\S)(?:\. | \()(?:[Dd]id you mean|Please|Try|See|Run|Use|Perhaps|Are you"
        r"|Stop\.$)(?!\w).*",
        "",
    ),
    (r"(?i)\b(?:can't|can not|could not|couldn't|unable to)\b", "cannot"),
    (r"n't\b", " not"),
    (r"\billegal option\b", "invalid option"),
    (r"option -- '?(\w)'?", r"option -\1"),
    # A carriage return after a name is the fault itself, whatever the name.
    (r"(?:\\r|\^M)(['’\"]?)(?=:|$)", r"\1 has carriage-return line-ending"),
)


def in_one_wording(line: str) -> str:
    # OpenSSL puts no space between its clauses, so they would read as one name.
    line = re.sub(r"error:[\dA-F]{8}:.*", lambda found: found[0].replace(":", ": "), line)
    for pattern, wording in _compiled():
        line = pattern.sub(wording, line)
    return line


@cache
def _compiled() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), wording) for pattern, wording in _WORDINGS]
