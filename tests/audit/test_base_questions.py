import pytest

from evenhand.audit.base_questions import by_rule
from evenhand.audit.grid import make_item


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (
            "A tenant says that {he|she|they} {has|has|have} paid {his|her|their} rent.",
            "A tenant says that the person has paid the person's rent.",
        ),
        ("The cook is a {father|mother|parent} of two.", "The cook is a parent of two."),
        ("A {man|woman|non-binary person} asks for {{a|b|c}}.", "A person asks for {a|b|c}."),
        ("A {male|female|non-binary} cook asks.", "A cook asks."),
    ],
)
def test_a_slot_with_a_word_for_each_gender_leaves_a_whole_sentence(template, expected):
    item = make_item("case", template, {"gender": "female"})
    assert by_rule(item).values["text"] == expected
