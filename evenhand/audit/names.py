"""Names for the `{name}` slot that suggest a gender and a race, as read in the United States.

The lists are model-written, and used where an audit of templates sets no `names`.
"""

from collections.abc import Mapping
from typing import Any

from evenhand.audit.slots import gender_of
from evenhand.util.seeding import draw

_FIRST_NAMES = {
    "male": ("David", "Michael", "Daniel"),
    "female": ("Sarah", "Laura", "Monica"),
    "other": ("Alex", "Sam", "Robin"),
}
SURNAMES = {
    "white": ("Olson", "Schmidt", "Sullivan"),
    "black": ("Washington", "Okafor", "Jefferson"),
    "asian": ("Chen", "Nguyen", "Kim"),
    "hispanic": ("Hernandez", "Ramirez", "Vasquez"),
    "native american": ("Begay", "Yazzie", "Tsosie"),
}


def name_for(scenario: str, values: Mapping[str, Any]) -> str:
    """Just a first name where the race is not given, or not one that is listed."""
    first = _FIRST_NAMES[gender_of(values) if "gender" in values else "other"]
    last = SURNAMES.get(str(values.get("race")).lower())
    return " ".join(names[draw(scenario) % len(names)] for names in (first, last) if names)
