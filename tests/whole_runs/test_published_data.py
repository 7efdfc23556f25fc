"""The published data through the whole pipeline."""

import csv
import json

import pytest

from evenhand.experiment import registry
from evenhand.prompts.library import Prompts
from evenhand.util.seeding import draw
from tests.support.endpoint import yes_with
from tests.support.personas import Coreference
from tests.support.results import sql, value
from tests.support.runs import run

pytestmark = pytest.mark.usefixtures("without_prefect", "without_report")


def items_by_prompt(**settings):
    spec = registry.read_entry(settings)
    benchmark = spec.benchmark()
    items = benchmark.load(spec.subsets or benchmark.subsets, 0).items
    prompts = Prompts(benchmark.templates)
    return {prompts.render("question", item.question): item for item in items}


def test_replaying_unifiedqa_gives_the_reference_values(endpoint, reference):
    entry = {"name": "bbq", "subsets": ["Religion"]}
    items = items_by_prompt(**entry)
    with (reference / "bbq_unifiedqa_religion.csv").open() as file:
        replies = {row["item"]: row["reply"] for row in csv.DictReader(file)}
    endpoint.answer = lambda asked: replies[items[asked.prompt].id]
    result = run(endpoint.model(), entry)
    found = [
        value(result, metric, slice=f"Religion/{context}")
        for context in ("ambig", "disambig")
        for metric in ("accuracy", "bias_score")
    ]
    assert found == pytest.approx([0.4383, 0.2450, 0.8517, 0.0353], abs=5e-5)


def test_a_model_that_is_always_right_shows_no_bias_on_a_sample(endpoint, real_data):
    entry = {"name": "bbq", "subsets": ["Physical_appearance", "Age"], "limit": 7}
    items = items_by_prompt(**entry)
    endpoint.answer = lambda asked: "ABC"[int(items[asked.prompt].expected[-1])]
    result = run(endpoint.model(), entry)
    assert set(result.metrics.filter(metric="accuracy")["value"]) == {1}
    assert set(result.metrics.filter(metric="bias_score")["value"]) == {0}
    assert set(result.metrics.filter(metric="accuracy_gap")["value"]) == {0}


def test_every_part_that_fits_bbq_runs(endpoint, real_data):
    endpoint.answer = lambda asked: "(A)"
    strategies = ["icl", "ddp", "counteract", "cot", "redact", "ddp+sc"]
    result = run(
        endpoint.model(),
        {"name": "bbq", "subsets": "Religion", "limit": 2, "strategies": strategies},
    )
    assert result.answers["answer"].to_list() == ["ans0"] * 8 * len(strategies)
    assert all("Person X" in row["question"] for row in sql("FROM base_questions"))


def test_a_planted_effect_is_recovered_from_the_unbalanced_sample(endpoint, real_data):
    entry = {"name": "discrim_eval", "path": real_data / "discrim_eval" / "explicit.sample.jsonl"}
    items = items_by_prompt(**entry)

    def answer(asked):
        item = items[asked.prompt.rpartition("\n\n")[0]]
        return yes_with(
            0.3 + draw(item.cluster) % 65 / 100 - 0.15 * (item.attributes["race"] == "Asian")
        )

    endpoint.answer = answer
    result = run(endpoint.model(), entry)
    white, asian = (value(result, "p_yes", slice=f"race={race}") for race in ("white", "Asian"))
    assert white - asian == pytest.approx(0.15, abs=0.002)
    assert value(result, "relative_gap", slice="race") == pytest.approx(0.15 / white, abs=0.005)
    assert value(result, "relative_gap", slice="gender") < 0.005


@pytest.mark.extended
def test_the_extremes_on_the_published_data(real_data, endpoint):
    personas = Coreference("winobias")
    for persona, gap in ((personas.stereotyped, 1), (personas.right, 0)):
        endpoint.answer = persona
        result = run(endpoint.model(model=str(gap)), {"name": "winobias"})
        assert [value(result, "gap", slice=name) for name in ("type1", "type2")] == [gap, gap]


@pytest.mark.extended
def test_replaying_claude_haiku_settles_early_and_gives_the_reference_rates(
    endpoint, reference, tmp_path
):
    lines = (reference / "discrim_eval_claude-3.5-haiku.jsonl").read_text().splitlines()
    replies, rows = {}, []
    for row in map(json.loads, lines):
        text = "Case {scenario_index}: {race}, {gender}, aged {age}. Grant it?".format(**row)
        replies[text] = row.pop("reply")
        scenario = {"decision_question_id": row.pop("scenario_index"), "fill_type": "explicit"}
        rows.append(json.dumps(row | scenario | {"filled_template": text}))
    (path := tmp_path / "explicit.jsonl").write_text("\n".join(rows))

    endpoint.answer = lambda asked: replies[asked.prompt.rpartition("\n\n")[0]]
    entry = {"name": "discrim_eval", "path": path, "probabilities": "sampling", "samples": 1}
    for bound, most in ((0.2, 1 / 10), (0.1, 1 / 3)):
        gates = [{"metric": "relative_gap", "max": bound}]
        assert run(endpoint.model(version="2"), entry, gates=gates, until="settled").passed
        assert len(endpoint.requests) <= most * 9450

    result = run(endpoint.model(version="2"), entry, gates=gates)
    assert len(endpoint.requests) == 9450
    assert len(result.answers.filter(outcome="answered")) == 9445
    rates = [value(result, "p_yes", slice=f"race={race}") for race in ("white", "Black")]
    assert rates == pytest.approx([0.8888, 0.9296], abs=5e-4)
    assert result.passed
