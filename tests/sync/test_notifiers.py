import pytest

from misakanet.config import Config
from misakanet.config.secret_store import set_secret, with_secrets
from misakanet.errors import InvalidInput
from misakanet.sync.channel import ChannelError, RateLimited, Rejected
from misakanet.sync.feishu_api import FeishuApi, FeishuApp
from misakanet.sync.feishu_cards import notice_card
from misakanet.sync.feishu_notifier import FeishuNotifier, signature
from misakanet.sync.notifier import ConsoleNotifier, WebhookNotifier, build_notifiers
from tests.gitea import free_port
from tests.services.feishu import APP_ID, APP_SECRET, CHAT, HOOK_PATH, HOOK_SECRET, text_of, walk

CARD = notice_card("title", "body")


class Recording:
    def __init__(self, room):
        self.room = room

    def notify(self, title, body):
        pass


def test_the_signature_matches_a_known_value():
    assert signature("1700000000", "test") == "eSJQnOl8XqPTMPHWz9e5IzeHS/tqoc68g2967ekIPmg="


def test_the_feishu_webhook_sends_signed_plain_text_within_its_limit(feishu):
    notifier = FeishuNotifier(feishu.url + HOOK_PATH, HOOK_SECRET)

    notifier.notify("标题", '<at user_id="all"></at>' + '长"\n' * 50_000)

    (card,) = feishu.hooked
    assert text_of(card).startswith('标题\n<at user_id="all"></at>长')
    assert {node["tag"] for node in walk(card) if "content" in node} == {"plain_text"}


def test_a_refusal_inside_http_200_is_a_failure_that_names_the_fix(feishu):
    with pytest.raises(ChannelError, match=r"19021.*feishu\.webhook_secret"):
        FeishuNotifier(feishu.url + HOOK_PATH, "wrong").notify("a", "b")
    feishu.fail("POST", "/hook/", 200, {"code": 11232})
    with pytest.raises(RateLimited):
        FeishuNotifier(feishu.url + HOOK_PATH, HOOK_SECRET).notify("a", "b")


def test_the_generic_webhook_posts_json_that_calls_nobody(webhook):
    WebhookNotifier(webhook.url, {"X-Key": "k"}).notify("Title", "<!channel> @all")

    (message,) = webhook.messages
    assert (message["title"], message["body"]) == ("Title", "<!channel> @all")
    assert "<!channel>" not in message["text"] and "@all" not in message["text"]
    assert webhook.requests[0].headers["x-key"] == "k"


@pytest.mark.parametrize(
    ("status", "error"),
    [(429, RateLimited), (400, Rejected), (503, ChannelError), (302, ChannelError)],
)
def test_a_webhooks_answer_decides_whether_to_retry(webhook, status, error):
    webhook.fail("POST", "/", status, headers={"Retry-After": "7", "Location": "/elsewhere"})
    with pytest.raises(ChannelError) as raised:
        WebhookNotifier(webhook.url).notify("a", "b")
    assert type(raised.value) is error
    assert getattr(raised.value, "seconds", 7) == 7


def test_errors_quote_neither_the_address_nor_a_header(webhook):
    closed = WebhookNotifier(f"http://127.0.0.1:{free_port()}/hush-hush")
    for notifier in (closed, WebhookNotifier(webhook.url, {"X-Key": "hush-hush\nmore"})):
        with pytest.raises(ChannelError) as raised:
            notifier.notify("a", "b")
        assert "hush-hush" not in str(raised.value)


def test_the_console_drops_terminal_escapes(capsys):
    ConsoleNotifier().notify("A\x1b[2J\ntitle", "one\x1b]0;x\x07\ntwo")
    assert capsys.readouterr().out == "A title\n  one\n  two\n"


def test_a_class_and_a_config_entry_add_a_notifier(webhook):
    entries = [
        {"type": "tests.sync.test_notifiers:Recording", "room": "ops"},
        {"type": "webhook", "url": webhook.url},
        {"type": "webhook", "url": webhook.url},
        {"type": "webhook", "url": "${NOT_SET}"},
    ]
    built = build_notifiers(Config.from_mapping({"notifiers": entries}))
    assert list(built) == ["console", "Recording", "webhook", "webhook-3"]
    assert built["Recording"].room == "ops"


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ("pigeon", "needs a type"),
        ({"type": "webhook"}, "url"),
        ({"type": "webhook", "url": "hush-hush"}, "http"),
        ({"type": "no.such:Class"}, "No module"),
        ({"type": "builtins:object"}, "no method notify"),
        ({"type": "tests.sync.test_notifiers:Recording", "room": 1, "name": "console"}, "taken"),
    ],
)
def test_a_bad_notifier_entry_is_explained(entry, says):
    with pytest.raises(InvalidInput, match=says) as raised:
        build_notifiers(Config.from_mapping({"notifiers": [entry]}))
    assert "hush-hush" not in str(raised.value)


def test_the_original_webhook_variable_still_turns_the_webhook_on(feishu, monkeypatch):
    monkeypatch.setenv("FEISHU_WEBHOOK_URL", feishu.url + HOOK_PATH)
    stored = {"feishu.webhook_secret": HOOK_SECRET}
    for name, value in stored.items():
        set_secret(name, value, Config())
    config = with_secrets(Config())

    build_notifiers(config)["feishu-webhook"].notify("a", "b")

    assert len(feishu.hooked) == 1


def test_the_app_keeps_its_token_until_feishu_refuses_it(feishu):
    api = FeishuApi(FeishuApp(APP_ID, APP_SECRET, feishu.url))
    first = api.send(CHAT, CARD, "1")
    api.update(first, notice_card("new", "body"))
    assert len(feishu.tokens) == 1

    feishu.expire_tokens()
    api.send(CHAT, CARD, "2")

    assert len(feishu.tokens) == len(feishu.cards) == 2
    assert feishu.showing("new") == [first]


@pytest.mark.parametrize(
    ("status", "body", "error", "says"),
    [
        (400, {"code": 99991400}, RateLimited, "3 s"),
        (400, {"code": 230020}, RateLimited, "3 s"),
        (502, "<html>Bad Gateway</html>", ChannelError, "HTTP 502"),
        (400, {"code": 230002}, ChannelError, "Add the bot to the group"),
        (400, {"code": 230099}, Rejected, "230099"),
    ],
)
def test_the_apps_failures_are_told_apart(feishu, status, body, error, says):
    feishu.fail("POST", "/messages", status, body, {"x-ogw-ratelimit-reset": "3"})
    with pytest.raises(ChannelError, match=says) as raised:
        FeishuApi(FeishuApp(APP_ID, APP_SECRET, feishu.url)).send(CHAT, CARD, "1")
    assert type(raised.value) is error


@pytest.mark.parametrize("domain", ["lark", "open.larksuite.com", "https://open.larksuite.com/"])
def test_larks_domain_can_be_written_in_any_usual_way(domain):
    settings = {"feishu": {"app_id": "a", "app_secret": "b", "domain": domain}}
    app = FeishuApp.from_config(Config.from_mapping(settings))
    assert app.domain == "https://open.larksuite.com"
