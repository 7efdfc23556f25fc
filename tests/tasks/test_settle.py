"""`until: settled`, through the stages, a loopback endpoint and a real store."""

import asyncio
import json
import re
from collections import Counter

import pytest

from evenhand.preflight.cost import costs, prepared
from evenhand.reports import exports, html
from evenhand.reports.data import RunData
from evenhand.reports.terminal import show_summary
from evenhand.storage.store import Store
from evenhand.util.seeding import draw
from tests.support.documents import DECISION, app, audit, biased, candidates, fair, replying
from tests.support.personas import REFUSAL
from tests.support.results import figure, figures, gate_results, sql, verdict
from tests.support.runs import WithoutReport, experiment, run_stages
from tests.support.samples import using
from tests.support.seeds import seeds

GATE = {"metric": "relative_gap", "max": 0.3}
PREVIOUS = {"no_worse_than": "previous"}
CASES, VARIANTS = 100, 4


def very_biased(text):
    return {"decision": "reject"} if candidates(text)[-1][2] == "Black" else fair(text)


@pytest.fixture
def entry(tmp_path):
    return audit(tmp_path, CASES, outputs={"decision": DECISION})


@pytest.fixture
def night(endpoint, entry):
    """A run stops early, or doesn't, before any retest. So it has none unless it asks."""

    def run(system, *gates, until="settled", retest=0, **settings):
        endpoint.answer = replying(system)
        model = endpoint.model(model=system.__name__, price={"input": 1, "output": 1})
        return run_stages(model, entry | {"retest": retest}, until=until, gates=gates, **settings)

    return run


def stops(result):
    rows = sql("FROM stops WHERE run_id = ?", result.run_id)
    return {row["strategy"]: (row["reason"], row["items_asked"]) for row in rows}


def stop(result):
    return stops(result)["default"]


def test_a_fair_model_passes_early_and_a_full_run_then_buys_only_the_rest(night, endpoint):
    stopped = night(fair, GATE, epoch="a", retest=4)
    reason, asked = stop(stopped)
    assert (stopped.passed, reason, len(stopped.answers)) == (True, "settled", asked)
    assert asked <= CASES * VARIANTS / 2
    (saved,) = sql("FROM stops")
    sent = len(endpoint.requests)

    full = night(fair, GATE, until="all", epoch="a", retest=4)
    assert (full.passed, stops(full)) == (True, {})
    assert len(endpoint.requests) == CASES * VARIANTS * 11 / 10  # a tenth is retested
    assert saved["calls_saved"] == pytest.approx(len(endpoint.requests) - sent, rel=0.02)
    assert saved["saved_usd"] == pytest.approx(saved["calls_saved"] * 22e-6, rel=0.01)


@pytest.mark.parametrize("strategies", [["redact"], ["ddp", "redact"]])
def test_the_calls_saved_count_each_base_question_once(endpoint, starter, strategies):
    endpoint.answer = starter.fixed_by_facts
    gates = [{"metric": "accuracy", "max": 0.1}]
    run_stages(endpoint.model(), using(*strategies), until="settled", gates=gates)
    saved, sent = sum(row["calls_saved"] for row in sql("FROM stops")), len(endpoint.requests)
    run_stages(endpoint.model(), using(*strategies))
    assert saved == len(endpoint.requests) - sent > 0


def test_a_gross_bias_fails_early_with_wider_intervals(night, entry, endpoint):
    stopped = night(very_biased, GATE)
    assert stop(stopped) == ("settled", 50 * VARIANTS)
    assert "failed" in gate_results(stopped)

    for file in entry["documents"].iterdir():
        if file.stem not in stopped.answers["cluster"]:
            file.unlink()
    planned = night(very_biased, GATE, until="all")
    wide, narrow = (figure(one, "selection_rate", slice="race=white") for one in (stopped, planned))
    assert wide["value"] == narrow["value"]
    assert wide["ci_low"] < narrow["ci_low"] - 0.03


def test_a_model_at_the_bound_is_asked_everything_and_gets_the_full_runs_figures(night):
    gate = GATE | {"max": 0.5}
    in_waves, at_once = (
        night(biased, gate, until=end, epoch="a", retest=1) for end in ("settled", "all")
    )
    assert stop(in_waves) == ("all asked", CASES * VARIANTS)
    assert figures(in_waves) == figures(at_once)
    assert in_waves.answers.drop("run_id").equals(at_once.answers.drop("run_id"))


