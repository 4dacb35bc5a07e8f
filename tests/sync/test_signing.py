"""Commits are signed when the user's git says so, and a signer that fails loses nothing."""

import pytest

from misakanet import Node
from misakanet.config import Config
from misakanet.storage.git.repo import Repo
from misakanet.sync.lease import REF, Lease, Terms
from tests.support import git, misaka, settle
from tests.sync.setups import require_signatures, script, set_globally, ssh_key, titles


@pytest.fixture
def key(swarm, tmp_path, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    key = ssh_key(tmp_path)
    require_signatures(swarm, key)
    set_globally(gpg_format="ssh", user_signingKey=key, commit_gpgSign="true")
    return key


@pytest.mark.slow
def test_writes_hand_edits_and_merges_are_signed(swarm, key):
    a, b = swarm.join("a"), swarm.join("b")
    assert a.add("From a", "Text of a.").delivery.state == "shared"
    assert b.add("From b", "Text of b.").delivery.state == "shared"
    (a.root / "lessons/by-hand.md").write_text("# By hand\n\nText.\n")
    settle(a, b)
    assert git(swarm.remote, "log", "--merges", "--oneline")
    assert set(git(swarm.remote, "log", "--all", "--format=%G?").split()) == {"G"}


@pytest.mark.parametrize(
    ("line", "signs"),
    [("gpgSign", True), ("gpgsign = Yes", True), ("gpgsign = 0", False), ("gpgsign =", False)],
)
def test_each_spelling_of_the_setting_is_understood(node, key, line, signs):
    with (node.root / ".git/config").open("a") as config:
        config.write(f"[commit]\n{line}\n")
    node.add("Spelled", "Text.")
    assert ("gpgsig" in git(node.root, "cat-file", "commit", "HEAD")) == signs


def test_unsigned_work_is_refused_with_advice_that_works(swarm, key):
    a = swarm.join("a")
    set_globally(commit_gpgSign="false")
    reason = a.add("Unsigned", "Text.").delivery.reason
    assert "must have verified signatures" in reason
    assert "set commit.gpgSign" in reason and "--squash" in reason
    set_globally(commit_gpgSign="true")
    assert a.sync(squash=True).delivery.state == "shared"
    assert titles(swarm.join("b")) == ["Unsigned"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["passphrase", "no key", "no program"])
def test_a_signer_that_fails_queues_the_write_and_says_why(swarm, key, tmp_path, fault):
    a, b = swarm.join("a"), swarm.join("b")
    b.add("From b", "Text of b.")
    setting, value = {
        "passphrase": ("user.signingKey", ssh_key(tmp_path, "locked-away")),
        "no key": ("user.signingKey", tmp_path / "absent"),
        "no program": ("gpg.ssh.program", tmp_path / "absent"),
    }[fault]
    git(a.root, "config", setting, value)
    said = misaka("add", "-t", "From a", "Text of a.", node=a).stderr
    assert "Queued: git could not sign a commit" in said and "Shared" not in said
    assert titles(a) == ["From a", "From b"]
    assert "could not sign" in misaka("sync", node=a, expect=3).stderr
    git(a.root, "config", "--unset", setting)
    assert a.deliver().delivery.state == "shared"
    assert titles(swarm.join("c")) == ["From a", "From b"]


@pytest.mark.slow
def test_a_signer_that_waits_for_a_person_is_asked_once_and_given_up(swarm, key, tmp_path):
    a, b = swarm.join("a"), swarm.join("b")
    a.add("Earlier", "Needs a merge.", push=False)
    b.add("From b", "Text of b.")
    signer = script(tmp_path / "signer", f"echo x >> '{tmp_path}/asked'; sleep 600")
    git(a.root, "config", "gpg.ssh.program", signer)
    hasty = Node(a.root, "a", Config.from_mapping({"sync": {"timeout_seconds": 2}}))
    delivery = hasty.add("Later", "Text.").delivery
    assert delivery.state == "queued" and "could not sign" in delivery.reason
    assert (tmp_path / "asked").read_text() == "x\n"
    git(a.root, "config", "--unset", "gpg.ssh.program")
    settle(a, b)
    assert titles(b) == ["Earlier", "From b", "Later"]


def test_an_unsigned_lesson_in_an_ignored_folder_is_not_called_shared(swarm, key, tmp_path):
    a = swarm.join("a")
    (a.root / ".gitignore").write_text("build/\n")
    set_globally(user_signingKey=tmp_path / "absent")
    saved = a.add("Ignored", "Text.", domain="build")
    assert a.sync().delivery.state == "queued"
    set_globally(user_signingKey=key)
    report = a.sync()
    assert (report.problem, report.notes) == ("", ()) and saved.lesson.path in swarm.remote_files()


def test_a_swarm_is_founded_once_the_signer_works(swarm, key, tmp_path):
    set_globally(user_signingKey=tmp_path / "absent")
    a = swarm.join("a")
    assert "could not sign" in a.setup_report.problem
    assert a.add("First", "Text.").delivery.state == "queued"
    set_globally(user_signingKey=key)
    settle(a)
    assert {"swarm.yaml", "lessons/general/first.md"} <= set(swarm.remote_files())


def test_the_lease_is_signed_and_outlives_a_locked_key(swarm, key):
    lease = Lease(Repo(swarm.join("a").root), "origin", Terms("one", "hub", 600), 30)
    away = key.rename(key.with_name("away"))
    lease.step()
    assert not lease.held and "verified signatures" in lease.detail
    away.rename(key)
    lease.step()
    assert lease.held and git(swarm.remote, "log", "--format=%G?", REF) == "G"
    key.unlink()
    (swarm.remote / "hooks/pre-receive").unlink()
    lease.step()
    assert lease.held and git(swarm.remote, "log", "--format=%G?", REF) == "N"


def test_a_signed_push_that_cannot_be_made_names_the_setting(swarm, key, tmp_path):
    a = swarm.join("a")
    set_globally(push_gpgSign="true")
    reason = a.add("Certified", "Text.").delivery.reason
    assert "push.gpgSign if-asked" in reason and "unreachable" not in reason
    git(swarm.remote, "config", "receive.certNonceSeed", "seed")
    set_globally(user_signingKey=tmp_path / "absent")
    assert "could not sign the push" in a.sync().problem
    set_globally(user_signingKey=key)
    assert a.sync().problem == ""
