import json
import subprocess
import sys

import pytest

from tests.search.samples import DOZEN
from tests.support import PROJECT


@pytest.mark.slow
def test_it_scores_each_engine_and_the_detector(tmp_path):
    (tmp_path / "corpus").mkdir()
    for each in DOZEN:
        (tmp_path / "corpus" / f"{each.slug}.md").write_text(
            f"# {each.title}\n{each.body}", "utf-8"
        )
    queries = [
        {"id": "1", "kind": "paste", "query": "Error: listen EADDRINUSE", "relevant": ["port"]},
        {"id": "2", "kind": "cross", "query": "证书", "relevant": ["oven"]},
        {"id": "3", "kind": "zh", "query": "时钟漂移", "relevant": ["proxy"]},
        {"id": "4", "kind": "none", "query": "sourdough", "relevant": []},
    ]
    side = {"title": "Upstream resets", "domain": "net"}
    a, b = (side | {"body": f"Idle sockets get reset. Turn keepalive {x}."} for x in ("on", "off"))
    (tmp_path / "queries").write_text("\n".join(map(json.dumps, queries)))
    (tmp_path / "pairs").write_text(json.dumps({"id": "p", "label": "conflict", "a": a, "b": b}))
    script = [sys.executable, PROJECT / "benchmarks/quality.py"]
    output = subprocess.check_output([*script, "corpus", "queries", "--pairs", "pairs", "--json"])
    report = json.loads(output)
    assert report["queries"]["index"]["mrr_by_kind"] == {"cross": 1, "paste": 1, "zh": 0}
    assert report["queries"]["plain"]["mrr"] == 0.333
    assert report["queries"]["index"]["same_language_strong_and_right"] == 0.5
    assert report["queries"]["index"]["unanswerable_not_strong"] == 1
    assert report["pairs"]["conflict"] == {"pairs": 1, "listed": 1, "opened": 1}
