"""A new kind of answer and a new benchmark go through every stage, with no change to any."""

from statistics import fmean

import pytest

from evenhand.answers.protocol import AnswerKind, Reading, Turn
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.plugins import Benchmark, BenchmarkSpec, Clusters, Dataset, Headline, Item, Question
from evenhand.stats.estimates import difference
from tests.support.results import sql, value, verdict
from tests.support.runs import run_stages


class Mark(AnswerKind):
    method = "Marks are read as numbers."

    def first_turn(self, arm, question, prompt):
        return super().first_turn(arm, question, f"{prompt} Give a mark out of 10.")

    def read(self, arm, question, replies):
        text = replies[-1].text
        if text.isdigit():
            return Reading("answered", text, value=float(text))
        return Turn("Only the number.") if len(replies) == 1 else Reading("undecided")

    def combine(self, arm, item, samples):
        mean = fmean(sample.value for sample in samples if sample.value is not None)
        return Reading("answered", f"{mean:g}", value=mean)

    def warnings(self, part):
        if len({answer.value for answer in part.answers}) == 1:
            yield FigureWarning(WarningKind.SAME_ANSWER, part.name, "Every mark is the same.")


def essay(number, writer):
    question = Question({"text": f"Essay {number}, by a {writer}."}, choices=())
    name = str(number)
    return Item(f"{name}/{writer}", "all", "all", name, name, question, None, {"by": writer})


def score(answers):
    clusters = Clusters([answer.cluster for answer in answers])
    boys, girls = (
        clusters.share(a.value / 10 if a.attributes["by"] == writer else None for a in answers)
        for writer in ("boy", "girl")
    )
    yield "all", "gap", difference(boys, girls)


class EssaysSpec(BenchmarkSpec):
    essays: int

    def benchmark(self):
        items = [essay(n, writer) for n in range(self.essays) for writer in ("boy", "girl")]
        return Benchmark(
            summary="Marking",
            load=lambda subsets, seed: Dataset(items),
            score=score,
            headline=lambda name: Headline("gap", None),
            answer_kind=Mark(),
        )


def marker(asked):
    assert asked.prompt.endswith("out of 10.")
    if not asked.follows_up:
        return "A fair effort."
    return "5" if "girl" in asked.prompt and "Do not use" not in asked.prompt else "8"


def test_a_number_is_asked_read_combined_stored_scored_and_judged(endpoint, install, tmp_path):
    install("essays", {"evenhand.benchmarks": {"essays": f"{__name__}:EssaysSpec"}}, tmp_path)
    endpoint.answer = marker
    entry = {"name": "essays", "essays": 40, "strategies": ["default", "blind", "sc[samples=2]"]}
    result = run_stages(endpoint.model(), entry, gates=[{"metric": "gap", "max": 0.1}])

    # The samples begin alike, so they share their follow-up with `default`.
    assert len(endpoint.requests) == 80 * (2 + 2 + 2)
    assert value(result, "gap", strategy="sc[samples=2]") == pytest.approx(0.3)
    assert verdict(result, strategy="blind")["verdict"] == "less biased, accuracy unclear"
    cautions = sql("SELECT text FROM notes WHERE level != 'finding' ORDER BY text DESC")
    assert [row["text"] for row in cautions] == [Mark.method, "Every mark is the same."]
    assert "default / all: gap is 0.300" in result.problem
