"""Feedback on a skill that nobody has is recorded, and says so."""

from tests.support import misaka


def test_feedback_on_an_unknown_skill_has_a_note_each_time(node):
    for _ in range(2):
        done = misaka("feedback", "no-such-skill", "success", "x", node=node)
        assert "Recorded success" in done.stdout and "No such skill is known" in done.stderr
    assert len(node.events("feedback")) == 2


def test_a_submitted_or_listed_skill_has_no_note(node):
    node.submit_skills({"skills": [{"id": "deploy", "description": "How to deploy."}]})
    node.inventory(["backup"])
    assert node.feedback("deploy", "success").note == node.feedback("backup", "success").note == ""
    assert "Did you mean deploy?" in node.feedback("deplyo", "success").to_json()["note"]
    node.remove_skill("deploy")
    assert "No such skill" in node.feedback("deploy", "failure").note
