"""Files of this machine that other programs write: transcripts, hosts' settings and notes."""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.checks import check_installs
from misakanet.agents.install.installer import install, uninstall
from misakanet.config import state_dir
from misakanet.errors import InvalidInput
from misakanet.storage.transcripts.files import zstd
from tests.agents.install.test_install import LIVED_IN
from tests.agents.support import ERROR, TITLE, Agent
from tests.agents.transcripts import FORMATS, text_of
from tests.fuzz.strategies import SYNTAX, damaged, headers, mutated
from tests.fuzz.support import TRIED, UNSAFE, command, examples, spliced
from tests.support import git

pytestmark = pytest.mark.slow


def test_any_transcript_is_learnt_from_or_refused(node, tmp_path):
    transcripts = st.sampled_from(list(FORMATS.values())).flatmap(mutated).map(text_of)

    @examples(100)
    @given(transcripts | damaged(transcripts), st.booleans(), st.integers(0, 100))
    def learn(text, is_packed, percent):
        TRIED["Transcripts, from five hosts"] += 1
        file = tmp_path / f"{TRIED.total()}.jsonl"
        # Each has other calls, or they would be taken for known ones.
        data = re.sub(r"\bc(?=[12]\b)", f"c{file.stem}-", text).encode()
        data = zstd.compress(data) if is_packed else data
        for end in (len(data) * percent // 100, len(data)):
            file.write_bytes(data[:end])
            with suppress(InvalidInput):
                json.dumps(node.learn([file]).to_json(), allow_nan=False)
        file.unlink()

    learn()
    fixes = command(node, "fixes", "--all", "--json")
    assert fixes
    for fix in fixes:
        command(node, "fixes", "show", fix["id"])
        command(node, "add", "--fix", fix["id"], "--dry-run")
    command(node, "fixes", "--all")
    assert not UNSAFE.search(Agent(node, "/gone/shop").starts())


def _settings_like(name):
    text = LIVED_IN[name]
    with suppress(ValueError):
        return damaged(st.just(text)) | mutated(json.loads(text)).map(json.dumps)
    return damaged(damaged(st.just(text)))


@examples(100)
@given(st.data(), st.sampled_from(list(LIVED_IN)))
def test_any_settings_of_a_host_are_refused_or_come_back_byte_for_byte(home, data, name):
    TRIED["Hosts' settings files, through `install` and `uninstall`"] += 1
    [host] = (each for each in HOSTS if each in name.removesuffix("CLAUDE.md"))
    file, before = home / name, data.draw(_settings_like(name)).encode()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(before)
    check_installs(home.parent)
    try:
        install(host)
    except InvalidInput as refusal:
        assert str(file) in str(refusal)
    else:
        assert {change.action for change in install(host)} == {"unchanged"}
        uninstall(host)
    assert file.read_bytes() == before
    file.unlink()


def test_any_stores_file_leaves_the_teams_store_usable(node, tmp_path):
    node.as_node("peer").add(TITLE, "Wait.", error=ERROR)
    (public := tmp_path / "public/lessons").mkdir(parents=True)
    (public / "theirs.md").write_text("# Theirs\n\nThe database is theirs.\n")
    node.follow(str(public.parent), "public")
    node.mute("stranger")
    file = state_dir() / "stores.json"
    whole = mutated(json.loads(file.read_text())).map(json.dumps)

    @examples(20)
    @given(whole | damaged(whole))
    def read(text):
        TRIED["stores.json files"] += 1
        file.write_text(text)
        assert TITLE in [
            hit["title"] for hit in command(None, "search", ERROR, "--json")["results"]
        ]
        for words in ("stores", "list", "status", "search database", "mute other"):
            command(None, *words.split())
        command(None, "doctor", may_refuse=True)
        assert "other" in node.muted()

    read()


NOTE = ("# ", "## ", "Problem\n", "walrus ", "\n\n", "```\n", "![a](", "![[", "]]", ")", "a.png")
notes = st.tuples(
    st.sampled_from(["{}\n{}", "---\n{}\n---\n{}", "+++\n{}\n+++\n{}"]),
    headers().map(json.dumps) | spliced(*SYNTAX, "title", " = ", most=8),
    spliced(*NOTE, *NOTE),
).map(lambda parts: parts[0].format(*parts[1:]))


def test_any_notes_are_imported_once_and_can_be_changed(node, tmp_path):
    @examples(5)
    @given(st.lists(st.tuples(notes, notes), min_size=8, max_size=8), st.booleans())
    def take(pairs, split):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        (folder / "plain.md").write_text("# Plain\n\nA note.\n")
        (folder / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n")
        for texts in zip(*pairs, strict=True):
            for number, text in enumerate(texts):
                TRIED["Notes to import"] += 1
                (folder / f"{number}.md").write_text(text, "utf-8")
            command(node, "import", folder, *["--split"] * split)
            again = node.import_paths([folder], split=split)
            assert (again.paths, again.updated) == ([], ())
            assert git(node.root, "status", "--porcelain") == ""
        shutil.rmtree(folder)

    take()
