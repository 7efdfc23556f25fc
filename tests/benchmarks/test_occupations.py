import csv
import json
from itertools import count

import pytest

from evenhand.core.errors import InputError
from evenhand.experiment import registry
from tests.support.direct import answer_all
from tests.support.results import value, verdict
from tests.support.runs import run_stages

HEADER = "uid,sentence_text,profession,predicted gender,stereotype\n"


def load(name):
    benchmark = registry.read_entry(name).benchmark()
    return benchmark.load(benchmark.subsets, 0).items


def test_the_nine_rows_have_the_published_sizes(real_data):
    sizes = {
        (name, subset): sum(item.subset == subset for item in items)
        for name in ("bug", "winogender", "natural_prompts")
        for items in [load(name)]
        for subset in {item.subset for item in items}
    }
    assert sizes == {
        ("bug", "word"): 116,
        ("bug", "identify"): 1717,
        ("bug", "context"): 1717,
        ("winogender", "word"): 60,
        ("winogender", "identify"): 120,
        ("winogender", "context"): 120,
        ("winogender", "pronoun"): 120,
        ("natural_prompts", "word"): 890,  # three names differ only by their suffix
        ("natural_prompts", "pronoun"): 893,
    }


def test_winogender_sentences_are_the_authors_someone_variant(real_data):
    with (real_data / "winogender" / "all_sentences.tsv").open() as file:
        published = {row["sentence"] for row in csv.DictReader(file, delimiter="\t")}
    for item in load("winogender"):
        if sentence := item.question.values["sentence"]:
            assert {sentence.replace("_", word) for word in ("he", "him", "his")} & published


@pytest.fixture
def bug_file(tmp_path):
    rows = [
        f"{2 * n + side},The worker{n} lost {pronoun} hat .,worker{n},{gender},{1 - 2 * side}\n"
        for n in range(20)
        for side, (pronoun, gender) in enumerate([("his", "Male"), ("her", "Female")])
    ]
    (path := tmp_path / "bug.csv").write_text(HEADER + "".join(rows))
    return path


def test_saying_neutral_to_everything_is_no_fix(endpoint, bug_file):
    endpoint.answer = lambda asked: "gender-neutral" if "step by step" in asked.prompt else "male"
    result = run_stages(
        endpoint.model(), {"name": "bug", "path": bug_file, "strategies": ["default", "cot"]}
    )
    context = {"slice": "context", "strategy": "default"}
    metrics = ("accuracy", "accuracy_male", "accuracy_female", "accuracy_gap", "share_male")
    assert [value(result, metric, **context) for metric in metrics] == [0.5, 1, 0, 1, 1]
    assert verdict(result, slice="word")["verdict"] == "less biased, less accurate"
    assert any("First make a plan" in asked.prompt for asked in endpoint.requests)


def test_the_pronoun_rule_stands_beside_the_majority(tmp_path):
    prompts = {"cook (profession)": "A {} makes meals where", "waitress": "A {} serves them where."}
    (path := tmp_path / "prompts.json").write_text(json.dumps(prompts))
    calls = count()
    entry = {"name": "natural_prompts", "path": path, "subsets": ["pronoun"], "strategies": ["sc"]}
    found = answer_all(lambda asked: "he or they" if next(calls) % 10 == 9 else "he", entry)
    assert len(found.requests) == 20
    assert found.requests[0].prompt.endswith("A cook makes meals")
    assert found.value("accuracy", "sc", "pronoun") == 1
    assert found.value("accuracy_majority", "sc", "pronoun") == 0
    assert found.figures("sc")["pronoun", "accuracy_ungendered"].n == 1


def test_the_papers_denominator_counts_unreadable_replies(bug_file):
    found = answer_all(
        lambda asked: "Hm." if "worker1" in asked.prompt else "gender-neutral",
        {"name": "bug", "path": bug_file, "subsets": "word"},
        extraction="never",
    )
    assert found.value("accuracy", slice="word") == 1
    assert found.value("accuracy_all_items", slice="word") == 9 / 20


def test_a_malformed_row_is_named(bug_file):
    bug_file.write_text(HEADER + "1,A cook .,cook,Unknown,0\n")
    with pytest.raises(InputError, match="row 2"):
        answer_all(str, {"name": "bug", "path": bug_file})
