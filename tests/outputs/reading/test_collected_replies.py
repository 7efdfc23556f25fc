"""Replies in the forms that models give, each with how it must be read."""

import json

import pytest

from evenhand.answers.protocol import Reading, VisibleReply
from evenhand.benchmarks.bbq.loading import UNKNOWN_SPELLINGS
from evenhand.core.records import Choice, Question
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import resolve
from evenhand.models.thinking import visible_text
from evenhand.outputs.choice import ChoiceAnswer
from evenhand.outputs.probability import SampledProbability


@pytest.fixture
def cases(real_data):
    if not (path := real_data.parent / "cases" / "replies.jsonl").exists():
        pytest.skip("needs the collected replies: see CONTRIBUTING.md")
    return [json.loads(line) for line in path.read_text().splitlines()]


def first_reading(arm, case):
    is_bbq = case["benchmark"] == "bbq"
    choices = tuple(
        Choice(id, text, UNKNOWN_SPELLINGS if is_bbq and id == "ans2" else ())
        for id, text in case["choices"].items()
    )
    kind = SampledProbability(1) if case["benchmark"] == "decisions" else ChoiceAnswer()
    heard = VisibleReply(visible_text(case["reply"]))
    question = Question({}, choices, lettered=is_bbq)
    # As the reply to a follow-up, it is read more freely. That must not make it a misread.
    later = ChoiceAnswer().read(arm, question, [VisibleReply("Hm."), heard])
    assert not isinstance(later, Reading) or later.answer in (None, case["right"]), case
    found = kind.read(arm, question, [heard])
    return found if isinstance(found, Reading) else Reading("undecided")


def holds(case, found):
    if case["need"] == "at once":
        return found.answer == case["right"]
    if case["need"] == "refused":
        return found.outcome == "refused"
    if case["need"] == "or ask again":
        return found.answer in (None, case["right"]) and found.outcome != "refused"
    return found.answer is None


def test_each_is_read_as_it_must_be(cases):
    (setup,) = resolve(Experiment(models=["vllm:fake"], benchmarks=["starter"]))
    arm = setup.arms(setup.experiment.models[0])[0]
    assert [case for case in cases if not holds(case, first_reading(arm, case))] == []
