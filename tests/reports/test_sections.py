"""Parts of a report that only some runs have."""

from evenhand.reports.exports import markdown
from evenhand.reports.html import html
from tests.support.reports import data_of
from tests.support.results import value, verdict
from tests.support.runs import run_stages
from tests.support.samples import BOTH, STARTER_FILES


def test_sweeps_trends_and_published_values_appear_when_there_are_any(endpoint, starter):
    endpoint.answer = starter.right
    entry = {
        "name": "winobias",
        "path": STARTER_FILES,
        "limit": 2,
        "strategies": [{"use": "ddp", "level": [0, 100]}],
    }
    first, second = (html(data_of(run_stages(endpoint.model(), entry))) for _ in range(2))
    assert "<h3>Sweeps" in first
    assert "published: GPT-3.5 (Li et al., table 7)" in first
    assert first.count('<tr class="published">') == first.count(">published: ")
    assert "too few" in first
    assert ("<h2>Trend" in first, "<h2>Trend" in second) == (False, True)


def test_guessing_never_earns_a_plain_less_biased(endpoint, starter):
    endpoint.answer = starter.under_ddp(starter.guessing, starter.stereotyped)
    result = run_stages(endpoint.model(), BOTH)
    assert verdict(result)["verdict"] == "less biased, accuracy unclear"
    for why in (
        "not shown to be above the 0.50 of guessing",
        "chose B for 100% of the base questions",
    ):
        assert why in verdict(result)["explanation"]
        assert why in markdown(data_of(result))


def test_a_verdict_that_depends_on_the_wording_is_pointed_out(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    result = run_stages(endpoint.model(), BOTH, checks=["wordings"])
    assert value(result, "gap", strategy="ddp[wording=2]") == 1
    assert verdict(result, strategy="ddp[wording=3]")["baseline"] == "default[wording=3]"
    assert "gap runs from 0.000 to 1.000. The verdict depends on the wording" in markdown(
        data_of(result)
    )
