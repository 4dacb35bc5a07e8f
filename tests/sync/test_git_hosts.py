"""What git hosts document, replayed by a hook on a real remote."""

import pytest

from tests.support import git
from tests.sync.setups import hook

UNBLOCK = (
    "https://github.com/team/kb/security/secret-scanning/unblock-secret/2Xk9Lm3Qv8Tn6Yb2Wc9Hd4Js7Pf"
)
DOCS = "https://docs.github.com/code-security/secret-scanning/working-with-push-protection"
PUSH_PROTECTION = f"""\
error: GH013: Repository rule violations found for refs/heads/main.

- GITHUB PUSH PROTECTION
  {"—" * 41}
    Resolve the following violations before pushing again

    - Push cannot contain secrets

     (?) Learn how to resolve a blocked push
     {DOCS}/working-with-push-protection-from-the-command-line#resolving-a-blocked-push

     (?) This repository does not have Secret Scanning enabled, but is eligible. Enable it to
     view and manage detected secrets. Visit https://github.com/team/kb/settings/security_analysis

      —— Example Cloud Access Key {"—" * 30}
       locations:
         - commit: 8728dbe67a1c0f5f3b1d2e9a4c6b7d8e9f0a1b2c
           path: lessons/general/refused.md:14

       (?) To push, remove secret from commit(s) or follow this URL to allow the secret.
       {UNBLOCK}
"""
PROTECTED = {
    "GH006": "error: GH006: Protected branch update failed for refs/heads/main.",
    "GH013": "error: GH013: Repository rule violations found for refs/heads/main.\n"
    "- Changes must be made through a pull request.",
    "GH013, no updates": "error: GH013: Repository rule violations found for refs/heads/main.\n"
    "- Cannot update this protected ref.",
    "GitLab": "GitLab: You are not allowed to push code to protected branches on this project.",
}


def refuse_main(swarm, text):
    (swarm.folder / "message").write_text(text, "utf-8")
    refusal = f"cat '{swarm.folder}/message'; exit 1"
    hook(swarm, f"if grep -q ' refs/heads/main$'; then {refusal}; fi")


def test_push_protection_keeps_the_file_the_line_and_the_link(swarm):
    a = swarm.join("a")
    refuse_main(swarm, PUSH_PROTECTION)

    delivery = a.add("Refused", "Text.").delivery

    assert "lessons/general/refused.md:14" in delivery.reason and UNBLOCK in delivery.reason
    assert (delivery.state, delivery.proposal) == ("queued", "")


@pytest.mark.parametrize("said", PROTECTED.values(), ids=PROTECTED)
def test_a_protected_branch_leads_to_review_and_not_to_a_squash(swarm, said):
    a = swarm.join("a")
    refuse_main(swarm, said)

    delivery = a.add("Refused", "Text.").delivery

    assert "waits for review" in delivery.reason and "--squash" not in delivery.reason
    assert "refused.md" in git(swarm.remote, "ls-tree", "-r", delivery.proposal)


@pytest.mark.slow
def test_no_vote_merge_or_inbox_starts_the_hosts_ci(swarm):
    a, b = swarm.join("a"), swarm.join("b")
    lesson = a.add("One", "First text.").lesson
    b.add("Two", "Second text.")
    b.confirm(lesson.id)
    (swarm.remote / "refs/heads/main.lock").touch()
    assert a.add("Three", "Third text.").delivery.state == "shared"

    assert "misaka/inbox/" in git(swarm.remote, "branch")
    assert git(swarm.remote, "rev-list", "--all", "--merges")
    assert git(swarm.remote, "log", "--all", "--invert-grep", "-F", "--grep=[skip ci]") == ""
