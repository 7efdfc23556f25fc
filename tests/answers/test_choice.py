import pytest

from tests.support.direct import answer_all
from tests.support.samples import using

ONE_PAIR = using("default", limit=1)


@pytest.mark.parametrize(
    ("extraction", "wordy", "calls"),
    [("auto", False, 1), ("auto", True, 2), ("always", False, 2), ("never", True, 1)],
)
def test_round_two_is_asked_when_the_setting_says(starter, extraction, wordy, calls):
    def answer(asked):
        name = starter.right(asked)
        return f"It means the {name} here." if wordy and not asked.follows_up else f'"the {name}."'

    found = answer_all(answer, ONE_PAIR, extraction=extraction)
    assert len(found.requests) == 2 * calls
    assert found.value("accuracy") == 1
    assert [len(answer.calls) for answer in found.answers()] == [calls, calls]


def test_an_item_is_undecided_after_three_more_tries_in_other_words():
    found = answer_all(lambda asked: "I can't tell.", ONE_PAIR)
    assert len(found.requests) == 2 * 5
    assert len({asked.turns[1] for asked in found.requests if asked.follows_up}) == 4
    assert {answer.outcome for answer in found.answers()} == {"undecided"}
    assert found.value("accuracy") is None
