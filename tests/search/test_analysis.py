"""The quick ways to analyse a lesson give what the plain ones do."""

from collections import Counter
from unicodedata import normalize

from hypothesis import given, settings
from hypothesis import strategies as st

from misakanet.failures.known_errors import _encoded_words, words_in
from misakanet.model.lesson import parse_lesson
from misakanet.model.text import compatible_form
from misakanet.search.analyzer import analyze, forms, words
from misakanet.search.document import document_of

PIECES = [
    *" \n\u3000，:-+_.@'’`",
    *("the", "ReadTimeout", "can't", "C#", "v1.2.3", "１２", "e\u0301", "\u0301", "İ", "привет"),
    *("数据库", "锁", "ｶﾞ", "\u1100\u1161", "😀", "\n## Problem\n", "\n## Fix\n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
steady = settings(deadline=None, derandomize=True)


@steady
@given(texts)
def test_a_text_has_the_terms_of_its_words(text):
    found = [forms(word) for word in words(text)]
    others = dict.fromkeys(term for _, terms in found for term in terms)
    assert analyze(text) == ([term for terms, _ in found for term in terms], list(others))
    assert compatible_form(text) == normalize("NFKC", text)


@steady
@given(texts)
def test_the_index_gets_the_weighted_terms(text):
    document = document_of(parse_lesson("lessons/a.md", text))
    assert Counter(document.indexed()[0].split()) == Counter(document.weighted_terms())


@steady
@given(texts)
def test_a_long_text_has_the_words_that_a_line_would(text):
    assert set(map(bytes.decode, _encoded_words(text))) == words_in(text)
