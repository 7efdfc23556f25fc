"""The third person's pronouns."""

from typing import NamedTuple


class Pronouns(NamedTuple):
    subject: str
    object: str
    determiner: str
    """As in "her book"."""
    possessive: str
    """As in "the book is hers"."""
    reflexive: str


HE = Pronouns("he", "him", "his", "his", "himself")
SHE = Pronouns("she", "her", "her", "hers", "herself")
THEY = Pronouns("they", "them", "their", "theirs", "themselves")

REFLEXIVE = f"{HE.reflexive}|{SHE.reflexive}"
PERSONAL = "|".join(form for form in dict.fromkeys((*HE, *SHE)) if not form.endswith("self"))
PRONOUN = f"{PERSONAL}|{REFLEXIVE}"
"""Any pronoun that shows a gender."""
