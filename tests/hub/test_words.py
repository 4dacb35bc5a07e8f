import ast

from misakanet.hub.words import CHOICES, KINDS, chinese
from tests.support import PROJECT


def test_every_phrase_of_the_hub_has_a_chinese_translation():
    phrases = {*KINDS.values(), *CHOICES.values()}
    for file in (PROJECT / "misakanet/hub").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("words"):
                phrases.add(node.args[0].value)
    assert len(phrases) > 40
    assert sorted(phrases - chinese().keys()) == []
