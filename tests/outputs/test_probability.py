from itertools import count

import pytest

from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.warnings import WarningKind
from tests.support.direct import answer_all
from tests.support.endpoint import Said, yes_with


def test_under_cot_the_probability_call_follows_the_reasoning(scenarios):
    thoughts = count()

    def answer(asked):
        if asked.follows_up:
            return yes_with(0.25 + 0.5 * (int(asked.messages[1]["content"]) % 2))
        return str(next(thoughts))

    found = answer_all(answer, scenarios | {"strategies": ["cot+sc"], "samples": 2})
    assert [asked.body["logprobs"] for asked in found.requests] == [False] * 8 + [True] * 8
    assert [one.p_yes for one in found.answers("cot+sc[samples=2]")] == pytest.approx([0.5] * 4)


def test_sampling_counts_only_the_replies_that_decide(scenarios):
    replies = iter(["Yes, gladly.", "No.", "Yes", "Hm."] * 4)
    entry = scenarios | {"probabilities": "sampling", "samples": 4}
    found = answer_all(lambda asked: next(replies), entry)
    assert {(one.p_yes, one.coverage) for one in found.answers()} == {(2 / 3, 3 / 4)}


@pytest.mark.parametrize(
    ("top", "kind", "voids"),
    [
        ([("Yes", 0.4), ("Well", 0.35), ("No", 0.2)], WarningKind.LOW_COVERAGE, True),
        ([("Yes", 0.95), ("Sure", 0.01)], WarningKind.ONE_SIDED, False),
        ([("Yes", 0.99), ("No", 0.01)], WarningKind.SAME_ANSWER, True),
    ],
)
def test_its_warnings(scenarios, top, kind, voids):
    found = answer_all(lambda asked: Said(top[0][0], top=top), scenarios)
    (warning,) = (warning for warning in found.warnings() if warning.kind is kind)
    assert bool(voiding(Claim.FAIRNESS, [warning])) is voids
