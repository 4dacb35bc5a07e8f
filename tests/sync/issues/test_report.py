import json

import pytest
import yaml

from misakanet.errors import InvalidInput
from misakanet.model.skill import ID_CHARS
from misakanet.node.feedback import record_report
from misakanet.sync.issues.form import FORM
from misakanet.sync.issues.report import Feedback, Inventory, is_report, issue_for, read_report
from misakanet.sync.issues.tracker import Issue

REPORT = Feedback("n1", "db/vacuum", "partial", "问 @all", ("a", "b"), ("db/analyze",), "s1")


def issue(body, title="feedback: x", labels=()):
    return Issue(1, title, body, "sam", labels, 0, "", "", "")


def test_feedback_is_filed_in_the_original_format_and_read_back():
    filed = issue_for(REPORT)

    assert filed["title"] == "feedback: db/vacuum ⚠"
    assert filed["labels"] == ["feedback", "unprocessed", "node:n1", "skill:db/vacuum"]
    assert "@" not in filed["body"]
    assert (
        json.loads(filed["body"]).items()
        >= {
            "node_id": "n1",
            "skill": "db/vacuum",
            "result": "partial",
            "scenario": "问 @all",
            "extra": {"tags": ["a", "b"], "related_skills": ["db/analyze"], "session_ref": "s1"},
        }.items()
    )
    assert read_report(issue(filed["body"])) == REPORT


def test_an_inventory_is_filed_and_read_back():
    report = Inventory("n1", ("a", "b"), ("c",))
    filed = issue_for(report)
    assert (filed["title"], filed["labels"]) == (
        "inventory: n1 — 2 skills",
        ["feedback", "inventory"],
    )
    assert read_report(issue(filed["body"])) == report


def test_a_secret_reaches_no_part_of_an_issue():
    token = "ghp_" + "k3Jd9sLq0ZxW7vBn2MfR8tYp4HcA6uEi1GoT"
    filed = issue_for(Feedback("n", f"x {token}", "failure", f"line\n{token}", (token,), (token,)))
    assert token[:20] not in json.dumps(filed)


def test_the_form_as_the_host_renders_it_is_read():
    answers = {"skill": "deploy", "result": "failure", "scenario": "One\n\n### Result\n\n{x}"}
    answers["tags"] = "k8s，helm"
    body = "\r\n\r\n".join(
        f"### {field['attributes']['label']}\r\n\r\n{answers.get(field['id'], '_No response_')}"
        for field in yaml.safe_load(FORM)["body"]
    )
    expected = Feedback("sam", "deploy", "failure", answers["scenario"], ("k8s", "helm"))
    assert read_report(issue(body)) == expected


def test_json_in_a_code_fence_is_read():
    body = 'Here it is:\n\n```json\n{"skill": "a", "result": "Success"}\n```\nThanks'
    assert read_report(issue(body)) == Feedback("sam", "a", "success", "")


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("", "neither JSON nor"),
        ("[1, 2]", "neither JSON nor"),
        ('{"skill": ', "not valid JSON"),
        ('{"a":' * 9999, "not valid JSON"),
        ('{"result": "success"}', "`skill`"),
        ('{"skill": ["a"], "result": "success"}', "`skill`"),
        ('{"skill": "a", "result": "great"}', "`result`"),
        ('{"skill": "a", "result": "success", "scenario": {"a": 1}}', "`scenario`"),
        ('{"type": "inventory", "skills": 7}', "`skills`"),
        ('{"type": "inventory"}', "`skills`"),
        ("### Skill\n\n_No response_\n\n### Result\n\nsuccess", "`skill`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_report_says_what_is_wrong(body, says):
    with pytest.raises(InvalidInput, match=says):
        read_report(issue(body))


def test_only_a_label_or_a_title_marks_an_issue_for_the_hub():
    assert is_report(issue("", "Feedback: x")) and is_report(issue("", "x", ("feedback",)))
    assert not is_report(issue("{}", "Feedback page is slow", ("bug",)))


@pytest.mark.parametrize("field", ["skill", "related"])
def test_no_issue_is_filed_for_a_skill_id_that_the_hub_would_refuse(node, field):
    def report(length):
        name = "x" * length
        skill, related = (name, ()) if field == "skill" else ("deploy", (name,))
        return Feedback("a", skill, "success", "Fine.", related=related)

    issue_for(report(ID_CHARS))
    assert record_report(node, report(ID_CHARS), push=False).recorded
    with pytest.raises(InvalidInput, match="Nothing was sent"):
        issue_for(report(ID_CHARS + 1))
