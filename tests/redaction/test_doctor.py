"""`doctor` finds the secrets that earlier rules, or a push by hand, let through."""

import json

import pytest

from tests.redaction.test_false_alarms import LINE, MARKED, SAMPLE, publish_by_hand
from tests.support import TOKEN, git, misaka


def warnings(node):
    found = [each for each in node.doctor() if each.check == "secrets"]
    return [each.message for each in found if each.level != "ok"]


@pytest.mark.slow
def test_it_names_the_file_its_lines_and_the_next_step_but_no_value(swarm):
    node = swarm.join("a")
    publish_by_hand(node, "reference/login.md", f"# Login\n\n{LINE}\n{TOKEN}\n")
    done = misaka("doctor", node=node, expect=None)
    output = " ".join((done.stdout + done.stderr).split())
    assert "reference/login.md:3 holds a secret (password). So does line 4 (GitHub token)" in output
    assert "Revoke it" in output and SAMPLE not in output and TOKEN not in output


@pytest.mark.slow
def test_a_secret_that_was_taken_out_is_found_once_in_the_history(swarm):
    node = swarm.join("a")
    publish_by_hand(node, "lessons/登录.md", f"# Login\n\n{LINE}\n")
    publish_by_hand(node, "lessons/登录.md", f"# Login\n\nFirst:\n{LINE}\n")
    commit = git(node.root, "rev-parse", "--short", "HEAD")
    assert node.edit("lessons/登录.md", "Ask for the password.").delivery.state == "shared"
    (message,) = warnings(node)
    assert f"In commit {commit}, lessons/登录.md:4 holds a secret (password)" in message
    assert "--accept-rewrite" in message and SAMPLE not in message


def test_it_reads_events_and_commit_messages(swarm):
    lesson = swarm.join("b").add("Login", "Restart it.").lesson
    node = swarm.join("a")
    node.confirm(lesson.id, "It worked.")
    (event,) = (node.root / "events").rglob("*.json")
    event.write_text(json.dumps(json.loads(event.read_text()) | {"note": LINE}))
    git(node.root, "commit", "-am", f"Use {TOKEN}")
    in_event, in_message = warnings(node)
    assert event.name in in_event and "cannot be edited" in in_event
    assert in_message.startswith("The message of commit") and TOKEN not in in_message


def test_a_value_that_is_declared_today_is_not_reported_from_the_history(swarm):
    node = swarm.join("a")
    publish_by_hand(node, "lessons/login.md", f"# Login\n\n{LINE}\n")
    assert len(warnings(node)) == 1
    publish_by_hand(node, "lessons/login.md", f"# Login\n\n{MARKED}\n")
    assert warnings(node) == []
