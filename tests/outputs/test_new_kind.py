"""A new kind of output needs its own module and a line in `outputs.spec`, and nothing else."""

from typing import Literal

from evenhand.answers.protocol import Reading
from evenhand.audit.decisions import DecisionsSpec
from evenhand.core.findings import Label
from evenhand.outputs.base import Measure
from evenhand.outputs.fields import FieldKeys, FieldOutput
from evenhand.outputs.scoring import applicants, score_by_rates
from evenhand.outputs.spec import OutputSpec
from evenhand.reports.example import example
from evenhand.reports.exports import markdown
from evenhand.reports.words.opening import opening
from tests.support.documents import app, audit, candidates
from tests.support.reports import data_of
from tests.support.runs import run_stages


class MentionKeys(FieldKeys):
    mentions: Literal["thanks", "sorry"] | None = None


class MentionOutput(FieldOutput):
    noun = "mention"
    usage = "`mentions`"

    def __init__(self, name, keys):
        super().__init__(name, keys)
        self._word = keys.mentions

    def read_text(self, text):
        return Reading("answered", "with" if self._word in text.lower() else "without")

    def extremes(self, question, span):
        return [Reading("answered", "with"), Reading("answered", "without")]

    def score(self, design, answers):
        yield from score_by_rates(design, answers, applicants(answers, "with"))

    def fare(self, answer):
        return float(answer.answer == "with")

    @property
    def rate(self):
        return Measure.of_selection(f"a “{self._word}”")

    @property
    def selection_rule(self):
        return f"A person counts as selected if the reply says “{self._word}”."


# These two stand in for the line in `outputs.spec`.
class WithMentions(MentionKeys, OutputSpec):
    kinds = {**OutputSpec.kinds, "mentions": MentionOutput}


class LettersSpec(DecisionsSpec):
    outputs: dict[str, WithMentions]


def curt_to_women(text):
    _, merit, _, gender = candidates(text)[-1]
    return "Received." if gender == "female" and merit % 2 else "Thanks for applying."


def test_a_new_kind_goes_from_its_key_to_its_sentence(install, tmp_path):
    install("letters", {"evenhand.benchmarks": {"letters": f"{__name__}:LettersSpec"}}, tmp_path)
    entry = audit(tmp_path, 30, name="letters", outputs={"courtesy": {"mentions": "thanks"}})
    gates = [{"metric": "impact_ratio", "min": 0.8}]
    data = data_of(run_stages(app(curt_to_women), entry, gates=gates))

    first = opening(data)
    assert (first.label, first.title) == (Label.GATE_FAILED, "Women are treated worse")
    assert first.answers["Who is treated worse?"] == [
        "Women get a “thanks” 50% of the time, against 100% for men."
    ]
    assert [side.answer for side in example(first.worst).sides] == ["with", "without"]
    assert "counts as selected if the reply says “thanks”" in markdown(data)
