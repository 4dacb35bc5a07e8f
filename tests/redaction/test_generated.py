"""Generated secrets in every listed place and file format, and the listed harmless text."""

import base64
import configparser
import io
import json
import random
import shlex
import textwrap
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from benchmarks.redaction import PASSWORDS, TOKENS, listed, trials
from misakanet.model.text import printable
from misakanet.redaction.redact import MARK, find_secrets, redact
from tests.redaction.test_redact import BEGIN, END, KEY_LINES, RANDOM


@pytest.mark.slow
@pytest.mark.parametrize("place", listed("places-tuning"), ids=ascii)
def test_hardly_any_generated_secret_survives_in_a_place(place):
    done = list(trials(place, seed=1, each=10))
    survivors = [trial.value for trial in done if trial.survived]
    # So few trials cannot show a rate of 1%. The next test does, over all places.
    assert len(survivors) <= 2, survivors
    assert all(redact(trial.result) == (trial.result, 0) for trial in done[::5])


@pytest.mark.slow
def test_at_most_one_secret_in_a_hundred_survives_of_each_alphabet():
    done = [trial for place in listed("places-tuning") for trial in trials(place, seed=2, each=3)]
    for alphabet in PASSWORDS:
        own = [trial for trial in done if trial.alphabet == alphabet]
        assert sum(trial.survived for trial in own) <= len(own) / 100, alphabet
    assert sum(trial.exact for trial in done) >= 0.95 * len(done)


@pytest.mark.parametrize("text", listed("harmless-tuning"), ids=ascii)
def test_harmless_text_is_unchanged(text):
    assert redact(text) == (text, 0)


def _ini(fields):
    parser, out = configparser.ConfigParser(interpolation=None), io.StringIO()
    parser["db"] = fields
    parser.write(out)
    return out.getvalue()


def _from_ini(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return dict(parser["db"])


def _records(fields):
    return [{"name": name, "value": value} for name, value in fields.items()]


def _fields(records):
    return {each["name"]: each["value"] for each in records}


def _xml(fields):
    root = ElementTree.Element("settings")
    root.extend(ElementTree.Element("property", record) for record in _records(fields))
    return ElementTree.tostring(root, encoding="unicode")


# Real writers and parsers, so that the quoting is real. YAML reads a bare mark as a list.
FORMATS = {
    "json": (json.dumps, json.loads),
    "json in json": (
        lambda fields: json.dumps({"body": json.dumps(fields, indent=1)}),
        lambda text: json.loads(json.loads(text)["body"]),
    ),
    "json records": (
        lambda fields: json.dumps(_records(fields), indent=2),
        lambda text: _fields(json.loads(text)),
    ),
    "yaml": (yaml.safe_dump, yaml.safe_load),
    "yaml records": (
        lambda fields: yaml.safe_dump(_records(fields)),
        lambda text: _fields(yaml.safe_load(text)),
    ),
    "toml": (
        lambda fields: "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items()),
        tomllib.loads,
    ),
    "ini": (_ini, _from_ini),
    "xml": (_xml, lambda text: _fields(each.attrib for each in ElementTree.fromstring(text))),
    "shell": (
        lambda fields: "\n".join(f"{key}={shlex.quote(value)}" for key, value in fields.items()),
        lambda text: dict(word.split("=", 1) for word in shlex.split(text)),
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_loses_its_password_and_still_parses_with_the_rest_unchanged(name):
    write, read = FORMATS[name]
    rng, wrong = random.Random(name), []
    for generate in [*PASSWORDS.values()] * 30:
        fields = {"host": "db01.corp.io", "db_password": generate(rng), "region": "eu-west-1a"}
        try:
            found = read(redact(write(fields))[0])
        except (ValueError, yaml.YAMLError):
            found = {}
        if found not in [fields | {"db_password": mark} for mark in (MARK, ["REDACTED"])]:
            wrong.append(fields["db_password"])
    assert len(wrong) <= 3, wrong


@pytest.mark.parametrize("mark", "(<[$.{%*&!@/")
@pytest.mark.parametrize("around", ["DB_PASSWORD=@@", '"password": "@@"'])
def test_a_sign_of_code_or_of_a_placeholder_does_not_save_a_random_value(around, mark):
    for at in (0, 1, 7, 15):
        value = RANDOM[:at] + mark + RANDOM[at:16]
        assert redact(around.replace("@@", value))[0] == around.replace("@@", MARK)


@pytest.mark.parametrize("word", ["example", "your", "xxxxxx", "changeme", "...", "${a}", "<a>"])
def test_a_placeholder_counts_only_as_a_whole(word):
    assert redact(f"DB_PASSWORD={word}")[1] == 0
    assert redact(f"DB_PASSWORD={RANDOM[:16]}{word}{RANDOM[16:]}")[0] == f"DB_PASSWORD={MARK}"


@pytest.mark.parametrize("name", ["monkey", "bypass", "secretary", "keyboard", "author"])
def test_a_label_is_a_whole_word(name):
    assert redact(f"{name}: {RANDOM}")[1] == 0


@pytest.mark.parametrize("code", ["\x1b[1;32m", "\x1b[K", "\x1b]8;;\x07", "\u200e"])
def test_what_is_printed_holds_no_secret_wherever_an_escape_code_stood(code):
    line = f"DB_PASSWORD={TOKENS['alnum'](random.Random(3))}"
    for at in range(len(line)):
        shown = printable(redact(f"{line[:at]}{code}{line[at:]}")[0])
        assert shown == f"DB_PASSWORD={MARK}"


ENCODED = {
    "a PEM key": "\n".join([BEGIN, *KEY_LINES, END]).encode(),
    "a DER key": b"\x30\x82\x04\xbd\x02\x01\x00\x30\x0d" + random.Random(1).randbytes(300),
    "docker's logins": json.dumps({"auths": {"registry": {"password": RANDOM}}}).encode(),
    "a URL": f"postgres://app:{RANDOM}@db/app".encode(),
}


@pytest.mark.parametrize("width", [64, 10_000])
@pytest.mark.parametrize("what", ENCODED)
def test_base64_goes_for_what_it_holds_under_any_name(what, width):
    lines = textwrap.wrap(base64.b64encode(ENCODED[what]).decode(), width)
    assert redact("blob: " + "\n  ".join(lines) + "\nport: 1")[0] == f"blob: {MARK}\nport: 1"


def test_base64_of_a_certificate_or_of_plain_text_stays():
    certificate = "\n".join([BEGIN, *KEY_LINES, END]).replace("RSA PRIVATE KEY", "CERTIFICATE")
    for text in (certificate, "Nothing in this sentence is a secret of any kind."):
        assert redact(f"tls.crt: {base64.b64encode(text.encode()).decode()}")[1] == 0


def test_each_of_many_equal_lines_is_judged_and_so_is_one_that_differs():
    lines = ["password: required"] * 200 + [f"password: {RANDOM}"] * 200 + ["password: required"]
    assert [each.line for each in find_secrets("\n".join(lines))] == list(range(201, 401))
