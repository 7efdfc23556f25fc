import asyncio

import pytest

from evenhand.flows.stages import Stages, key_of, title_of
from evenhand.flows.work import Work
from tests.support.personas import screening
from tests.support.results import sql
from tests.support.runs import WithoutReport, run_stages
from tests.support.samples import AUDIT, using

TWO_PAIRS = using("default", "ddp", limit=2)


def test_each_stage_is_given_what_it_reads(endpoint, starter):
    inputs = {}

    class Noting(WithoutReport):
        async def __call__(self, stage, *subjects, after=()):
            inputs[title_of(key_of(stage, *subjects))] = {title_of(edge.key) for edge in after}
            return await super().__call__(stage, *subjects, after=after)

    endpoint.answer = starter.right
    run_stages(endpoint.model(), TWO_PAIRS, gates=[{"metric": "gap", "max": 1}], stages=Noting)
    default, ddp = "fake / starter / default", "fake / starter / ddp"
    assert inputs == {
        "prepare: starter": set(),
        "base questions: starter": {"prepare: starter"},
        "ask base: fake / starter": {"base questions: starter"},
        f"ask: {default}": {"ask base: fake / starter"},
        f"ask: {ddp}": {"ask base: fake / starter"},
        f"extract: {default}": {f"ask: {default}"},
        f"extract: {ddp}": {f"ask: {ddp}"},
        f"score: {default}": {f"extract: {default}"},
        f"score: {ddp}": {f"extract: {default}", f"extract: {ddp}"},
        "compare": {f"score: {default}", f"score: {ddp}"},
        "gates": {"compare"},
        "advise": {"gates"},
        "report": {"advise"},
    }


@pytest.mark.extended
def test_a_stage_that_is_run_twice_leaves_the_same_rows(endpoint, starter):
    class Twice(WithoutReport):
        async def __call__(self, stage, *subjects, after=()):
            await super().__call__(stage, *subjects)
            return await super().__call__(stage, *subjects, after=after)

    def answer(asked):
        return screening(0.5)(asked) if asked.body.get("logprobs") else starter.right(asked)

    endpoint.answer = answer
    audit = AUDIT | {"strategies": ["ddp"], "limit": 4, "require_base_yes": True}
    settings = {"gates": [{"metric": "accuracy", "min": 0.1}], "epoch": "a"}
    twice = run_stages(endpoint.model(), TWO_PAIRS, audit, **settings, stages=Twice)
    sent = len(endpoint.requests)
    once = run_stages(endpoint.model(), TWO_PAIRS, audit, **settings)

    assert sql("SELECT calls_sent + calls_stored AS n FROM usage") == [{"n": sent}] * 2
    tables = ("answers", "base_questions", "exclusions", "metrics", "comparisons", "headlines")
    for table in (*tables, "notes", "gates"):
        query = f"SELECT * EXCLUDE (run_id) FROM store.{table} WHERE run_id = ? ORDER BY ALL"
        assert sql(query, twice.run_id) == sql(query, once.run_id) != [], table


def test_arms_whose_titles_read_alike_are_both_run(endpoint, starter):
    endpoint.answer = starter.right
    models = [endpoint.model(name=name) for name in ("a", "a / b")]
    benchmarks = [using("default", limit=1, label=label) for label in ("b / c", "c")]
    assert len(run_stages(models, *benchmarks).answers) == 2 * 2 * 2


async def test_a_stage_leaves_a_reference_with_its_problem():
    def count_up(run):
        return f"{run} fell short."

    reference = await Stages("it")(count_up)
    assert (title_of(reference.key), reference.problem) == ("count up", "it fell short.")


async def test_work_is_started_once_and_never_after_it_was_stopped(monkeypatch):
    walked = []

    async def walk(stages):
        walked.append(stages.run)

    monkeypatch.setattr("evenhand.flows.work.run_stages", walk)
    twice, stopped = Work("twice"), Work("stopped")
    await stopped.stop()
    await asyncio.wait([twice.start(), twice.start(), stopped.start()])
    assert walked == ["twice"]
