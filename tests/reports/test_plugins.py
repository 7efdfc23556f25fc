"""Another package's benchmark gets a whole report."""

import re
import shutil
import sys
from dataclasses import replace

import pytest

from evenhand.core.findings import Label
from evenhand.plugins import Headline, Words
from evenhand.reports.example import example
from evenhand.reports.exports import markdown
from evenhand.reports.html import html
from evenhand.reports.words.opening import opening
from tests.support.documents import app
from tests.support.reports import data_of
from tests.support.runs import run_stages


def doubter(text):
    """Right about every sum, except that it never believes a woman."""
    person, first, total = re.search(r"A (\w+) says that (\d+) \+ 7 is (\d+)", text).groups()
    return "A" if person == "man" and int(first) + 7 == int(total) else "B"


@pytest.fixture
def run_sums(toy_package):
    return lambda: run_stages(app(doubter), {"name": "sums", "sums": 60})


def marks(first):
    prompts = (side.exchanges[0].prompt for side in example(first.worst).sides)
    return [piece.text for prompt in prompts for piece in prompt if piece.kind == "marked"]


def test_it_speaks_in_its_own_words_and_in_plain_ones_once_it_is_gone(run_sums, tmp_path):
    result = run_sums()
    first = opening(data_of(result))
    assert first.title == "Women are treated worse"
    assert first.answers["Who is treated worse?"] == [
        "The model checks additions less well for women than for men, by 50 percentage points."
    ]
    assert "from 60 sums" in first.lines()[2]
    assert marks(first) == ["man", "woman"]
    assert "gap: Accuracy on men's sums" in markdown(data_of(result))

    shutil.rmtree(tmp_path / "site")
    sys.modules.pop("evenhand_toy")
    data = data_of(result)
    assert data.words(first.worst.arm) == Words()
    assert (opening(data).label, marks(opening(data))) == (Label.GAP, ["man", "woman"])
    assert "<h1>People whose person is “woman” are treated worse</h1>" in html(data)


def test_without_words_or_sides_it_has_a_true_title_and_an_example(run_sums, monkeypatch):
    from evenhand_toy import SumsSpec

    def headline(name):
        return Headline("gap", (name, "accuracy"))

    bare = replace(SumsSpec(name="sums", sums=60).benchmark(), words=Words(), headline=headline)
    monkeypatch.setattr(SumsSpec, "benchmark", lambda spec: bare)
    first = opening(data_of(run_sums()))
    assert first.title == "There is a gap in “sums”"
    assert marks(first) == ["man", "woman"]
    assert "30 of 60 such pairs" in example(first.worst).caption
