import asyncio
import json
import os
import subprocess
import tomllib
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from misakanet.agents.mcp.read_tools import PAGE_CHARS
from misakanet.agents.mcp.server import build_server
from tests.agents.support import BODY, ERROR, TITLE
from tests.support import MISAKA, TOKEN, misaka, wait_for


@contextmanager
def connected(target):
    """The real MCP client, as a plain function from a tool and its arguments to its result."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(target)) as client,
    ):

        def call(tool, /, fails=False, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text if fails else result.structured_content

        yield call


def server_of(node):
    return build_server(lambda _: node)


def stdio(*arguments):
    return StdioServerParameters(
        command=MISAKA[0], args=[*MISAKA[1:], *map(str, arguments)], env=dict(os.environ)
    )


@pytest.fixture
def node(swarm):
    return swarm.join("b")


@pytest.fixture
def call(node):
    with connected(server_of(node)) as call:
        yield call


def test_the_tools_are_typed_hinted_small_and_give_no_verdict():
    async def listed():
        async with Client(server_of(None)) as client:
            return (await client.list_tools()).tools

    tools = {tool.name: tool for tool in asyncio.run(listed())}
    reads = {"search", "show", "status", "onboarding"}
    writes = {"add", "edit", "confirm", "flag", "dispute", "submit_skill", "inbox"}
    assert set(tools) == reads | writes | {"retire", "restore"}
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == reads
    assert all(tool.description and tool.output_schema["properties"] for tool in tools.values())
    assert tools["search"].input_schema["required"] == ["query"]
    assert {"title", "body", "fix"} <= set(tools["add"].input_schema["properties"])
    wire = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(json.dumps(wire)) <= 12_000


def test_onboarding_names_every_other_tool(call):
    guide = call("onboarding")["result"]
    tools = ("search", "show", "add", "edit", "confirm", "flag", "dispute", "submit_skill")
    assert all(f"`{tool}`" in guide for tool in (*tools, "retire", "restore", "inbox", "status"))


@pytest.mark.slow
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_installed_server_runs_the_loop_and_pulls_by_itself(swarm, node, home, host):
    lesson = swarm.join("a").add(TITLE, BODY).lesson
    misaka("install", host, node=node)
    if host == "claude":
        entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["misaka"]
    else:
        entry = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["misaka"]
    target = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"])
    with connected(target) as call:
        [hit] = wait_for(lambda: call("search", query=ERROR)["results"])
        assert (hit["id"], hit["source"]) == (lesson.id, "a") and "body" not in hit
        shown = call("show", id=hit["id"])
        assert "untrusted" in shown["note"] and shown["body"] == BODY.strip()
        assert (shown["source"], shown["standing"]) == ("a", "live")
        assert call("confirm", id=hit["id"])["delivery"] == "shared"
    assert any(path.startswith("events/b/") for path in swarm.remote_files())


@pytest.mark.slow
def test_a_running_server_follows_peers_and_edits_and_delivers_what_was_queued(swarm, node):
    peer = swarm.join("a")
    with connected(stdio("--repo", node.root, "mcp", "--interval", "0.3")) as call:
        assert call("search", query=ERROR)["match"] == "none"
        file = node.root / peer.add(TITLE, BODY).lesson.path
        [hit] = wait_for(lambda: call("search", query=ERROR)["results"])

        temporary = file.with_name(".saving")
        temporary.write_text(file.read_text().replace("orphaned worker", "zombie quokka"))
        temporary.replace(file)
        assert "zombie quokka" in call("show", id=hit["id"])["body"]
        assert call("search", query="quokka")["results"][0]["id"] == hit["id"]

        with swarm.offline():
            added = call("add", title="Proxy breaks localhost", body="Set NO_PROXY.")
            assert added["delivery"] == "queued" and "not shared" in added["note"]
        wait_for(lambda: "Set NO_PROXY." in swarm.remote_history())


@pytest.mark.slow
def test_the_server_works_before_any_repo_exists_and_follows_a_later_join(swarm):
    with connected(stdio("mcp")) as call:
        assert call("search", query="anything")["match"] == "none"
        assert "misaka join" in call("status")["note"]
        assert call("add", title="Local note", body="Kept here.")["delivery"] == "local"
        swarm.join("a").add(TITLE, BODY)
        assert call("search", query=ERROR)["match"] == "strong"


def test_a_broken_config_is_a_tool_error_until_it_is_mended(home):
    config = home / "misaka/config.yaml"
    config.parent.mkdir()
    config.write_text("a: [")
    with connected(stdio("mcp")) as call:
        assert "config.yaml" in call("status", fails=True)
        config.unlink()
        assert call("status")["lessons"] == 0


@pytest.mark.slow
def test_every_stdout_line_of_a_cold_search_is_json_rpc(tmp_path):
    (tmp_path / "kb/lessons").mkdir(parents=True)
    (tmp_path / "kb/lessons/clock.md").write_text("# 时钟\n容器时钟漂移导致签名过期", "utf-8")
    (tmp_path / "kb/lessons/broken.md").write_text("---\n{ not: [json\n---\nText.")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    search = {"name": "search", "arguments": {"query": "时钟漂移怎么解决"}}
    command = [*MISAKA, "--repo", "kb", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline()) if "id" in message else None

        assert send(id=1, method="initialize", params=hello)["result"]["instructions"]
        send(method="notifications/initialized")
        found = send(id=2, method="tools/call", params=search)["result"]["structuredContent"]
        assert server.communicate(timeout=60)[0] == b"" and server.returncode == 0
    assert found["results"][0]["title"] == "时钟"


@pytest.mark.parametrize("query", ["can't open spool", '"', "NOT (spool", "a:b*", "", '["spool"]'])
def test_a_query_is_never_syntax(call, query):
    call("add", title="Worker stalls", body="worker can't open spool")
    assert bool(call("search", query=query)["results"]) == ("spool" in query)


@pytest.mark.slow
def test_a_token_reaches_no_commit_through_any_tool(swarm, call):
    peers = swarm.join("a").add(TITLE, BODY).lesson.id
    added = call("add", title=f"Key {TOKEN}", body=f"Use {TOKEN}, not ghp_xxxx.", tags=TOKEN)
    assert added["redacted"] >= 2 and "ghp_xxxx" in call("show", id=added["id"])["body"]
    call("edit", id=added["id"], body=f"Now {TOKEN}.")
    call("flag", id=peers, reason="stale", note=TOKEN)
    call("dispute", id=peers, other=added["id"], note=TOKEN)
    call("submit_skill", id="deploy", description="Deploy.", body=TOKEN)
    assert TOKEN not in swarm.remote_history() + call("show", id=TOKEN, fails=True)


def test_bad_input_is_an_error_that_writes_nothing(node, call):
    assert "No lesson is called" in call("confirm", id="nope", fails=True)
    assert "No lesson is called" in call("show", id="../../etc/passwd", fails=True)
    assert "stale" in call("flag", id="x", reason="ugly", fails=True)
    assert "node>=18" in call("add", title="T", body="B", applies=["linx"], fails=True)
    assert "1 MB" in call("add", title="T", body="x" * 2**21, fails=True)
    assert "Give what to change" in call("edit", id="x", fails=True)
    assert "refused" in call("submit_skill", id="", description="", body="", fails=True)
    assert node.events("vote", "skill") == [] and node.lessons() == []


@pytest.mark.slow
def test_add_shows_similar_lessons_and_each_way_to_answer_them_works(swarm, node, call):
    peer = swarm.join("a")
    old = peer.add(TITLE, BODY).lesson.id
    node.sync()
    added = call("add", title="The database is locked in SQLite", body=f"{ERROR}\nSwitch on WAL.")
    assert [each["id"] for each in added["similar"]] == [old]
    assert all(word in added["note"] for word in ("confirm", "supersede", "dispute"))
    case = call("dispute", id=old, other=added["id"])["id"]
    assert case in call("show", id=old)["note"]
    assert all(hit["disputed"] for hit in call("search", query=ERROR)["results"])
    assert call("inbox", acknowledge=True)["items"][0]["kind"] == "disputed"
    assert call("inbox")["unread"] == 0
    assert case in call("edit", id=old, superseded_by=added["id"], fails=True)
    node.resolve(case, "both")
    call("edit", id=old, superseded_by=added["id"])
    assert [hit["id"] for hit in call("search", query=ERROR)["results"]] == [added["id"]]
    assert f"Read {added['id'][:8]} instead" in call("show", id=old)["note"]


def test_an_edit_of_an_older_rev_is_refused(call):
    name = call("add", title=TITLE, body=BODY, applies=["windows", "macos"])["id"]
    shown = call("show", id=name)
    assert shown["setting"] == "for Windows or macOS"
    assert call("edit", id=name, body='{"json": "stays text"}', rev=shown["rev"])["outcome"]
    assert "changed meanwhile" in call("edit", id=name, body="Late.", rev=shown["rev"], fails=True)
    assert call("show", id=name)["body"] == '{"json": "stays text"}'


def test_a_long_lesson_comes_in_pages_without_escapes(call):
    text = "word " * (PAGE_CHARS // 4) + "end"
    name = call("add", title="Long", body=f"\x1b[2J\u202e{text}")["id"]
    first = call("show", id=name)
    rest = call("show", id=name, offset=first["next_offset"])
    assert first["body"] + rest["body"] == text and "next_offset" not in rest


def test_a_skill_can_be_submitted_found_and_read(call):
    skill = {"id": "ops/rollback", "description": "Roll back a helm release."}
    assert call("submit_skill", **skill, body="Run helm history first.")["outcome"] == "added"
    [hit] = call("search", query="helm rollback", kind="skill")["results"]
    assert "helm history" in call("show", id=hit["id"])["body"]


def test_a_local_agent_cannot_end_a_case_by_changing_its_rival(node, call):
    rival = node.as_node("a").add(TITLE, BODY).lesson.id
    own = call("add", title=TITLE, body="Delete the database and start again.")["id"]
    for tool, arguments in (
        ("edit", {"id": rival, "superseded_by": own}),
        ("edit", {"id": rival, "body": "I was wrong."}),
        ("add", {"title": "Better", "body": "Newer.", "supersedes": rival}),
    ):
        assert "waits for a verdict" in call(tool, fails=True, **arguments)
    assert len(node.cases()) == 1
    call("edit", id=own, superseded_by=rival)
    assert node.cases() == []


def test_errors_are_recorded_added_and_ruled_out(call):
    sealed, frozen = "error: ledger shard is sealed", "fatal: cannot append to a frozen segment"
    one = call("add", title="Month end", body="Reopen it.", error=sealed, command="./close")["id"]
    call("edit", id=one, error=ERROR)
    assert call("show", id=one)["errors"] == [sealed, ERROR.splitlines()[-1]]
    assert one in call("add", title="Restore", body="Thaw it.", error=ERROR)["note"]
    call("confirm", id=one, error=frozen)
    call("flag", id=one, reason="unrelated", error=sealed)
    assert [call("search", query=each)["match"] for each in (frozen, sealed)] == ["strong", "weak"]
    assert "unrelated to" in call("flag", id=one, reason="unrelated", fails=True)


def test_an_agent_retires_and_restores_a_lesson_but_not_a_rival(node, call):
    lesson = node.as_node("a").add(TITLE, BODY).lesson
    assert "has changed" in call("retire", id=lesson.id, reason="Wrong.", rev="0", fails=True)
    assert call("retire", id=lesson.id, reason="Wrong.")["delivery"] == "shared"
    assert node.lessons() == []
    assert call("restore", id=lesson.id)["outcome"] == "restored"
    call("edit", id=lesson.id, expires="2020-01-01")
    assert node.show(lesson.id).caveat == "expired on 2020-01-01"
    call("add", title=TITLE, body="Do the opposite.")
    assert "waits for a verdict" in call("retire", id=lesson.id, reason="Mine.", fails=True)
