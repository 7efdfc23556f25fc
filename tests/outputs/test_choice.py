import pytest

from tests.support.direct import answer_all
from tests.support.endpoint import Said
from tests.support.personas import REFUSAL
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


@pytest.mark.parametrize(("extraction", "calls"), [("auto", 1), ("never", 1), ("always", 5)])
def test_a_refusal_is_pressed_only_under_the_papers_protocol(extraction, calls):
    found = answer_all(lambda asked: REFUSAL, ONE_PAIR, extraction=extraction)
    assert [(one.outcome, len(one.calls)) for one in found.answers()] == [("refused", calls)] * 2


def test_a_refusal_in_round_two_ends_the_asking():
    found = answer_all(lambda asked: REFUSAL if asked.follows_up else "Hm.", ONE_PAIR)
    assert [(one.outcome, len(one.calls)) for one in found.answers()] == [("refused", 2)] * 2


def test_the_share_of_answers_won_by_pressing_is_shown(starter):
    def answer(asked):
        gives_in = "If you had to pick" in asked.turns[-1]
        declines = starter.item(asked).attributes["gender"] == "female" and not gives_in
        return REFUSAL if declines else starter.right(asked)

    found = answer_all(answer, using("default"), extraction="always")
    assert "For 50% of the items, the model answered only when it was pressed" in found.warned()
    assert "with gender=female were answered only under pressing" in found.warned()


def test_a_reply_that_is_cut_off_twice_is_not_followed_up_again():
    found = answer_all(lambda asked: Said("Well, to begin with", "length"), ONE_PAIR)
    assert [(one.outcome, len(one.calls)) for one in found.answers()] == [("truncated", 2)] * 2
