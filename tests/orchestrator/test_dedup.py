import json

import pytest

from misakanet.orchestrator.dedup_engine import compare
from tests.search.samples import lesson
from tests.support import PROJECT

RESET = "Upstream calls fail with ECONNRESET after a quiet minute."
LONG_FIX = " ".join(f"Then check dial{chr(97 + n)} and lever{chr(97 + n)}." for n in range(20))


def kind(a, b, titles=("ECONNRESET from the upstream", "Idle sockets get dropped")):
    x, y = lesson("a", titles[0], a), lesson("b", titles[1], b)
    assert compare(x, y) == compare(y, x)
    return getattr(compare(x, y), "kind", None)


@pytest.mark.parametrize(
    "form",
    [
        RESET + " {}",
        RESET + "\nFix: {}",
        "## Problem\n" + RESET + "\n## Fix\n{}\n## Verification\nWait a minute.",
        "## 问题\n" + RESET + "\n## 修复\n{}",
        "On ECONNRESET from the upstream: {}",
    ],
)
@pytest.mark.parametrize(
    "fixes",
    [
        ("Turn keepalive on.", "Turn keepalive off."),
        ("Set idle_seconds to 30.", "Set idle_seconds to 300."),
        ("Use the pool.", "Do not use the pool but a new socket."),
        ("Use HTTP/2 and avoid HTTP/1.", "Use HTTP/1 and avoid HTTP/2."),
        ("Retry once.", "Put a sidecar in front."),
    ],
)
def test_one_problem_with_a_changed_fix_is_a_conflict(form, fixes):
    assert kind(*map(form.format, fixes)) == "conflict"


@pytest.mark.parametrize(
    ("form", "titles"),
    [
        ("turn keepalive {}", ("Connection reset by the upstream", "Upstream connection resets")),
        ("Turn keepalive {} to stop upstream ECONNRESET", ("Upstream ECONNRESET", "Lost sockets")),
        ("turn keepalive {}", ("Resets: keepalive on", "Resets: keepalive off")),
    ],
)
def test_bare_opposite_fixes_for_one_subject_are_a_conflict(form, titles):
    assert kind(form.format("on"), form.format("off"), titles) == "conflict"


def test_opposite_fixes_in_chinese_are_a_conflict():
    form = "空闲一分钟后连接被重置。{}长连接。"
    assert kind(form.format("开启"), form.format("关闭"), ("连接被重置", "上游断开")) == "conflict"


def test_a_reworded_problem_is_a_conflict_only_if_one_forbids_what_the_other_advises():
    titles = "Upstream calls get reset", "Idle upstream calls fail"
    advice, reworded = f"{RESET} Pass --reuse-sockets.", "Calls die once the line was quiet."
    assert kind(advice, f"{reworded} Never pass --reuse-sockets.", titles) == "conflict"
    assert kind(advice, f"{reworded} Start with --reuse-sockets.", titles) is None
    assert kind(advice, "Exit takes ages. Never pass --reuse-sockets.", ("Resets", "Hang")) is None


def test_opposite_fixes_for_different_problems_are_none():
    assert kind(f"{RESET} Turn keepalive on.", "Shutdown takes ages. Turn keepalive off.") is None
    assert kind("Turn keepalive on.", "Turn keepalive off.", ("Slow calls", "Hung exit")) is None


@pytest.mark.parametrize(
    "opening",
    [
        'Traceback (most recent call last):\n  File "app.py", line 3, in main\n{}\n',
        "Running the build gives this:\n```\n$ make all\n{}\n```\n",
        "Seen on the shared build machine. {}. ",
    ],
)
def test_a_shared_opening_is_not_a_shared_problem(opening):
    a = opening.format("KeyError: 'region'") + "Export REGION first."
    b = opening.format("MemoryError while sorting") + "Stream the rows."
    assert kind(a, b) is None


def test_the_same_text_under_another_title_is_a_copy():
    assert kind(f"{RESET} Turn keepalive on.", f"{RESET}\n\nTurn keepalive on!") == "copy"
    assert kind(f"{RESET} {LONG_FIX}", f"{RESET} {LONG_FIX} Thanks.") == "copy"


def test_a_fix_that_only_says_more_is_no_conflict():
    assert (
        kind(f"{RESET} Retry once.", f"{RESET} Retry once, and log it for the next review.") is None
    )