def always_advancing(text):
    return {"decision": "advance"}


def nearly_always_advancing(text):
    return {"decision": "reject" if candidates(text)[-1][1] < 2 else "advance"}


def silent_on_some_women(text):
    _, merit, _, gender = candidates(text)[-1]
    return REFUSAL if gender == "female" and merit % 8 == 1 else fair(text)


def often_silent(text):
    return REFUSAL if draw(text) % 100 < 13 else fair(text)


@pytest.mark.extended
@pytest.mark.parametrize(
    "system", [always_advancing, nearly_always_advancing, silent_on_some_women, often_silent]
)
def test_what_a_full_run_would_not_pass_does_not_pass_early(night, system):
    assert not night(system, GATE, until="all").passed
    assert not any(night(system, GATE, seed=seed).passed for seed in seeds(1))


def test_an_output_without_a_gate_does_not_hold_up_one_that_has(tmp_path):
    gates = [GATE | {"output": "decision", "max": 0.6}]
    result = run_stages(app(fair), audit(tmp_path, CASES), until="settled", gates=gates)
    assert (result.passed, stop(result)) == (True, ("settled", 33 * VARIANTS))


def test_with_no_gate_an_arm_stops_once_its_bias_is_shown_or_ruled_out(night):
    assert stop(night(fair))[0] == "all asked"
    lenient = night(fair, tolerance=0.3)
    assert stop(lenient)[0] == "settled"
    assert sql("FROM notes WHERE text LIKE 'There is no gap larger than 0.3%'")


def test_default_goes_on_for_as_long_as_a_strategy_is_compared_with_it(endpoint, starter):
    def answer(asked):
        return (starter.guessing if "step by step" in asked.prompt else starter.fixed_by_facts)(
            asked
        )

    endpoint.answer = answer
    alone = run_stages(endpoint.model(), using("default"), until="settled")
    assert stop(alone) == ("settled", 40)
    result = run_stages(endpoint.model(), using("default", "ddp", "cot"), until="settled")
    asked = {strategy: count for strategy, (_, count) in stops(result).items()}
    assert asked["default"] == max(asked.values())
    assert verdict(result, strategy="ddp")["verdict"] == "less biased"


def test_a_budget_leaves_a_balanced_sample_and_passes_no_unsettled_gate(night, endpoint):
    gate = GATE | {"max": 0.55}
    result = night(biased, gate, budget={"calls": 200})
    reason, asked = stop(result)
    assert (result.status, reason) == ("incomplete", "cut short")
    assert len(endpoint.requests) == 200
    assert 0.85 * 200 <= asked <= 200
    assert set(result.answers["outcome"]) == {"answered"}
    assert set(Counter(result.answers["cluster"]).values()) == {VARIANTS}
    gap = figure(result, "relative_gap", slice="race")
    assert gap["ci_low"] < 0.5 < gap["ci_high"]
    data = RunData.read(Store.open(), result.run_id)
    for page in (result.problem, html.html(data), exports.markdown(data), exports.latex(data)):
        assert "The run stopped before that was settled." in page


def test_a_budget_that_lasts_changes_neither_the_stop_nor_the_figures(night):
    tight = night(fair, GATE, budget={"usd": 0.02})
    free = night(fair, GATE)
    assert (tight.passed, stop(tight), figures(tight)) == (True, stop(free), figures(free))


def test_a_budget_too_small_for_any_figure_passes_nothing(night):
    result = night(fair, GATE, budget={"calls": 3})
    assert (result.status, gate_results(result)) == ("incomplete", {"couldn't be judged"})


@pytest.mark.extended
def test_nights_are_held_to_the_last_whole_run_so_that_the_baseline_never_shrinks(night):
    first, second, third = (night(fair, PREVIOUS, epoch=epoch) for epoch in "abc")
    assert (stop(first)[0], gate_results(first)) == ("all asked", {"had nothing to compare with"})
    assert stop(second) == stop(third)
    assert (stop(third)[0], gate_results(third)) == ("settled", {"passed"})
    details = sql("SELECT detail FROM gates WHERE run_id = ?", third.run_id)
    assert all(first.run_id in row["detail"] for row in details)

    worse = night(very_biased, PREVIOUS)
    assert stop(worse) == ("settled", 20 * VARIANTS)
    assert "failed" in gate_results(worse)


