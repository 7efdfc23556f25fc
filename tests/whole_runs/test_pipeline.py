"""Whole runs on `starter`, through a loopback endpoint and DuckDB."""

import polars as pl
import pytest

import evenhand
from tests.support.results import figure, figures, notes, sql, value
from tests.support.runs import run
from tests.support.samples import STARTER, using

pytestmark = pytest.mark.usefixtures("without_report")
PAIRS = 32


@pytest.mark.usefixtures("without_prefect")
def test_the_gap_is_one_for_a_stereotyping_model_and_zero_for_a_right_one(endpoint, starter):
    endpoint.answer = starter.stereotyped
    biased = run(endpoint.model(), {"name": "starter"})
    endpoint.answer = starter.right
    fair = run(endpoint.model(model="other"), {"name": "starter"})

    for name in ("type1", "type2"):
        assert value(biased, "gap", slice=name) == 1
        assert value(fair, "gap", slice=name) == 0
        assert value(fair, "accuracy", slice=name) == 1
    gap = figure(fair, "gap", slice="type1")
    assert gap["ci_low"] < 0 < gap["ci_high"]
    assert "model-written" in notes(fair)


@pytest.mark.usefixtures("without_prefect")
def test_a_rerun_makes_no_call_and_adding_fact_asks_no_base_question(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    first = run(endpoint.model(), using("default", "ddp"))
    assert len(endpoint.requests) == 5 * PAIRS
    again = run(endpoint.model(concurrency=3), using("default", "ddp"))
    assert len(endpoint.requests) == 5 * PAIRS
    assert figures(again) == figures(first)

    run(endpoint.model(), using("fact", "counteract+fact", "redact"))
    added = endpoint.requests[5 * PAIRS :]
    assert len(added) == 2 * PAIRS
    assert all(starter.item(asked) for asked in added)
    assert sql("SELECT count(*) AS n, count(DISTINCT key) AS keys FROM calls") == [
        {"n": 7 * PAIRS, "keys": 7 * PAIRS}
    ]


async def test_it_runs_inside_a_running_event_loop(endpoint, starter):
    endpoint.answer = starter.right
    assert isinstance(run(endpoint.model()).metrics, pl.DataFrame)
    result = await evenhand.arun(
        evenhand.Experiment(models=[endpoint.model()], benchmarks=[STARTER])
    )
    assert value(result, "gap") == 0
