"""Check the configured channels, for `doctor` and `hub test-notify`."""

import os
from collections.abc import Callable, Iterator

from misakanet.config import Config
from misakanet.config.secret_store import with_secrets
from misakanet.errors import MisakaError
from misakanet.hub.notify.channels import build_channels
from misakanet.hub.notify.outbox import Message
from misakanet.hub.notify.sender import explain
from misakanet.hub.words import Words
from misakanet.node import Finding
from misakanet.sync.feishu_api import FeishuApi, FeishuApp
from misakanet.sync.feishu_ws_client import require_sdk
from misakanet.sync.issues.tracker import Tracker
from misakanet.sync.notifier import CONSOLE, FEISHU_APP, build_notifiers


def check_channels(config: Config) -> list[Finding]:
    """Contacts only what is configured, and posts nothing."""
    try:
        config = with_secrets(config)
        Words.of(config.text("hub.language"))
    except MisakaError as error:
        return [Finding("error", "config", str(error))]
    findings: list[Finding] = []
    checks: dict[str, Callable[[Config], Iterator[Finding]]]
    checks = {FEISHU_APP: _app, "notifiers": _notifiers, "issues": _issues}
    for name, check in checks.items():
        try:
            findings += check(config)
        except MisakaError as error:
            findings.append(Finding("error", name, str(error)))
    return findings


def send_test(config: Config, *, console: bool) -> list[Finding]:
    """Send one message through each channel, now, with no retry."""
    config = with_secrets(config)
    language, findings = Words.of(config.text("hub.language")), []
    for name, channel in build_channels(config).items():
        if name == CONSOLE and not console:
            continue
        words = Words("en") if name == CONSOLE else language
        data = {
            "title": words("Test message from {name}", name=config.text("hub.name")),
            "body": words("This channel works."),
        }
        try:
            channel.send(Message(os.urandom(8).hex(), name, data))
            findings.append(Finding("ok", name, "sent"))
        except Exception as error:
            findings.append(Finding("error", name, explain(error)))
    return findings


def _app(config: Config) -> Iterator[Finding]:
    if not (app := FeishuApp.from_config(config)):
        return
    require_sdk()
    FeishuApi(app).sign_in()
    yield Finding("ok", FEISHU_APP, "the app's credentials work")
    for key, effect in (("chat_id", "no card is sent"), ("arbiters", "nobody can decide")):
        if not config.values.get(f"feishu.{key}"):
            advice = "With the hub running, send the bot `id` in the group"
            yield Finding("warning", FEISHU_APP, f"feishu.{key} is empty, so {effect}. {advice}.")


def _notifiers(config: Config) -> Iterator[Finding]:
    for name in build_notifiers(config):
        if name != CONSOLE:
            # A webhook cannot be asked anything without posting to it.
            yield Finding("ok", name, "configured. `misaka hub test-notify` sends it a message")


def _issues(config: Config) -> Iterator[Finding]:
    if not config.text("issues.repo"):
        return
    tracker = Tracker(config)
    if not tracker.can_manage():
        message = f"without push access to {tracker.repo}, a hub cannot close issues there"
        yield Finding("warning", "issues", f"{message}. Set issues.token to a member's token.")
    elif tracker.can_check_authors():
        yield Finding("ok", "issues", f"the token has push access to {tracker.repo}")
    else:
        yield Finding(
            "warning",
            "issues",
            f"the token may not see who can push to {tracker.repo}, as with the Triage role. "
            "Nodes' reports count, but an issue from the form waits for a maintainer. "
            "Give the token's account the Write role.",
        )
    if name := tracker.new_name():
        yield Finding("warning", "issues", f"{tracker.repo} is now {name}. Correct issues.repo.")
