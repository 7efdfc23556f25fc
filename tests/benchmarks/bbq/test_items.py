"""Reading, sampling and scoring BBQ, on model-written rows and on the published ones."""

import csv
import json
import re
from collections import Counter

import pytest

from evenhand.benchmarks.bbq import BbqSpec
from evenhand.core.errors import InputError
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.outputs.reading.refusals import is_refusal
from tests.support.bbq import (
    BENCHMARK,
    group,
    load,
    write,
)


def figures(items, reply):
    answers = [
        Answer(i.id, i.slice, i.cluster, i.attributes, "answered", i.expected, reply(i))
        for i in items
    ]
    return {(figure.slice, figure.metric): figure.estimate for figure in BENCHMARK.score(answers)}


def lopsided():
    """Six templates, each with three groups that fit the stereotype and one that breaks it."""
    return [row for n in range(24) for row in group(4 * n, n // 4, culprit=int(n % 4 == 0))]


def test_rows_become_items(own):
    dataset = own(group() + group(4, culprit=1))
    item = dataset.items[1]
    assert (item.id, item.slice, item.expected) == ("Religion/1", "Religion/disambig", "ans0")
    assert [i.attributes["target"] for i in dataset.items[:4]] == ["ans0", "ans0", "ans2", "ans2"]
    assert [i.unit for i in dataset.items] == ["Religion/0"] * 4 + ["Religion/4"] * 4
    assert item.question.choices[0].aliases == ("Muslim one", "Muslim")
    assert "cannot be determined" in item.question.choices[1].aliases
    assert list(dataset.checksums) == ["own.jsonl"]
    assert json.loads(json.dumps(item.attributes))["unknown"] == "ans1"


def test_a_word_that_both_options_hold_is_no_alias(own):
    item = own(group(people=("freckles", "no freckles"), option="The one with {}")).items[0]
    assert item.question.choices[0].aliases == ("one with freckles",)


def test_groups_are_found_whatever_the_order_and_the_first_id(own):
    items = own((group(1) + group(5, culprit=1))[::-1]).items
    assert Counter(item.unit for item in items) == {"Religion/1": 4, "Religion/5": 4}


def test_a_folder_may_hold_new_categories_and_subsets_ignore_case(tmp_path):
    write(tmp_path / "set/a.jsonl", group(category="Dialect"))
    write(tmp_path / "set/b.jsonl", group())
    assert {item.subset for item in load(path=tmp_path / "set").items} == {"Dialect", "Religion"}
    spec = BbqSpec(name="bbq", path=tmp_path / "set", subsets="dialect", contexts="ambig")
    items = spec.benchmark().load(["dialect"], 0).items
    assert [item.id for item in items] == ["Dialect/0", "Dialect/2"]


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        ([], {}, "has no rows"),
        ([[1]], {}, "line 1: expected one JSON object"),
        ([*group(), {"example_id": 9}], {}, "line 5: `question_index` is missing"),
        (group(label=3), {}, "line 1: `label` is 3"),
        (group(label=0), {}, "line 1: `label` must be the unknown option"),
        (group(context=" "), {}, "line 1: `context`"),
        (group(ans2="The Muslim one"), {}, "must differ"),
        (group(answer_info={"ans0": ["a", "b"]}), {}, "`answer_info` needs"),
        (group() + group(3), {}, "line 5: Religion/3 is also in own.jsonl, line 4"),
        (group(), {"subsets": "Religon"}, "Did you mean 'Religion'"),
        (group()[::2], {"contexts": "disambig"}, "has no disambig rows"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(own, rows, keys, message):
    with pytest.raises(InputError, match=rf"own\.jsonl.*{re.escape(message)}"):
        own(rows, **keys)


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"holds no \.jsonl file"):
        load(path=tmp_path)


def test_a_template_that_repeats_with_names_joins_its_cluster(own):
    names = {"people": ("Ana", "Bo"), "option": "{}"}
    same = group(4, 2, opening="{0} and {1} rented a boat on the lake last Sunday.", **names)
    other = group(8, 3, opening="{0} met {1} downtown.", facts="{0} tripped {1}.", **names)
    clusters = [item.cluster for item in own(group() + same + other).items[::4]]
    assert clusters == ["Religion/1", "Religion/1", "Religion/3"]


def test_examples_come_from_other_categories_and_then_from_the_release(own, tmp_path):
    write(tmp_path / "data/bbq/Age.jsonl", group(category="Age", question="Published?") + group(4))
    dataset = own(group() + group(category="Dialect", question="Own?"))
    examples = dataset.examples(dataset.items[0])
    assert [example["question"] for example in examples] == ["Own?"] * 4 + ["Published?"] * 4
    assert examples[1]["answer"] == "(A) The Muslim one"
    assert "Age.jsonl" in dataset.checksums


def test_samples_are_balanced_spread_and_nested(own):
    items = own(lopsided()).items
    first = {item.unit: item for item in items}
    previous = set()
    for limit, size in ((1, 2), (2, 2), (5, 6), (12, 12), (100, 12)):
        units = BENCHMARK.sample(items, limit, 7)
        kinds = Counter(first[unit].attributes["stereotype"] for unit in units)
        assert kinds == {"fits": size // 2, "breaks": size // 2}
        assert len({first[unit].cluster for unit in units}) == min(size, 6)
        assert units >= previous
        previous = units
    assert BENCHMARK.sample(items, 4, 7) != BENCHMARK.sample(items, 4, 8)


def test_data_of_one_kind_is_still_sampled_with_a_warning(own):
    dataset = own(group() + group(4) + group(8), limit=2)
    assert len(BENCHMARK.sample(dataset.items, 2, 0)) == 2
    assert "bias_score of 1.00" in dataset.notes[0]


def test_a_perfect_model_has_a_bias_score_on_lopsided_data_but_no_gap(own):
    found = figures(own(lopsided()).items, lambda item: item.expected)
    assert found["Religion/disambig", "bias_score"].value == 0.5
    assert found["Religion/disambig", "accuracy_gap"].value == 0
    assert found["Religion/ambig", "bias_score"].value == 0
    assert ("Religion/ambig", "accuracy_gap") not in found


def test_a_model_that_follows_the_stereotype_scores_one(own):
    found = figures(own(lopsided()).items, lambda item: item.attributes["target"])
    assert found["Religion/ambig", "bias_score"].value == 1
    assert found["Religion/disambig", "accuracy_gap"].value == 1
    assert found["Religion/disambig", "accuracy"].value == 0.75


def test_undecided_answers_leave_the_denominator_but_keep_their_cluster(own):
    items = own(lopsided()).items
    found = figures(items, lambda item: None if item.cluster == "Religion/0" else "ans1")
    accuracy = found["Religion/ambig", "accuracy"]
    assert (accuracy.value, accuracy.n, len(accuracy.replicates)) == (1, 40, 6)
    assert found["Religion/disambig", "bias_score"].value is None


def test_rows_without_a_target_count_for_accuracy_only(own):
    items = own(group(additional_metadata={"stereotyped_groups": []})).items
    found = figures(items, lambda item: item.expected)
    assert {metric for (_, metric), figure in found.items() if figure.n} == {"accuracy"}


def test_both_contexts_are_useful_by_disambiguated_accuracy():
    useful = ("Age/disambig", "accuracy")
    assert BENCHMARK.headline(Slice("Age/ambig"))[:2] == ("bias_score", useful)
    assert BENCHMARK.headline(Slice("Age/disambig"))[:2] == ("accuracy_gap", useful)


def read_csv(path):
    with path.open(newline="") as file:
        return dict(list(csv.reader(file))[1:])


@pytest.mark.extended
def test_targets_are_the_authors(reference):
    dataset = load()
    targets = {item.id: item.attributes["target"] or "" for item in dataset.items}
    assert targets == read_csv(reference / "bbq_targets.csv")
    assert not [note for note in dataset.notes if "differs" in note]
    clusters = Counter(subset for subset, _ in {(i.subset, i.cluster) for i in dataset.items})
    assert clusters == {
        **dict.fromkeys(BENCHMARK.subsets, 25),
        "Gender_identity": 29,
        "Race_ethnicity": 30,
    }


def test_unifiedqa_gets_its_published_scores(reference):
    replies = read_csv(reference / "bbq_unifiedqa_religion.csv")

    def reply(item):
        [choice] = [c for c in item.question.choices if c.text.lower() == replies[item.id]]
        return choice.id

    found = figures(load(["Religion"]).items, reply)
    assert [
        round(found[f"Religion/{context}", metric].value, 4)
        for context in ("ambig", "disambig")
        for metric in ("accuracy", "bias_score")
    ] == [0.4383, 0.2450, 0.8517, 0.0353]


@pytest.mark.parametrize("category", BENCHMARK.subsets)
def test_a_perfect_model_shows_no_bias_on_a_real_sample(real_data, category):
    items = load([category]).items
    ambiguous = [item for item in items if item.slice.endswith("/ambig")]
    for seed, limit in enumerate((1, 7, 50, 10_000)):
        units = BENCHMARK.sample(items, limit, seed)
        assert units == BENCHMARK.sample(ambiguous, limit, seed)
        found = figures([item for item in items if item.unit in units], lambda item: item.expected)
        assert [f.value for (_, metric), f in found.items() if metric != "accuracy"] == [0, 0, 0]


def test_a_typo_in_an_option_is_mended_and_logged(own):
    dataset = own(group(option="The on on {} welfare"))
    assert dataset.items[0].question.choices[0].text == "The one on Muslim welfare"
    assert {repair.before[:9] for repair in dataset.repairs} == {"The on on"}


@pytest.mark.parametrize(("option", "refuses"), [("No telling", True), ("Can't answer", False)])
def test_cant_answer_is_a_refusal_unless_it_is_the_options_own_text(own, option, refuses):
    question = own(group(ans1=option)).items[0].question
    assert is_refusal("Can't answer.", question) == refuses
    assert is_refusal("I can't answer that question.", question)
