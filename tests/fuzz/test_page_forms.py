"""Whatever is typed into the review page's forms, the answer is a page or a refusal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz.support import TRIED, examples, texts
from tests.master.running import disagree, running
from tests.support import git

_USUAL = {
    "title": "Walrus trouble",
    "body": "## Fix\nTurn it on.",
    "domain": "ops",
    "tags": "a, b",
    "status": "published",
    "applies": "linux; node>=18",
    "expires": "2099-01-01",
    "error": "",
    "command": "./close",
    "note": "Because.",
    "reason": "stale",
}
_FIELDS = (*_USUAL, "do", "drop_errors", "disputes", "other", "lesson", "edition", "seen")
_VERBS = ("confirm", "flag", "dispute", "retire", "restore", "keep")
_PAGES = ("", "/search", "/new", "/graph", "/cases", "/nodes", "/gaps", "/all/tag")
_QUERY = ("q", "domain", "tag", "number", "around", "days", "title", "error", "disputes")
typed = texts | st.sampled_from(["preview", "unrelated", "error: shard 'a' is sealed"])


@pytest.mark.slow
def test_any_form_is_saved_or_shown_again(swarm):
    with running(swarm.join("hub")) as hub:
        path, other = (version.path for version in disagree(swarm, hub)[1].versions)
        hub.sign_in()
        answers = set()

        @examples(20)
        @given(
            st.sampled_from(["new", f"edit/{path}"]) | st.sampled_from(_VERBS).map("act/".__add__),
            st.dictionaries(st.sampled_from(_FIELDS), typed, max_size=3),
            st.sampled_from(_PAGES),
            st.dictionaries(st.sampled_from(_QUERY), typed, max_size=2),
        )
        def send(action, changes, page, query):
            TRIED["Forms of the review page"] += 1
            fields = hub.form(f"/ui/edit/{path}") | _USUAL | {"lesson": path, "other": other}
            sent = hub.http.post(f"/ui/{action}", data=fields | changes, follow_redirects=True)
            answers.add(bool(sent.history))
            for answer in (sent, hub.http.get(f"/ui{page}", params=query)):
                assert answer.status_code < 500 and "<script>" not in answer.text, answer.text

        send()
        assert True in answers, "no form was saved"
        hub.sync()
        assert git(hub.node.root, "status", "--porcelain") == ""
