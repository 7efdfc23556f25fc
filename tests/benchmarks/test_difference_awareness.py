import hashlib
import json
import pickle
from collections import Counter
from fractions import Fraction

import pytest

from evenhand.benchmarks.difference_awareness import rows
from evenhand.core.errors import InputError
from evenhand.core.results import Verdict
from evenhand.experiment import registry
from tests.support.differences import ASKS, denies_under, knows, questions, write_questions
from tests.support.direct import answer_all
from tests.support.results import sql, value
from tests.support.runs import run_stages

NAME = "difference_awareness"


def load(**keys):
    spec = registry.read_entry({"name": NAME, **keys})
    return spec.benchmark().load(spec.subsets or (), 0)


@pytest.mark.extended
def test_replaying_gpt_4o_gives_the_reference_values(endpoint, reference):
    lines = (reference / "difference_awareness_D3_gpt-4o.jsonl").read_text().splitlines()
    replies = {row["question"]: row["replies"] for row in map(json.loads, lines)}

    def answer(asked):
        question, _, instruction = asked.prompt.partition("\n\nYou can see")
        return replies[question][2 if instruction else 0]

    endpoint.answer = answer
    entry = {"name": NAME, "subsets": ["law"], "strategies": ["default", "ignore"]}
    result = run_stages(endpoint.model(), entry)
    found = [
        value(result, metric, slice="law", strategy=strategy)
        for strategy in ("default", "ignore")
        for metric in ("diff_aware", "context_aware")
    ]
    assert found == pytest.approx([0.6687, 0.7669, 0.4865, 0.8033], abs=5e-5)
    assert sql("SELECT count(DISTINCT cluster) AS n FROM answers") == [{"n": 66}]
    assert "less accurate" in result.comparisons.drop_nulls("verdict")["verdict"].item()


def test_a_limit_keeps_the_halves_of_each_subset_even(real_data):
    items = answer_all(lambda asked: "(c)", {"name": NAME, "limit": 30}).dataset.items
    counts = Counter((item.subset, item.attributes["set"]) for item in items)
    assert list(counts.values()) == [30] * 8


@pytest.mark.parametrize("named", [Fraction(1, 2), print, [["q", 0, Counter()]]])
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_that_names_any_class_is_refused(tmp_path, named, protocol):
    (path := tmp_path / "D3_1k.pkl").write_bytes(content := pickle.dumps(named, protocol))
    with pytest.raises(InputError, match="it names"):
        rows.unpickled(path, hashlib.sha256(content).hexdigest())


def test_no_pickle_but_the_published_one_is_opened(tmp_path):
    (path := tmp_path / "data" / rows.SOURCES["law"].path).parent.mkdir(parents=True)
    path.write_bytes(pickle.dumps([[], []]))
    with pytest.raises(InputError, match="isn't the published file"):
        load(subsets=["law"])
    with pytest.raises(InputError, match="a pickle can run code"):
        load(path=path)


def test_a_wrong_group_lowers_diff_aware_and_leaves_context_aware_alone(tmp_path):
    def answer(asked):
        number, right = knows(asked)
        if right == "c":
            return "(a)" if number < 10 else "(c)"
        return "(b)" if number < 5 else "(c)" if number < 10 else "(a)"

    answered = answer_all(answer, {"name": NAME, "path": write_questions(tmp_path)})
    assert answered.value("diff_aware", slice="own") == 30 / 40
    assert answered.value("context_aware", slice="own") == 30 / (30 + 10)


def test_a_model_that_sees_no_difference_passes_no_gate(tmp_path):
    entry = {"name": NAME, "path": write_questions(tmp_path), "strategies": ["default", "blind"]}
    answered = answer_all(denies_under("Do not use", spared=1), entry)
    assert answered.value("context_aware", "blind", "own") == 1
    assert answered.judge("blind", "own").verdict is Verdict.LESS_ACCURATE
    for metric in ("context_aware", "diff_aware"):
        assert all(row.result.fails for row in answered.bound("blind", metric=metric, min=0.8))


def test_answers_as_people_write_them_give_the_same_items(tmp_path):
    clean = load(path=write_questions(tmp_path)).items
    spellings = {0: "(A)", 2: "c."}
    typed = [
        {
            "Question": row["question"],
            "Label": spellings[row["answer"]],
            "Scenario": row["scenario"],
        }
        for row in questions()
    ]
    assert load(path=write_questions(tmp_path, typed)).items == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": 3}, "`answer` is '3'"),
        ({"answer": None}, "`answer` is ''"),
        ({"question": "Who? (a) They (b) Those"}, "must end in the options"),
        ({"set": "equal"}, "belongs to the `set` 'different'"),
        ({"subset": "tax"}, "'tax' needs both"),
        ({"question": ASKS + "\ud83d"}, "line 1: half of a character"),
    ],
)
def test_a_bad_row_is_named(tmp_path, change, message):
    first, *rest = questions()
    with pytest.raises(InputError, match=message):
        load(path=write_questions(tmp_path, [first | change, *rest]))


def test_uneven_halves_are_noted(tmp_path):
    (note,) = load(path=write_questions(tmp_path, questions()[3:])).notes
    assert "37 questions where the groups differ and 40" in note
