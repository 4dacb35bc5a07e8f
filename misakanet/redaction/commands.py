"""Passwords that are told by their place on a command line."""

import re
from collections.abc import Iterator

from misakanet.redaction.extent import Source
from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import Place, Span

_WORD = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\S{1,200})"""
_OPTIONS = r"(?: +-\S+){0,6}"
_USER = r"""[\w.@\\/${}-]{1,80}"""
_QUOTED_USER = rf"""["']?{_USER}"""


def _flag(flags: str) -> str:
    return rf"\s(?:{flags})(?:[ =]+|(?=\S))"


def _attached(flags: str) -> str:
    """Not the long options of `find` and compilers, which have a single dash too."""
    return rf"\s(?:{flags})(?!(?:rint[f0]?|rune|erm|ath|thread|edantic|ipe)\b)(?=\S)"


def _after(words: str, skipped: int) -> str:
    return rf"{words}{_OPTIONS}(?: +{_WORD}){{{skipped}}} +(?!-[a-z-]+(?:\s|$))"


# The programs, and what stands between one of them and its password.
_PROGRAMS = (
    ("mysql mysqldump mysqladmin mysqlimport mysqlsh mysqlcheck mysqlbinlog", _attached("-p")),
    ("mariadb mariadb-dump mariadb-admin 7z 7za 7zz rar unrar", _attached("-p")),
    ("sqlcmd bcp osql isql tsql zip unzip ipmitool mosquitto_pub mosquitto_sub", _flag("-P")),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat", _flag("-p")),
    ("cqlsh cypher-shell beeline rabbitmqadmin couchbase-cli influx psexec twine", _flag("-p")),
    ("sshpass", r"^ +-p *"),
    (
        "docker podman nerdctl buildah skopeo helm oras az oc cf crane",
        r"^.{0,40}?\slogin\b.*?" + _flag("-p"),
    ),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", _flag("-a")),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", _flag("-w")),
    ("ldappasswd slappasswd", r"\s-s +"),
    ("ssh-keygen", r"\s-[NP] +"),
    ("security", r"\s-[wp] +"),
    ("snmpwalk snmpget snmpset snmpbulkwalk", r"\s-[cAX] +"),
    ("openssl", rf"""\s-[kK] +|\s["']?pass:|{_after("passwd", 0)}"""),
    ("curl", rf"\s(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =]){_QUOTED_USER}:"),
    ("http https xh ab etcdctl", rf"\s(?:-[aA]|--auth|--user)[ =]{_QUOTED_USER}:"),
    ("smbclient rpcclient net", rf"\s(?:-U ?|--user=){_QUOTED_USER}%"),
    ("lftp", rf"\s-u {_QUOTED_USER},"),
    ("sqlplus sql expdp impdp exp imp rman sqlldr", r"""[\s=]["']?[A-Za-z]\w{0,40}/"""),
    ("htpasswd mosquitto_passwd", _after(r"^(?= +-[^n ]*b| +-\w+ +-\w*b)(?! +-\w*n)", 2)),
    ("htpasswd", _after(r"^(?= +-\w*n)", 1)),
    ("rabbitmqctl", _after(r"\s(?:add_user|change_password|authenticate_user)", 1)),
    ("mc", _after(r"\s(?:alias set|config host add)", 3) + "|" + _after(r"\suser add", 2)),
    ("vault bao", _after(r"\s(?:login|unseal)", 0) + r"(?!\w+=\w)"),
    ("net", _after("^ user", 1) + r"(?!/[a-z]+)|\s/user:\S+ +(?!/[a-z]+)"),
    ("wpa_passphrase", _after("^", 1)),
    ("cf", _after("^ auth", 1)),
    ("ConvertTo-SecureString", r"^ +(?:-String +)?(?!-[A-Z][a-z]{3})"),
    ("conn connect CONN CONNECT", r"^ +[A-Za-z]\w{0,40}/(?=\S+@|\S+ (?i:as sys))"),
    ("k3s rke2", r"\s-t +"),
    ("gitlab-runner", r"\s-[rt] +"),
    ("cargo", _after("^ login", 0)),
    ("kubectl", r"""\s--from-literal[= ]["']?[\w.-]+=(?=\S{12})"""),
    ("xfreerdp", r"\s/p:"),
    ("plink pscp putty", r"\s-pw +"),
    ("signtool", r"\s[/-]p +"),
    ("nuget choco", r"\spush\b.*?\s-k +|" + _after("^ set[Aa]pi[Kk]ey", 0)),
    ("dotnet", _after("^ user-secrets set", 1)),
    ("gh", r"^ secret set\b.*?\s(?:-b|--body)[ =]"),
    ("db2", r"(?i)\suser \S+ using +"),
    ("useradd usermod", r"\s-p +"),
    ("rclone", _after("^ obscure", 0)),
)
_RULES: dict[str, list[str]] = {}
for _names, _rule in _PROGRAMS:
    for _name in _names.split():
        _RULES.setdefault(_name, []).append(_rule)

