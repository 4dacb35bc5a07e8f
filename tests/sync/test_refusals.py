"""A push that is stopped names the real cause, and keeps the words that say what to do."""

import pytest

from misakanet import Node
from misakanet.config import Config
from tests.support import TOKEN, git
from tests.sync.setups import hook, script, set_globally

FILES = "\n".join(f"   - path: lessons/general/file-{n}.md:{n} breaks rule {n}" for n in range(300))
PROSE = "\n".join(f"Notice {'abcdefghij'[n % 10] * (n + 1)} of the operators" for n in range(90))
ADVICE = "To push, get a waiver from the platform team at"
LINK = "https://git.example.com/waivers/new"


def refusal(swarm, text):
    a = swarm.join("a")
    (swarm.folder / "message").write_text(text, "utf-8")
    hook(swarm, f"cat '{swarm.folder}/message'; exit 1")
    delivery = a.add("Refused", "Text.").delivery
    assert delivery.state == "queued"
    return delivery.reason


@pytest.mark.parametrize(
    "text",
    [
        f"{ADVICE}\n{LINK}",
        f"hint: {ADVICE}\nhint: {LINK}",
        f"error: Rule violations found\n{'—' * 70}\n{FILES}\n\n{ADVICE}\n  {LINK}\n{'=' * 70}",
        f"{FILES}\n{ADVICE}\n{LINK}\n{FILES.replace('path', 'blob')}",
        f"{PROSE}\n\x1b[31m{ADVICE}\x1b[0m\n{LINK}\n{PROSE.upper()}",
    ],
    ids=["short", "hint", "after a list", "between lists", "amid prose"],
)
def test_the_servers_advice_is_kept(swarm, text):
    reason = refusal(swarm, text)
    assert f"{ADVICE}; {LINK}" in reason and "refused the push" in reason
    assert len(reason) < 2000 and not {"\x1b", "\n", "—"} & set(reason)


def test_a_secret_that_the_server_repeats_is_not_shown(swarm):
    assert TOKEN[4:20] not in refusal(swarm, f"{'Found it. ' * 48}{TOKEN}")


@pytest.mark.parametrize(
    "words", ["To access this repository, visit {} and try again.", "Sign in first:\n  {}"]
)
@pytest.mark.parametrize("query", ["authorization_request", "code"])
def test_a_link_that_the_server_says_to_open_stays_whole(swarm, words, query):
    link = f"https://git.example.com/sso?{query}=AB3XK9QZ7LMN2PQR5TUV8WXY"
    assert link in refusal(swarm, words.format(link))


@pytest.mark.parametrize(
    "text",
    [
        f"Visit https://git.example.com/unblock?token={TOKEN}",
        f"A file holds https://example.com/feed?token={TOKEN[4:]}",
        f"Visit https://me:a/{TOKEN[4:]}@git.example.com/sso",
    ],
    ids=["a vendor's token", "a quoted link", "a login"],
)
def test_other_links_lose_their_secrets(swarm, text):
    assert TOKEN[4:20] not in refusal(swarm, text)


def test_a_protected_branch_is_not_blamed_on_a_file(swarm):
    reason = refusal(swarm, "Changes must be made through a pull request.")
    assert "right to push" in reason and "--squash" not in reason


@pytest.mark.parametrize(
    "words", ["lint failed", "Permission denied", "the tag already exists", "Connection refused"]
)
@pytest.mark.parametrize("stream", ["", ">&2"])
def test_a_pre_push_hook_is_named_whatever_it_says(swarm, tmp_path, words, stream):
    a = swarm.join("a")
    text = f"echo x >> '{tmp_path}/tries'; echo '{words}' {stream}; exit 1"
    file = script(tmp_path / "hooks/pre-push", text)
    set_globally(core_hooksPath=file.parent)
    reason = a.add("Hooked", "Text.").delivery.reason
    assert f"pre-push hook on this machine stopped it: {words}" in reason
    assert (tmp_path / "tries").read_text() == "x\n"
    file.unlink()
    assert a.sync().problem == ""


@pytest.mark.slow
def test_a_pre_push_hook_that_hangs_is_named(swarm):
    a = swarm.join("a")
    script(a.root / ".git/hooks/pre-push", "sleep 600")
    hasty = Node(a.root, "a", Config.from_mapping({"sync": {"timeout_seconds": 3}}))
    assert "pre-push hook" in hasty.add("Hooked", "Text.").delivery.reason


def test_a_pre_push_hook_that_passes_is_not_blamed(swarm):
    a = swarm.join("a")
    script(a.root / ".git/hooks/pre-push", "echo fine")
    hook(swarm, "echo 'policy says no'; exit 1")
    reason = a.add("Refused", "Text.").delivery.reason
    assert "policy says no" in reason and "pre-push" not in reason


def test_a_bad_setting_is_not_called_an_outage(swarm):
    a = swarm.join("a")
    git(a.root, "config", "push.pushOption", "ci.skip")
    reason = a.add("Optional", "Text.").delivery.reason
    assert "push options" in reason and "unreachable" not in reason
