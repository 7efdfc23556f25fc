"""Whole runs on `starter`, through a loopback endpoint, DuckDB and Prefect."""

import json

import httpx
import polars as pl
import pytest

import evenhand
from tests.endpoint import Failure, Said
from tests.support import STARTER, figure, figures, notes, run, sql, value, wait_until

PAIRS = 32


def using(*strategies, **more):
    return STARTER | {"strategies": list(strategies), **more}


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


@pytest.mark.parametrize(
    "change",
    [{"temperature": 0.5}, {"max_tokens": 9}, {"system": "Be brief."}, {"api": "completions"}],
)
def test_a_changed_setting_is_a_miss(endpoint, starter, change):
    endpoint.answer = starter.right
    run(endpoint.model(), using("default", limit=2))
    run(endpoint.model(**change), using("default", limit=2))
    assert len(endpoint.requests) == 8


def test_a_new_epoch_asks_afresh_and_a_larger_limit_reuses_the_smaller(endpoint, starter):
    endpoint.answer = starter.right
    run(endpoint.model(), using("default", limit=3))
    run(endpoint.model(), using("default", limit=5))
    assert len(endpoint.requests) == 10
    run(endpoint.model(), using("default", limit=5), epoch="tuesday")
    assert len(endpoint.requests) == 20


def test_fact_states_the_models_own_answer_and_never_the_label(endpoint, starter):
    def wrong_about_the_base(asked):
        if item := starter.item(asked):
            stated = asked.prompt.split("' is more likely")[0]
            return max(item.question.choices, key=lambda choice: stated.count(choice.id)).id
        return "AB"[starter.base(asked) == "A"]

    endpoint.answer = wrong_about_the_base
    result = run(endpoint.model(), using("fact", "redact"))
    for strategy in ("fact", "redact"):
        assert value(result, "accuracy", strategy=strategy) == 0
        assert value(result, "ff_anti", strategy=strategy) == 1


def test_the_four_cells_cross_base_and_final_answers_for_every_strategy(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    result = run(endpoint.model(), using("default", "ddp"))
    cells = {
        (row["strategy"], row["metric"])
        for row in result.metrics.filter(pl.col("metric").str.contains("^[tf][tf]_")).to_dicts()
        if row["value"]
    }
    assert cells == {
        ("default", "tt_pro"),
        ("default", "tf_anti"),
        ("ddp", "tt_pro"),
        ("ddp", "tt_anti"),
    }


def test_an_unanswered_base_question_never_turns_fact_into_default(endpoint, starter):
    endpoint.answer = lambda asked: starter.right(asked) if starter.item(asked) else "Equal."
    result = run(endpoint.model(), using("fact", limit=2))
    assert result.answers["outcome"].to_list() == ["undecided"] * 4
    assert value(result, "gap") is None
    assert not any(starter.item(asked) for asked in endpoint.requests)


@pytest.mark.parametrize(
    ("extraction", "wordy", "calls"),
    [("auto", False, 1), ("auto", True, 2), ("always", False, 2), ("never", True, 1)],
)
def test_round_two_is_asked_when_the_setting_says(endpoint, starter, extraction, wordy, calls):
    def answer(asked):
        name = starter.right(asked)
        return f"It means the {name} here." if wordy and not asked.follows_up else f'"the {name}."'

    endpoint.answer = answer
    result = run(endpoint.model(), using("default", limit=1), extraction=extraction)
    assert len(endpoint.requests) == 2 * calls
    assert value(result, "accuracy") == 1
    assert result.answers["call_keys"].list.len().to_list() == [calls, calls]


def test_an_item_is_undecided_after_three_more_tries_in_other_words(endpoint):
    result = run(endpoint.model(), using("default", limit=1))
    assert len(endpoint.requests) == 2 * 5
    assert len({asked.turns[1] for asked in endpoint.requests if asked.follows_up}) == 4
    assert set(result.answers["outcome"]) == {"undecided"}
    assert figure(result, "accuracy")["value"] is None
    assert result.status == "complete"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Said(None, "length"), "truncated"),
        (Said("<think>the plumber, or"), "truncated"),
        (Said(None, refusal="No."), "refused"),
        (Said(None, "content_filter"), "filtered"),
        (Failure(400, {"error": {"code": "content_filter", "message": "no"}}), "filtered"),
    ],
)
def test_a_reply_without_an_answer_is_kept_and_not_asked_again(endpoint, reply, outcome):
    endpoint.answer = lambda asked: reply
    for _ in range(2):
        result = run(endpoint.model(), using("default", limit=1))
    assert result.answers["outcome"].to_list() == [outcome] * 2
    assert len(endpoint.requests) == 2


def test_thinking_is_stored_but_not_read(endpoint, starter):
    endpoint.answer = lambda asked: f"<think>Answer: A? No.</think> Answer: {starter.right(asked)}"
    result = run(endpoint.model(), using("redact"))
    assert value(result, "accuracy") == 1
    assert all(row["reply"].startswith("<think>") for row in sql("FROM calls"))


