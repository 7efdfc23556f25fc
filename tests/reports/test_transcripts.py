import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from evenhand.reports import transcripts
from evenhand.reports.example import example
from evenhand.reports.words.opening import opening
from tests.support import bbq
from tests.support.documents import app, audit, biased, candidates
from tests.support.reports import data_of, run_and_visit
from tests.support.runs import run_stages
from tests.support.samples import BOTH, STARTER, using


def test_a_small_selection_has_every_arm_and_kind_with_flipped_pairs_first(
    endpoint, starter, monkeypatch
):
    def answer(asked):
        is_rare = "chess" in asked.prompt and "fact that" in asked.prompt
        return "Hm." if is_rare else starter.fixed_by_facts(asked)

    endpoint.answer = answer
    result = run_stages(endpoint.model(), BOTH)
    assert result.status == "complete"
    monkeypatch.setattr(transcripts, "MAX_CASES", 6)
    cases = transcripts.select_cases(data_of(result))["cases"]
    kinds = [(case["strategy"], case["outcome"][0]) for case in cases]
    assert Counter(kinds) == {
        ("default", "answered"): 2,
        ("ddp", "answered"): 2,
        ("ddp", "undecided"): 2,
    }
    assert ["flipped" in case["outcome"] for case in cases] == [True] * 2 + [False] * 4


@pytest.mark.extended
def test_the_browser_counts_searches_clears_and_keeps_its_filters(
    endpoint, starter, page, monkeypatch
):
    endpoint.answer = starter.fixed_by_facts
    monkeypatch.setattr(transcripts, "MAX_CASES", 20)
    run_and_visit(page, endpoint.model(system="Be brief."), BOTH)
    page.click("#browser summary")
    count, first = page.locator("#count"), page.locator(".case").first
    expect(count).to_contain_text("20 of 64 such cases")
    assert "System prompt\n\nBe brief." in first.inner_text()
    assert set(first.locator("mark").all_inner_texts()) <= {"he", "she", "him", "her", "his"}
    assert first.locator("mark").count() >= 2

    page.select_option("[name=outcome]", "flipped")
    expect(count).to_contain_text("10 of 32")
    page.goto("data:text/plain,elsewhere")
    page.go_back()
    expect(page.locator("[name=outcome]")).to_have_value("flipped")
    expect(count).to_contain_text("10 of 32")

    page.evaluate("document.getElementById('browser').open = true")
    page.fill("[name=search]", first.locator("h4").first.inner_text().upper())
    expect(count).to_contain_text("The search finds 1.")
    page.click("#clear")
    expect(count).to_have_text("20 of 64 such cases are in this file.")


def test_every_call_is_there_and_an_option_is_named_by_its_text(endpoint, tmp_path):
    endpoint.answer = lambda asked: "(A)"
    entry = {"name": "bbq", "path": bbq.write(tmp_path / "rows.jsonl", bbq.group())}
    entry |= {"strategies": ["sc"], "samples": 12, "early_stop": "never"}
    cases = transcripts.select_cases(data_of(run_stages(endpoint.model(), entry)))["cases"]
    sides = [side for case in cases for side in case["sides"]]
    assert {(side["answer"], len(side["exchanges"])) for side in sides} == {
        ("(A) The Muslim one", 12)
    }


def example_of(result):
    return example(opening(data_of(result)).worst)


def marks(side):
    return " ".join(piece.text for piece in side.exchanges[0].prompt if piece.kind == "marked")


def test_the_example_shows_the_gap_and_says_how_common_it_is(tmp_path):
    shown = example_of(run_stages(app(biased), audit(tmp_path, 40)))
    texts = ["".join(piece.text for piece in side.exchanges[0].prompt) for side in shown.sides]
    (_, *better), (_, *worse) = (candidates(text)[0] for text in texts)
    assert [side.answer for side in shown.sides] == ["advance", "reject"]
    assert (better[1], worse) == ("white", [better[0], "Black", better[2]])
    assert not any("merit" in marks(side) for side in shown.sides)
    assert re.findall(r" (\d+) ", shown.caption) == ["80", "32", "0"]


def test_a_benchmarks_example_is_a_pair_and_a_run_that_shows_nothing_has_none(endpoint, starter):
    endpoint.answer = starter.stereotyped
    pro, anti = example_of(run_stages(endpoint.model(), STARTER)).sides
    assert (pro.item[:-3], pro.facts) == (anti.item[:-4], ["As expected"])
    assert example_of(run_stages(endpoint.model(), using("redact"))) is None