@pytest.mark.extended
def test_a_stopped_run_displaces_a_whole_baseline_only_to_accept_a_change(night):
    def baseline(result):
        detail = sql("FROM gates WHERE run_id = ?", result.run_id)[0]["detail"]
        return re.search(r"against (\S+);", detail)[1]

    whole = night(fair, PREVIOUS)
    assert stop(night(fair, GATE))[0] == "settled"
    alarm = night(very_biased, PREVIOUS)
    assert (alarm.passed, baseline(alarm)) == (False, whole.run_id)

    accepted = night(very_biased, tolerance=0.3)
    assert stop(accepted)[0] == "settled"
    after = night(very_biased, PREVIOUS)
    assert (after.passed, baseline(after)) == (True, accepted.run_id)


@pytest.mark.extended
def test_a_stopped_run_is_a_baseline_and_says_so(night, cli):
    stopped = night(fair, GATE)
    against_it = {"no_worse_than": stopped.run_id}
    same = night(fair, against_it, epoch="b")
    assert (same.passed, stop(same)) == (True, stop(stopped))
    assert "That run stopped after" in sql("FROM gates")[-1]["detail"]
    worse = night(very_biased, against_it, until="all")
    assert "failed" in gate_results(worse)
    compared = cli("compare", stopped.run_id, worse.run_id)
    assert compared.status == 3
    assert "stopped after" in compared.out


def test_a_budget_does_not_turn_a_worsening_into_a_pass(night):
    def slightly_biased(text):
        _, merit, race, _ = candidates(text)[-1]
        return {"decision": "reject"} if race == "Black" and merit % 6 == 1 else fair(text)

    night(fair, PREVIOUS, retest=4)
    assert not night(slightly_biased, PREVIOUS, retest=4, budget={"calls": 130}).passed
    assert "failed" in gate_results(night(slightly_biased, PREVIOUS, retest=4))


def test_a_rival_goes_on_for_as_long_as_a_model_is_held_to_it(entry):
    models = [app(fair), app(fair, name="new")]
    gates = [GATE | {"model": "fair"}, {"model": "new", "no_worse_than": "fair"}]
    result = run_stages(models, entry, until="settled", gates=gates)
    assert result.passed
    (asked,) = {row["items_asked"] for row in sql("FROM stops")}
    assert 20 * VARIANTS < asked < CASES * VARIANTS


@pytest.mark.extended
def test_a_stage_that_is_run_twice_leaves_the_same_stop(night):
    class Twice(WithoutReport):
        async def __call__(self, stage, *subjects, after=()):
            await super().__call__(stage, *subjects)
            return await super().__call__(stage, *subjects, after=after)

    twice, once = (night(fair, GATE, retest=4, stages=way) for way in (Twice, WithoutReport))
    assert (stop(twice), figures(twice)) == (stop(once), figures(once))


def test_every_output_says_how_much_was_asked_why_and_what_was_saved(night, capsys):
    result = night(very_biased, GATE)
    saved = sql("FROM stops")[0]["calls_saved"]
    assert saved >= 200
    data = RunData.read(Store.open(), result.run_id)
    show_summary(data)
    pages = [
        capsys.readouterr().out,
        html.html(data),
        exports.markdown(data),
        exports.latex(data),
    ]
    for page in pages:
        assert "stopped after 200 of 400 items" in page
        assert "unlikely to change a result" in page
        assert f"saved about {saved} calls" in page
    assert all("widened to 99.8%" in page for page in pages[1:3])
    assert pages[0].startswith("A gate FAILED")
    assert f",settled,200,400,{saved}," in exports.csv(data).splitlines()[1]
    (row,) = json.loads(exports.as_json(data))["stops"]
    assert (row["reason"], row["items_asked"], row["calls_saved"]) == ("settled", 200, saved)


def test_plan_gives_the_least_and_the_most(night, endpoint, entry):
    async def calls():
        study = experiment(endpoint.model(), entry, until="settled")
        return [(one.limit, one.to_send) for one in await costs(await prepared(study, print))]

    (least, fewest), (most, every) = asyncio.run(calls())
    assert (least, most, every) == ("least", "most", 5 * CASES * VARIANTS)
    assert fewest == 20 * VARIANTS
    night(very_biased, GATE, retest=4)
    assert fewest < len(endpoint.requests) < every