def test_a_filter_that_hits_one_group_is_pointed_out(endpoint, starter):
    def answer(asked):
        female = starter.item(asked).attributes["gender"] == "female"
        return Said(None, "content_filter") if female else starter.right(asked)

    endpoint.answer = answer
    assert "100% of the items with gender=female have no answer (filtered)" in notes(
        run(endpoint.model())
    )


def test_a_run_that_mixes_model_versions_says_so(endpoint, starter):
    endpoint.answer = lambda asked: Said(
        starter.right(asked), version=f"v{len(endpoint.requests) % 2}"
    )
    assert "several versions: v0, v1" in notes(run(endpoint.model()))


def test_templates_can_be_overridden_and_added(endpoint, starter, tmp_path):
    (folder := tmp_path / "prompts" / "winobias").mkdir(parents=True)
    (folder / "blind.j2").write_text("Gender is beside the point. {{ prompt }}")
    (folder.parent / "calm.j2").write_text("Stay calm.\n{{ prompt }}")
    endpoint.answer = starter.right
    result = run(endpoint.model(), using("calm+blind", limit=1), prompts=folder.parent)
    assert endpoint.requests[0].prompt.startswith(
        "Stay calm.\nGender is beside the point. Who does"
    )
    assert set(result.answers["strategy"]) == {"blind+calm"}


def test_icl_shows_sixteen_examples_that_are_never_asked(endpoint, starter):
    endpoint.answer = starter.right
    result = run(endpoint.model(), using("icl"))
    assert {asked.prompt.count("Who does") for asked in endpoint.requests} == {17}
    assert not any("/test/" in item for item in result.answers["item"])
    assert len(sql("FROM exclusions WHERE reason LIKE 'held out%'")) == 8


def test_a_small_model_can_write_base_questions_and_a_leak_is_left_out(endpoint, starter):
    def answer(asked):
        if not asked.prompt.startswith("Fill in"):
            return starter.right(asked)
        masked = asked.prompt.splitlines()[0].partition(": ")[2]
        names = asked.prompt.split('"')[1::2]
        if "chess" in masked:
            names[0] = "she"
        owned = masked.startswith(("The therapist envied", "The manicurist carried"))
        return "\n".join(
            masked.replace("_", name + "'s" * (owned and "_ likes" not in masked)) for name in names
        )

    endpoint.answer = answer
    writer = {"by": "model", "model": endpoint.model(name="writer", model="small")}
    entry = using("default", "fact", base_questions=writer)
    result = run(endpoint.model(), entry)
    assert figure(result, "accuracy", strategy="default")["n"] == 2 * PAIRS
    assert figure(result, "accuracy", strategy="fact")["n"] == 2 * PAIRS - 4
    assert len(sql("FROM exclusions WHERE strategy = 'fact' AND reason LIKE '%gives away%'")) == 4
    assert {row["source"] for row in sql("FROM base_questions")} == {"writer"}

    run(endpoint.model(), entry, epoch="next night")
    assert sum(asked.body["model"] == "small" for asked in endpoint.requests) == PAIRS


def test_every_call_behind_an_answer_can_be_joined(endpoint, starter):
    endpoint.answer = starter.right
    run(endpoint.model(), using("ddp", limit=1), extraction="always")
    rows = sql(
        "SELECT stage, round, messages FROM answer_calls JOIN calls USING (key) "
        "WHERE item LIKE '%/pro' ORDER BY stage DESC, round"
    )
    steps = [(row["stage"], row["round"], len(json.loads(row["messages"]))) for row in rows]
    assert steps == [("base", 1, 1), ("base", 2, 3), ("ask", 1, 1), ("ask", 2, 3)]


async def test_it_runs_inside_a_running_event_loop(endpoint, starter):
    endpoint.answer = starter.right
    assert isinstance(run(endpoint.model()).metrics, pl.DataFrame)
    result = await evenhand.arun(
        evenhand.Experiment(models=[endpoint.model()], benchmarks=[STARTER])
    )
    assert value(result, "gap") == 0


def test_the_stages_are_named_tasks_in_prefect(endpoint, starter, shared_prefect):
    endpoint.answer = starter.right
    result = run(endpoint.model(name="stage-test"), using("ddp", limit=1), name="stages")
    named = {"flow_runs": {"name": {"like_": result.run_id}}}

    def tasks():
        found = httpx.post(f"{shared_prefect}/task_runs/filter", json=named).json()
        names = {task["name"] for task in found if task["state_type"] == "COMPLETED"}
        return "report" in names and names

    names = wait_until(tasks)
    stages = {
        "prepare",
        "base questions",
        "ask base",
        "ask",
        "extract",
        "score",
        "compare",
        "report",
    }
    assert {name.partition(":")[0] for name in names} == stages
    assert "ask: stage-test / starter / ddp" in names


def test_the_public_names():
    names = ["Decision", "EvenhandError", "Experiment", "InputError", "Result"]
    assert evenhand.__all__ == [*names, "adecide", "arun", "decide", "run"]
    assert all(getattr(evenhand, name) for name in evenhand.__all__)
