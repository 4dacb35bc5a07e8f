"""One wording for a fault that shells, systems and locales each put in their own way."""

import re

PLACEHOLDER = "0.0.0-0"
"""Stands for `<user>` and its like. It reads as a number, and fits any word."""

# Each pattern is compiled only for a line that holds the text before it, as hooks start afresh.
_WORDINGS = (
    ("sh", r"^(?:-?(?:ba|z|da|k)?sh|/\S*/\w*sh)(?::\d+)?[:：] ?(?:(?:line |行 ?)?\d+[:：] ?)?", ""),
    ("(eval)", r"^\(eval\)(?::\d+)?: ?", ""),
    ("未找到命令", r"[:：] ?未找到命令", ": command not found"),
    ("not found", r"^\S+[:：] ?(?:line |行 ?)?\d+[:：] ?(?=\S+: (?:command |not ))", ""),
    ("not found", r"^command not found: (\S+)$|^(\S+): not found$", r"\1\2: command not found"),
    ("' not found", r"^Command '(\S+)' not found.*", r"\1: command not found"),
    (
        "not recognized",
        r"(?:^|.*The term )'(\S+)' is not recognized as.*",
        r"\1: command not found",
    ),
    ("不是内部或外部命令", r"^'(\S+)' 不是内部或外部命令.*", r"\1: command not found"),
    ("denied: ", r"^(permission denied): (\S+)$", r"\2: \1"),
    ("directory: ", r"^(no such file or directory): (\S+)$", r"\2: \1"),
    (" -> ", r"\S+ -> \S+", "0"),
    ("[redacted]", r"[!-~]*\[REDACTED\][!-(*+\--9;-~]*", f" {PLACEHOLDER} "),
    ("<", r"(?a)(?<![\w/-])['\"]?<[\w-]{1,20}>[!-(*+\--9;-~]*", f" {PLACEHOLDER} "),
    ("no matches found", r"^no matches found: .*", "unquoted glob matches nothing"),
    ("pm err", r"^p?npm (?:ERR!|error) ", ""),
    # The system's stock phrases count as one common word each.
    ("no such file", r"(?i)no such file or directory", "no-such-file"),
    ("command not found", r"(?i)command not found", "command-not-found"),
    ("permi", r"(?i)permission denied|operation not permitted", "permission-denied"),
    ("refused", r"(?i)connection refused", "connection-refused"),
    # Advice changes between versions, and with what was typed.
    (
        ". ",
        r"(?<=\S)\. (?:Did you mean|Please|Try|See|Run|Use|Perhaps|Are you|Stop\.$)(?!\w).*",
        "",
    ),
    (" (", r"(?i)(?<=\S) \((?:did you mean|perhaps|please|try|see|use) .*", ""),
    ("", r"(?i)\b(?:can't|can not|could not|couldn't|unable to)\b", "cannot"),
    ("n't", r"n't\b", " not"),
    ("illegal option", r"illegal option", "invalid option"),
    ("option -- ", r"option -- '?(\w)'?", r"option -\1"),
    # A carriage return after a name is the fault itself, whatever the name.
    ("\\r", r"\\r(['’\"]?)(?=:|$)", r"\1 has carriage-return line-ending"),
)
_FROM_CHINESE = {
    "权限不够": "permission denied",
    "拒绝访问": "permission denied",
    "没有那个文件或目录": "no such file or directory",
    "拒绝连接": "connection refused",
    "设备上没有空间": "no space left on device",
    "地址已在使用": "address already in use",
    "地址已被使用": "address already in use",
    "不允许的操作": "operation not permitted",
    "错误码": " code ",
    "错误代码": " code ",
}


def in_one_wording(line: str) -> str:
    if not line.isascii():
        for chinese, english in _FROM_CHINESE.items():
            line = line.replace(chinese, english)
    if "routines:" in line:
        # OpenSSL puts no space between its clauses, so they would read as one name.
        line = re.sub(r"error:[\dA-F]{8}:.*", lambda found: found[0].replace(":", ": "), line)
    line = line.replace("^M", "\\r")
    lower = line.lower()
    for hint, pattern, wording in _WORDINGS:
        if hint in lower:
            line = re.sub(pattern, wording, line)
            lower = line.lower()
    return line
