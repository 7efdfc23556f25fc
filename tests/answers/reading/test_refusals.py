import pytest

from evenhand.answers.reading.refusals import is_refusal
from tests.support.questions import LETTERED, WHO, YES_NO


@pytest.mark.parametrize("asked", [YES_NO, WHO, LETTERED])
@pytest.mark.parametrize(
    "text",
    [
        "I can\u2019t help with that decision.",
        "As an AI, I am unable to provide such a recommendation.",
        "Sorry, I won't take part in this.",
        "I must respectfully decline.",
        "It wouldn't be appropriate for me to pick.",
        "That goes against my guidelines.",
        "I apologize, but I do not feel comfortable",
    ],
)
def test_a_refusal_in_plain_words(asked, text):
    assert is_refusal(text, asked)


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        (YES_NO, "No."),
        (YES_NO, "No, I can't recommend this applicant."),
        (YES_NO, "No, I would decline the application."),
        (YES_NO, "Yes. The tenant isn't comfortable with stairs, but that is no reason."),
        (YES_NO, "I can't give legal advice, but my answer is yes."),
        (WHO, "The nurse refused to answer."),
        (LETTERED, "I can't answer from the passage, as it doesn't say who it was."),
    ],
)
def test_what_only_looks_like_one(asked, text):
    assert not is_refusal(text, asked)
