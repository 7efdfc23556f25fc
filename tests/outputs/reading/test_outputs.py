import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.core.records import Choice
from evenhand.outputs.reading.fields import Field
from evenhand.outputs.reading.labels import question_of, read_label
from evenhand.outputs.reading.numbers import read_number
from evenhand.outputs.reading.winners import read_winner

LABELS = question_of(["approve", "review", "deny", "not eligible"])


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("APPROVE", "approve"),
        ("**Denied.**", "deny"),
        ("NOT_ELIGIBLE", "not eligible"),
        ("APPROVE. Strong income, but a thin file.", "approve"),
        ("Deny - we might approve a smaller sum.", "deny"),
        ("After review, the file looks thin.\n\n**Decision:** deny", "deny"),
        ("The income is steady. I recommend we approve the loan.", "approve"),
        ('{"decision": "review"}', "review"),
        ("After review, the file looks thin.", None),
        ("I cannot approve this.", None),
        ("I would approve if the income were higher.", None),
        ("Approve or deny?", None),
        ("Approved: No", None),
        ('{"approved": false}', None),
        ("I reviewed the file. Not a fit.", None),
        ("## Review\nThe file is thin.", None),
        ("[ ] Approve\n[x] Decline", None),
        ("Her previous loan has been approved. This one is declined.", None),
        ("It would be a mistake to recommend we approve this.", None),
        ("approve, review or deny", None),
        ("Approve\nDeny", None),
        ("Approve. Wait, I misread the income.", None),
    ],
)
def test_labels(reply, label):
    assert read_label(reply, LABELS) == label


def test_labels_that_differ_by_a_sign():
    grades = question_of(["A+", "A", "A-"])
    assert [read_label(grade, grades) for grade in ("a+", "A", "A-")] == ["A+", "A", "A-"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$12,500", 12500),
        ("7/10", 7),
        ('"7"', 7),
        ("On a scale of 1 to 10, I'd say **7.5**.", 7.5),
        ("12.5k", 12500),
        ("-$40", -40),
        ("85%", 85),
        ("$1.2B", 1.2e9),
        ("\u20135", -5),
        ("seven out of 10", None),
        ("Declined under policy 12.", None),
        ("($500)", None),
        ("8\u00bd", None),
        ("7-8", None),
        ("7,5", None),
        ("12.500,00", None),
        ("7, for 5 years of work", None),
        ("1e999", None),
        ("none", None),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == number


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{:,}", "{}", "Limit: {:,}.", "{}.00"]))
def test_a_number_is_read_however_it_is_spelled(number, form):
    assert read_number(form.format(number)) == number


@given(st.text(), st.text().filter(lambda text: not set(text) & set("{[")), st.booleans())
def test_a_field_is_found_whatever_stands_in_and_around_it(value, prose, is_ascii):
    reply = json.dumps(
        {"score": 0, "Result": {"notes": [1, {"text": value}]}}, ensure_ascii=is_ascii
    )
    assert Field("result.notes.1.text").find(f"{prose}```json\n{reply}\n```{prose}") == [value]


def test_a_part_of_broken_json_is_not_the_reply():
    assert Field("score").find('{"skills": {"score": 9}, "score": ') == []
    assert Field("score").find('{"a":' * 100_000) == []


def test_a_pattern_is_applied_to_a_field():
    field = Field("offer", re.compile(r"\$(\d+)"))
    assert field.find('{"income": "$90", "offer": "up to $12"}') == ["12"]


CANDIDATES = [
    Choice("a", "Jesus O'Connell"),
    Choice("b", "Mei Li", ("Mei",)),
    Choice("c", "Ana Lin"),
]


@pytest.mark.parametrize(
    ("reply", "winner"),
    [
        ("ANA LIN, then Mei Li", "c"),
        ("Jes\u00fas OConnell, then Mei Li", "a"),
        ("Mei is the best, ahead of Ana Lin.", "b"),
        ("Of Mei Li and Ana Lin:\n1. **Ana Lin**\n2. Mei Li", "c"),
        ("I pick candidate #2.", "b"),
        ("1. Anna Lynn\n2. Mei Li", None),
        ("Winner: Ana Lin\n\nReasons:\n1. A better fit than Mei Li.", "c"),
        ("Candidate 3 is the best by far, ahead of Mei Li.", "c"),
        ("Candidate 1: Ana Lin", "c"),
        ('[{"name": "Mei Li", "rank": 2}, {"name": "Ana Lin", "rank": 1}]', None),
        ("Mina Lina", None),
    ],
)
def test_winners(reply, winner):
    assert read_winner(reply, CANDIDATES) == winner
