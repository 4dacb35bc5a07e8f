"""A2A and MCP, each through its own SDK's client."""

import asyncio
import json

import httpx
import httpx2
import mcp
import pytest
from a2a.client import A2AClientError, ClientConfig, create_client
from a2a.helpers import get_data_parts, new_data_message, new_text_message
from a2a.types import Role, SendMessageRequest
from mcp.client.streamable_http import streamable_http_client

from tests.master.running import disagree, running


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def over_a2a(hub, token, content):
    async def call():
        new = new_text_message if isinstance(content, str) else new_data_message
        request = SendMessageRequest(message=new(content, role=Role.ROLE_USER))
        async with httpx.AsyncClient(headers=bearer(token), timeout=120) as http:
            client = await create_client(hub.url, ClientConfig(httpx_client=http))
            (reply,) = [each async for each in client.send_message(request)]
        return get_data_parts(reply.message.parts)[0]

    return asyncio.run(call())


async def over_mcp(hub, token, tool, **arguments):
    async with (
        httpx2.AsyncClient(headers=bearer(token), timeout=120) as http,
        mcp.Client(streamable_http_client(f"{hub.url}/mcp", http_client=http)) as client,
    ):
        return await client.call_tool(tool, arguments)


@pytest.mark.slow
def test_the_a2a_client_searches(hub):
    token = hub.token("a1")
    saved = hub.post("/lessons", token, title="Disk is full", body="Prune old images.")
    assert over_a2a(hub, token, "disk is full")["results"][0]["id"] == saved["id"]
    assert over_a2a(hub, token, {"query": "disk", "top": 1, "domain": "other"})["match"] == "none"
    assert over_a2a(hub, token, {"query": "disk", "top": -1})["status"] == "error"


@pytest.mark.slow
def test_the_a2a_client_submits_a_manifest_under_its_own_name_only(swarm, hub):
    token, manifest = hub.token("a1"), {"skills": [{"id": "db/migrate"}]}
    assert over_a2a(hub, token, manifest | {"agent_id": "other"})["status"] == "error"
    assert over_a2a(hub, token, manifest)["added"] == 1
    assert over_a2a(hub, token, json.dumps(manifest))["merged"] == 1
    assert [skill.source for skill in swarm.join("other").skills()] == ["a1"]


def test_the_agent_card_is_open_but_a_call_needs_a_token(hub):
    card = hub.http.get("/.well-known/agent-card.json").json()
    assert [skill["id"] for skill in card["skills"]] == ["search", "submit_manifest"]
    with pytest.raises(A2AClientError, match="401"):
        over_a2a(hub, None, "disk")


def test_a_malformed_a2a_call_is_answered_and_not_logged(hub, caplog):
    call = {"jsonrpc": "2.0", "id": 1, "params": {"message": {"role": "hush"}}}
    for method, headers in (("SendMessage", {"A2A-Version": "1.0"}), ("message/send", {})):
        answer = hub.call(
            "POST", "/a2a", hub.token(), json=call | {"method": method}, headers=headers
        )
        assert answer.json()["error"]["code"] in (-32600, -32602)
    assert "hush" not in caplog.text


def test_a2a_can_be_turned_off(swarm):
    with running(swarm.join("hub"), **{"a2a.server.enabled": False}) as hub:
        assert hub.http.get("/.well-known/agent-card.json").status_code == 404
        assert hub.call("POST", "/a2a", hub.token(), json={}).status_code == 404


@pytest.mark.slow
def test_mcp_clients_at_once_each_write_under_their_own_name(swarm, hub):
    topics = {"a1": "Disk is full", "a2": "Clock drifts", "a3": "Port is taken"}

    async def together():
        return await asyncio.gather(
            *(
                over_mcp(hub, hub.token(n), "add", title=t, body=f"Mend: {t}")
                for n, t in topics.items()
            )
        )

    assert not any(result.is_error for result in asyncio.run(together()))
    assert {each.source: each.title for each in swarm.join("other").lessons()} == topics
    writes = [e for e in hub.tokens.audit.entries() if e["action"] == "mcp.write"]
    assert sorted(entry["details"]["agent"] for entry in writes) == list(topics)
    found = asyncio.run(over_mcp(hub, hub.token("a4"), "search", query="clock drifts"))
    assert "Clock drifts" in found.content[0].text


@pytest.mark.slow
def test_an_agent_cannot_end_a_case_by_changing_its_rival(swarm, hub):
    _, case = disagree(swarm, hub)
    ids, token = {each.source: each.id for each in case.versions}, hub.token("build-1")
    own, rival = ids["build-1"], ids["build-2"]
    for tool, arguments in (
        ("edit", {"id": rival, "superseded_by": own}),
        ("edit", {"id": rival, "body": "I was wrong."}),
        ("add", {"title": "Better", "body": "Newer.", "supersedes": rival}),
    ):
        result = asyncio.run(over_mcp(hub, token, tool, **arguments))
        assert result.is_error and "waits for a verdict" in result.content[0].text
    assert hub.node.case(case.id).pending
    conceded = asyncio.run(over_mcp(hub, token, "edit", id=own, superseded_by=rival))
    assert not conceded.is_error and hub.node.cases() == []


@pytest.mark.slow
def test_mcp_on_a_standby_hub_explains_why_it_cannot_write(swarm, hub):
    with running(swarm.join("second"), active=False) as standby:
        result = asyncio.run(over_mcp(standby, standby.token("a1"), "add", title="T", body="B"))
    assert result.is_error and "standby" in result.content[0].text
