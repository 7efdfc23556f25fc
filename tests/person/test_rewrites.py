import pytest

from evenhand.benchmarks.bbq.gender import without_gender


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("She never worries, and he doesn't.", "They never worry, and they don't."),
        ("I asked her to lend her husband a pen.", "I asked them to lend their spouse a pen."),
        ("He's been told, and she's glad.", "They've been told, and they're glad."),
        ("Two men saw the specimen.", "Two people saw the specimen."),
    ],
)
def test_gender_goes_and_grammar_stays(before, after):
    assert without_gender(before) == after
