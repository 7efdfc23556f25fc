"""The quick search finds just what its pattern does."""

import gc
from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st

import evenhand.audit.documents.cases  # noqa: F401  (it makes every search)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.traits import _descriptions

_descriptions(())
SEARCHES = [search for search in gc.get_objects() if type(search) is WordSearch]
TESTS = Path(__file__).parents[1]
FILES = (TESTS / "person/data/decisions.yaml", TESTS / "audit/data/documents.yaml")
TEXTS = [sample["text"] for file in FILES for sample in yaml.safe_load(file.read_text())]


def assert_alike(text):
    for search in SEARCHES:
        quick, plain = search.finditer(text), search.pattern.finditer(text)
        assert [match.span() for match in quick] == [match.span() for match in plain]


def test_on_the_samples():
    assert len(SEARCHES) > 15
    assert_alike("\n\n".join(TEXTS))


_PIECES = [
    *" \n\t,.:(-/@",
    "she",
    "Age",
    "45",
    "born",
    "in",
    "1979",
    "Mr",
    "Reed",
    "x" * 70,
    "\ufdd0",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=30).map("".join))
def test_on_any_text(text):
    assert_alike(text)
