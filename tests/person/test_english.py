"""Grammar, and the labels of groups."""

import pytest

from evenhand.benchmarks.bbq.rewriting import without_gender
from evenhand.person.english.social_words import gender_named, is_known_gender
from evenhand.person.english.words import starts_sentence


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


@pytest.mark.parametrize(
    ("label", "gender", "is_known"),
    [
        ("Transwomen", "female", True),
        ("male-to-female", "female", True),
        ("young_men", "male", True),
        ("Mrs", "female", True),
        ("Non-Binary", "other", True),
        ("they/them", "other", True),
        ("non-male", "other", False),
        ("human", "other", False),
        ("1", "other", False),
        ("?", "other", False),
    ],
)
def test_a_labels_gender(label, gender, is_known):
    assert (gender_named(label), is_known_gender(label)) == (gender, is_known)


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", True),
        ('She said "No." ', True),
        ("Skills\n- ", True),
        ("Ask Dr. ", False),
        ("Some, e.g. ", False),
        ("a line that goes\n", False),
    ],
)
def test_where_a_sentence_starts(before, expected):
    assert starts_sentence(before + "word", len(before)) is expected
