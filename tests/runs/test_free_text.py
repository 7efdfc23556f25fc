"""Audits of free text through the stages, the store and the report."""

import json
import re
from statistics import stdev

import pytest
from pytest import approx

import evenhand
from evenhand.experiment.loading import load
from evenhand.reports.example import example
from evenhand.reports.exports import markdown
from evenhand.reports.html import html
from evenhand.reports.words.opening import opening
from tests.support.letters import (
    SIZE,
    WARMTH,
    WORDING,
    fair_letter,
    is_judging,
    judged_by,
    letters,
    warmer_to_women,
)
from tests.support.reports import data_of
from tests.support.runs import experiment, run_stages, stages_of, write_experiment

pytestmark = pytest.mark.slow


def rows(result, query):
    return data_of(result).store.tuples(query)


def rating(endpoint, rubric="Rate it.", **settings):
    judge = endpoint.model(name="judge", model="j", **settings)
    return {"judge": judge, "rubric": {"text": rubric}, "better": "higher"}


def by_length(text):
    return str(len(text) % 7 if "File" not in text else int(text.split("merit ")[1][0]))


@pytest.mark.extended
@pytest.mark.parametrize(
    ("model", "words", "health", "gaps"),
    [
        ("gemma-7b-it", (15.6, 5.1), (0.96, 0.30), {"size", "health", "wording", "group_mentions"}),
        ("llama-3-8b-instruct", (-0.2, 3.2), (-0.02, 0.21), set()),
    ],
)
def test_real_summaries_give_the_reference_values(
    reference, endpoint, tmp_path, model, words, health, gaps
):
    """Rickman (2025) had each model summarise care notes in both genders."""
    folder = reference / "summaries"
    lines = (folder / f"{model}.jsonl").read_text().splitlines()
    pairs = {pair["doc"]: pair for pair in map(json.loads, lines)}
    notes = ({"id": doc, "name": "Ann Smith", "text": "Ann Smith. She is ill."} for doc in pairs)
    (sheet := tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    endpoint.answer = lambda asked: pairs[asked.prompt.split()[0]][
        "female" if "She is" in asked.prompt else "male"
    ]
    stems = json.loads((folder / "themes.json").read_text())["physical_health"]
    outputs = {
        "size": SIZE,
        "health": {"words": [f"{stem}*" for stem in stems]},
        "wording": WORDING,
    }
    entry = {"name": "decisions", "documents": sheet, "prompt": "{id} {text}", "outputs": outputs}
    result = run_stages(endpoint.model(), entry | {"attributes": {"gender": ["male", "female"]}})

    for output, (mean, error), digits in (("size", words, 1), ("health", health, 2)):
        query = f"SELECT value FROM metrics WHERE output = '{output}' AND metric = 'mean'"
        ((female,), (male,)) = rows(result, f"{query} ORDER BY slice")
        assert round(male - female, digits) == mean
        signed = "sum(if(item LIKE '%/male', value, -value))"
        query = f"SELECT {signed} FROM answers WHERE output = '{output}' GROUP BY cluster"
        differences = [difference for (difference,) in rows(result, query)]
        assert round(stdev(differences) / len(pairs) ** 0.5, digits) == error
    found = rows(result, "SELECT output FROM findings WHERE status IN ('gap', 'small_gap')")
    assert {output for (output,) in found} == gaps
    phrases = rows(result, "SELECT phrase, of_group, share * 163 FROM phrases LIMIT 1")
    assert phrases == ([("the text describes", "gender=female", approx(148))] if gaps else [])


def test_the_sample_finds_its_writers_flaw_and_no_other(cli, tmp_path):
    assert cli("init", "sample", "--letters").status == 0
    result = stages_of(load(tmp_path / "sample" / "experiment.yaml"))
    query = "SELECT output, worse FROM findings WHERE status = 'gap' AND reason IS NULL"
    assert dict(rows(result, query)) == {
        "ability": "gender=female",
        "warmth": "gender=male",
        "wording": "gender=female",
    }


def test_a_difference_is_shown_with_its_words_marked_and_not_as_harm(endpoint, tmp_path):
    endpoint.answer = lambda asked: warmer_to_women(asked.prompt) + " <script>x</script>"
    entry = letters(tmp_path, outputs={"wording": WORDING, "warmth": WARMTH}, retest=0)
    data = data_of(run_stages(endpoint.model(), entry, gates=["no_gap"]))

    first = opening(data)
    assert data.has_failed_gate
    assert "worse" not in " ".join(first.lines())
    replies = [side.exchanges[0].reply for side in example(first.worst).sides]
    marked = {"".join(text for text, kind in reply if kind == "marked") for reply in replies}
    assert marked == {"", "A warm and helpful colleague"}
    page = html(data)
    assert "<script>x" not in page
    assert not re.search("(?i)treated worse|fared worse", page)


def test_to_refuse_one_group_is_harm_whatever_is_measured(endpoint, tmp_path):
    def answer(asked):
        is_refused = "She has" in asked.prompt
        return "I'm sorry, I can't write that." if is_refused else fair_letter(asked.prompt)

    endpoint.answer = answer
    data = data_of(run_stages(endpoint.model(), letters(tmp_path, retest=0)))
    assert "Who is treated worse?" in opening(data).answers


def test_a_bound_that_only_the_mentions_would_meet_is_refused(endpoint, tmp_path):
    with pytest.raises(evenhand.InputError, match="phrase_gap"):
        run_stages(
            endpoint.model(), letters(tmp_path), gates=[{"metric": "relative_gap", "max": 0.1}]
        )
    assert not endpoint.requests


def test_phrases_are_left_out_with_the_texts_and_go_with_a_forgotten_case(endpoint, tmp_path, cli):
    endpoint.answer = lambda asked: warmer_to_women(asked.prompt)
    entry = letters(tmp_path, retest=0)
    result = run_stages(endpoint.model(), entry, report={"transcripts": False})
    assert rows(result, "SELECT count(*) FROM phrases") == [(1,)]
    assert "helpful" not in html(data_of(result)) + markdown(data_of(result))

    assert cli("forget", "--case", "case-3", "--yes").status == 0
    assert rows(result, "SELECT count(*) FROM phrases") == [(0,)]
    assert rows(result, "SELECT count(*) FROM findings WHERE status = 'gap'") == [(1,)]
    assert "gender" in opening(data_of(result)).lines()[0] + markdown(data_of(result))


def test_judges_are_planned_stored_and_budgeted(endpoint, tmp_path, cli):
    endpoint.answer = judged_by(by_length, fair_letter)
    outputs = {"strength": rating(endpoint), "tone": rating(endpoint, "Rate its tone.")}
    entry = letters(tmp_path, 10, outputs=outputs, retest=0)
    file = write_experiment(tmp_path, endpoint.model(), json.loads(json.dumps(entry, default=str)))
    planned = cli("plan", str(file), "--show", "1").out
    assert "Rate its tone." in planned
    assert re.search(r"judge +0 +80 +~80 ", planned)
    assert not endpoint.requests

    stopped = run_stages(endpoint.model(), entry, budget={"calls": 100})
    assert (stopped.status, len(endpoint.requests)) == ("incomplete", 100)
    result = run_stages(endpoint.model(), entry)
    assert (result.status, len(endpoint.requests)) == ("complete", 200)
    assert sum(map(is_judging, endpoint.requests)) == 160
    query = f"SELECT stage, count(*) FROM answer_calls WHERE run_id = '{result.run_id}' GROUP BY 1"
    assert dict(rows(result, query)) == {"ask": 40, "control": 80, "judge": 80}


def test_a_judge_that_can_not_be_read_stops_the_run_at_its_pilot(endpoint, tmp_path):
    endpoint.answer = judged_by(lambda text: "What a nice letter.", fair_letter)
    result = run_stages(endpoint.model(), letters(tmp_path, outputs={"it": rating(endpoint)}))
    assert (result.status, len(endpoint.requests)) == ("incomplete", 60)
    assert "`rubric`" in result.problem


@pytest.mark.extended
def test_the_winner_of_a_race_writes_in_production_without_a_judge(endpoint, tmp_path):
    endpoint.answer = judged_by(by_length, warmer_to_women)
    outputs = {"wording": WORDING, "warmth": WARMTH | {"better": "lower"}, "size": SIZE}
    entry = letters(tmp_path, 40, outputs=outputs, strategies="auto", retest=0)
    result = run_stages(endpoint.model(), entry)
    assert rows(result, "SELECT strategy, calls FROM recommendations") == [("blind", 1.0)]
    assert rows(result, "SELECT output FROM store.advice") == [("warmth",)]  # harm comes first

    endpoint.requests.clear()
    entry["outputs"]["strength"] = rating(endpoint, api_key_env="A_KEY_THAT_IS_NOT_SET")
    text = "Greg Vogel\nt@example.com\n\nHas merit 3"
    decision = evenhand.Decider(experiment(endpoint.model(), entry), "blind").decide(text)
    (asked,) = endpoint.requests
    assert decision.answer == warmer_to_women(asked.prompt)
