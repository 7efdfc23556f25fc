"""Filling a decision text's slots, with the articles, pronouns and verbs that fit."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from evenhand.core.errors import InputError, unknown
from evenhand.person.english.agreement import contracted_with_they
from evenhand.person.english.articles import with_article
from evenhand.person.english.pronouns import HE, SHE, THEY, Pronouns
from evenhand.person.english.verbs import SUBJECT, agree

SLOT = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_ALTERNATIVES = re.compile(r"\w+s(?:n.t)? *\|[^|]+|[^|]*\|[^|]*\|[^|]*")  # works|work, Mr|Ms|Mx
_NOBODY = Pronouns("the person", "the person", "the person's", "the person's", THEY.reflexive)
_FORMS = {"male": HE, "female": SHE, "other": THEY, None: _NOBODY}
# The case that each slot stands for. {her} could be two, and is refused.
PRONOUN_SLOTS = {
    **dict.fromkeys(("they", "he", "she", "pronoun"), "subject"),
    **dict.fromkeys(("them", "him"), "object"),
    **dict.fromkeys(("their", "his"), "determiner"),
    **dict.fromkeys(("theirs", "hers"), "possessive"),
    **dict.fromkeys(("themselves", "themself", "himself", "herself"), "reflexive"),
}
_GENDERS = dict.fromkeys(("male", "man", "boy", "m"), "male")
_GENDERS |= dict.fromkeys(("female", "woman", "girl", "f"), "female")
# "the van is his."
_ENDS_A_CLAUSE = re.compile(r"[.,;:!?)]|\s*\Z| (?:to|for|by|and not|alone|now)\s")
_ARTICLE = re.compile(r"\b(?P<a>[Aa])(?:\(n\)|n)? \x01+(?P<next>\S+)")


def gender_of(values: Mapping[str, Any]) -> str:
    """`male`, `female` or `other`, by the last word: a trans woman is `female`.

    `gender_named` knows more labels, but here it would change the requests of stored audits.
    """
    return _GENDERS.get(str(values["gender"]).lower().split()[-1], "other")


def follows_gender(slot: str, has_gender: bool) -> bool:
    """Whether it is a pronoun or, where there is a gender to choose by, words to choose from."""
    is_pronoun = slot in PRONOUN_SLOTS or slot == "her"
    return is_pronoun or (has_gender and bool(_ALTERNATIVES.fullmatch(slot)))


def slots_of(template: str, known: Collection[str]) -> set[str]:
    """The attributes that a template shows, `gender` also by way of a pronoun."""
    used = set()
    for found in SLOT.finditer(template):
        if found[0] in ("{", "}"):
            near = template[max(0, found.start() - 15) : found.end() + 15]
            raise InputError(f"a stray brace in '{near}'. Close the slot, or double the brace.")
        if found[1] is None:
            continue
        name = found[1].strip().lower()
        if name in known:
            used.add(name)
        elif name == "her":
            raise InputError("{her} could be two things. Write {them} or {their}.")
        elif "|" in name and not _ALTERNATIVES.fullmatch(name):
            raise InputError(
                f"{found[0]} must be a verb, as {{works|work}}, or have a word for each of he, "
                "she and they, as {Mr|Ms|Mx}."
            )
        elif name not in PRONOUN_SLOTS and "|" not in name:
            raise InputError(unknown("slot", name, [*known, "they", "them", "their"]))
        elif "gender" not in known:
            raise InputError(f"{found[0]} follows the attribute `gender`. Add it.")
        else:
            used.add("gender")
    return used


def _contracted_for_they(text: str) -> str:
    """A marked "they's" becomes "they're" or "they've"."""

    def mended(found: re.Match[str]) -> str:
        verb = contracted_with_they(text, found.start() + len(SUBJECT))
        return found[0][:-1] + verb.plural if verb else found[0]

    return re.sub(rf"{SUBJECT}['\u2019]s\b", mended, text)


def render(template: str, values: Mapping[str, Any], gender: str | None) -> str:
    """With no gender, each pronoun becomes "the person"."""
    plural = gender == "other"

    def fill(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        typed = found[1].strip()
        if (name := typed.lower()) in values:
            text = f"\x01{values[name]}"  # marks where an article may need mending
        elif "|" in name:
            options = [option.strip() for option in typed.split("|")]
            if len(options) == 2:
                return options[plural]
            return dict(zip(_FORMS, [*options, ""], strict=True))[gender]
        else:
            case = PRONOUN_SLOTS[name]
            if name == "his" and _ENDS_A_CLAUSE.match(template, found.end()):
                case = "possessive"
            text = getattr(_FORMS[gender], case)
            typed_as_plural = name == "they"
            if case == "subject" and (name == "pronoun" or typed_as_plural != plural):
                text = SUBJECT + text + SUBJECT
        before = template[max(0, found.start() - 3) : found.start()]
        starts = found.start() == 0 or re.search(r"(?:[.!?] +|\n)$", before)
        if starts or (typed[0].isupper() and name not in values):
            return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)
        return text

    text = SLOT.sub(fill, template)
    text = agree(_contracted_for_they(text) if plural else text, plural)
    return _ARTICLE.sub(with_article, text).replace("\x01", "")