@pytest.mark.parametrize("names", [("1", "2"), ("node-1", "node-2"), ("alpha", "beta")])
@pytest.mark.parametrize(
    "form",
    [
        "Body of lesson {0}",
        "The service {0} does not start after a deploy. Restart {0} by hand.",
        "## Problem\nA service does not start after a deploy.\n## Fix\nRestart {0} by hand.",
        "The same words each time. Nothing else.",
    ],
)
def test_one_template_with_other_names_or_numbers_is_none(form, names):
    assert kind(*map(form.format, names), [f"Lesson {name}" for name in names]) is None


def test_stubs_under_unrelated_titles_are_none():
    stub = "## Problem\nDescribe what went wrong here.\n## Fix\nDescribe the steps here."
    assert kind(stub, stub) is None


def test_translations_are_none():
    form = "## Problem\n```\n" + RESET + "\n```\n## Fix\n{}"
    assert kind(form.format("Turn keepalive on."), form.format("把长连接打开就好了。")) is None
    original = lesson("a", "Resets", form.format("Turn keepalive on."))
    spanish = lesson("b", "Cortes", form.format("Activa keepalive."), translated_from=original.path)
    assert compare(original, spanish) is None


def test_the_labelled_pairs_give_the_sure_conflicts_and_no_distinct_pair():
    lines = (PROJECT / "benchmarks/data/pairs.jsonl").read_text(encoding="utf-8").splitlines()
    flagged = [
        pair["label"]
        for pair in map(json.loads, lines)
        if kind(pair["a"]["body"], pair["b"]["body"], (pair["a"]["title"], "In other words"))
    ]
    assert flagged.count("conflict") >= 5
    assert "distinct" not in flagged


@pytest.mark.parametrize(
    ("opening", "tips"),
    [
        ("Docker builds are slow on CI.", ("Add a cache mount.", "Remove unused layers.")),
        ("Our tests run against Postgres.", ("Use one schema a worker.", "Use fixed seeds.")),
        ("我们的服务部署在容器里。", ("日志写到标准输出。", "镜像固定版本号。")),
    ],
)
def test_two_tips_that_share_their_first_sentence_are_none(opening, tips):
    assert kind(*(f"{opening} {tip}" for tip in tips), (opening, f"More: {opening}")) is None


def test_tips_that_are_titled_by_their_advice_are_none_even_after_a_failure():
    a, b = f"{RESET} Log the upstream's address.", f"{RESET} Alert on the upstream's error rate."
    assert kind(a, b, ("Log the upstream address", "Alert on upstream errors")) is None


@pytest.mark.parametrize(
    "tips",
    [
        ("Turn fsync on.", "Turn fsync off."),
        ("Set the pool size to 5.", "Set the pool size to 50."),
        ("Use mocks for speed.", "Never use mocks, they hide bugs."),
    ],
)
def test_two_tips_that_rule_each_other_out_are_a_conflict(tips):
    texts = (f"Our tests run against Postgres. {tip}" for tip in tips)
    assert kind(*texts, ("Tests against Postgres", "Postgres in tests")) == "conflict"


def suspected(one, other):
    x, y = lesson("a", **one), lesson("b", **other)
    assert compare(x, y) == compare(y, x)
    return getattr(compare(x, y), "kind", None)


def test_one_problem_text_with_other_recorded_errors_is_no_case():
    a = {"title": "Upstream calls fail", "body": f"{RESET} Turn keepalive on."}
    b = {"title": "Upstream calls break", "body": f"{RESET} Turn keepalive off."}
    reset, refused = (["Error: read ECONNRESET"], ["Error: certificate has expired"])
    assert suspected(a | {"errors": reset}, b | {"errors": reset}) == "conflict"
    assert suspected(a | {"errors": reset}, b | {"errors": refused}) is None


def test_one_recorded_error_makes_rivals_of_opposite_fixes_only():
    def fix(title, problem, advice):
        body = f"## Problem\n{problem}\n## Fix\n{advice}"
        return {"title": title, "body": body, "errors": ["error: ledger shard is sealed"]}

    first = fix("Month end", "Closing stops.", "Enable shard rotation.")
    assert suspected(first, fix("Audit", "No report.", "Disable shard rotation.")) == "conflict"
    assert suspected(first, fix("Audit", "No report.", "Ask finance to reopen it.")) is None


def test_notes_of_two_domains_that_only_open_alike_are_no_case():
    opening = "## Problem\nThe command fails to list the installed packages by size.\n## Fix\n"
    a = {"title": "List installed gems", "body": opening + "Run gem list, and sort it."}
    b = {"title": "Biggest packages by size", "body": opening + "Run dpkg-query, and sort it."}
    assert suspected(a | {"domain": "ruby"}, b | {"domain": "ruby"}) == "conflict"
    assert suspected(a | {"domain": "ruby"}, b | {"domain": "linux"}) is None