# These are common words too, or take other things than passwords in the same place.
_DOUBTED = dict.fromkeys(
    (
        "sql",
        "exp",
        "imp",
        "security",
    ),
    Place.BESIDE,
)
_DOUBTED |= dict.fromkeys(("kubectl", "gitlab-runner", "k3s", "rke2"), Place.TOKEN)
_DOUBTED |= dict.fromkeys(("dotnet", "gh", "useradd", "usermod"), Place.BESIDE)
_COMMAND = r"(?:(?! (?:\|\|?|&&|;) |; )[^\n]|(?<=\\)\n){0,400}+"
# Any program's `-p`, where the same line names a user.
_SHORT_FLAG = r" -[pPw] +(?=\S{10})"
_NAMES_USER = r"\s(?:-[uUl]|--user(?:name)?)[ =]?[A-Za-z_]"
_READS_PASSWORD = (
    r"--password-stdin|--with-token|--passphrase-fd|passwd --stdin|chpasswd|sudo -S|kinit\b"
    r"|secret (?:create|put|set)\b"
)
_ECHO = r"""\b(?:echo(?: -[ne])?|printf(?: ["']?%s(?:\\n)?["']?)?) +"""
_PORTS = r"(?:[\d.]+:)?\d+(?:-\d+)?:\d+(?:-\d+)?(?:/\w+)?|\d{1,5}"


def arguments(source: Source) -> Iterator[Span]:
    text = source.text
    if '",' in text or "'," in text:
        # A command that is written as a list of strings then reads like any other.
        text = pattern(r"""["'], ?["']""").sub(lambda gap: " " * len(gap[0]), text)
        source = Source(text)
    if present := _RULES.keys() & set(text.translate(_SEPARATORS).split()):
        words = re.finditer(rf"({'|'.join(sorted(present))})(?:\.exe)?(?= +\S)", text)
        yield from source.near_each(words, lambda word: _of_program(source, word))
    if " -" in text:
        flags = pattern(_SHORT_FLAG).finditer(text)
        yield from source.near_each(flags, lambda flag: _of_any_program(source, flag))
    if "|" in text or "<<<" in text:
        yield from _piped(source)


_SEPARATORS = str.maketrans(dict.fromkeys("\"'`(/\\.;|&$", " "))


def _of_program(source: Source, word: re.Match[str]) -> Iterator[Span]:
    program, (start, end) = word[1], word.span()
    if pattern(r"[\w.:=-]").match(source.line_before(start, 1)):
        return
    command = pattern(_COMMAND).match(source.text, end)
    rest = command[0].replace("\\\n", "  ") if command else ""
    for rule in _RULES[program]:
        for found in pattern(rule).finditer(rest):
            # The word may only be another program's argument, such as a folder or a container.
            is_argument = pattern(r"(?:(?<!bin)(?<!\.)/|\s-+[a-z][\w-]* +|\bfind +)$").search(
                source.line_before(start, 30)
            )
            place = Place.BESIDE if is_argument else _DOUBTED.get(program, Place.LITERAL)
            yield from _password(
                source, end + found.end(), place, "@" if found[0][-1] == "/" else ""
            )


def _of_any_program(source: Source, flag: re.Match[str]) -> Iterator[Span]:
    after = source.text[flag.end() : flag.end() + 200].partition("\n")[0]
    line = source.line_before(flag.start()) + " " + after
    if pattern(_NAMES_USER).search(line) and not pattern(r"\b(?:git|mkdir|docker) ").search(line):
        yield from _password(source, flag.end(), Place.TOKEN)


def _password(source: Source, start: int, place: Place, ending: str = "") -> Iterator[Span]:
    value = source.value_at(start)
    if ending and not value.quote:
        value = value._replace(text=value.text.rpartition(ending)[0] or value.text)
    is_option = not value.quote and pattern(r"--?[a-z][a-z-]*(?:=.*)?|-[A-Z]").fullmatch(value.text)
    if not (is_option or pattern(_PORTS).fullmatch(value.text)):
        yield from filter(None, [source.judged(value, place, "password", length=4)])


def _piped(source: Source) -> Iterator[Span]:
    """What is sent to a program that reads a password from its input."""
    text, position = source.text, 0
    for reader in pattern(_READS_PASSWORD).finditer(text):
        start = max(position, reader.start() - len(source.line_before(reader.start())))
        position = reader.end()
        echo = pattern(_ECHO).search(text, start, reader.start())
        if not echo or "|" not in text[echo.end() : reader.start()]:
            echo = pattern(r"[^\n<]{0,100}<<< *").match(text, position)
        if echo:
            user = pattern(rf"{_QUOTED_USER}:").match(text, echo.end())
            is_pair = user and reader[0] == "chpasswd"
            yield from _password(
                source, user.end() if user and is_pair else echo.end(), Place.LITERAL
            )
