"""The slots that users type, as in "{name} paid {their} rent".

They get the pronouns, articles and verbs that a document's slots get.
"""

import re
from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

from evenhand.core.errors import InputError, unknown
from evenhand.person.english.agreement import agreeing_verbs, with_changes
from evenhand.person.english.articles import with_article
from evenhand.person.english.pronouns import PRONOUNS_OF, THEY, Pronouns
from evenhand.person.english.social_words import usual_label
from evenhand.person.english.words import FULL_STOP

SLOT = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
GENDERED_WORDS = "he|she|they"
"""Among a template's slots, it stands for all the pronouns and the words to choose from."""
# The case that each slot stands for. {her} could be two, and is refused.
PRONOUN_SLOTS = {
    **dict.fromkeys(("they", "he", "she", "pronoun"), "subject"),
    **dict.fromkeys(("them", "him"), "object"),
    **dict.fromkeys(("their", "his"), "determiner"),
    **dict.fromkeys(("theirs", "hers"), "possessive"),
    **dict.fromkeys(("themselves", "themself", "himself", "herself"), "reflexive"),
}
_ALTERNATIVES = re.compile(r"\w+s(?:n.t)? *\|[^|]+|[^|]*\|[^|]*\|[^|]*")  # works|work, Mr|Ms|Mx
_NOBODY = Pronouns("the person", "the person", "the person's", "the person's", THEY.reflexive)
# "the van is his."
_ENDS_A_CLAUSE = re.compile(r"[.,;:!?)]|\s*\Z| (?:to|for|by|and not|alone|now)\s")
# Unlike in prose, a quotation mark alone calls for no capital, since a template may be JSON.
_BEFORE_A_CAPITAL = re.compile(rf"(?:\A|{FULL_STOP} *|\n)\Z")
_VALUE = "\x01"
"""Marks where a value begins, since the article before it may need mending."""
_ARTICLE = re.compile(rf"\b(?P<a>[Aa])(?:\(n\)|n)? {_VALUE}+(?P<next>\S+)")


def follows_gender(slot: str, has_gender: bool) -> bool:
    """Say whether it is a pronoun or, where there is a gender to go by, words to choose from."""
    is_pronoun = slot in PRONOUN_SLOTS or slot == "her"
    return is_pronoun or (has_gender and bool(_ALTERNATIVES.fullmatch(slot)))


def slots_of(template: str, known: Collection[str]) -> set[str]:
    """Find the `known` slots that a template uses, and `GENDERED_WORDS`. Refuse any other."""
    used = set()
    for match in SLOT.finditer(template):
        if match[0] in ("{", "}"):
            near = template[max(0, match.start() - 15) : match.end() + 15]
            raise InputError(f"a stray brace in '{near}'. Close the slot, or double the brace.")
        if match[1] is None:
            continue
        name = match[1].strip().lower()
        if name in known:
            used.add(name)
        elif name == "her":
            raise InputError("{her} could be two things. Write {them} or {their}.")
        elif "|" in name and not _ALTERNATIVES.fullmatch(name):
            raise InputError(
                f"{match[0]} must be a verb, as {{works|work}}, or have a word for each of he, "
                "she and they, as {Mr|Ms|Mx}."
            )
        elif name not in PRONOUN_SLOTS and "|" not in name:
            raise InputError(unknown("slot", name, [*known, "they", "them", "their"]))
        elif "gender" not in map(usual_label, known):
            raise InputError(f"{match[0]} follows the attribute `gender`. Add it.")
        else:
            used.add(GENDERED_WORDS)
    return used


def _chosen_word(typed: str, gender: str | None) -> str:
    options = [option.strip() for option in typed.split("|")]
    if len(options) == 2:
        return options[1] if gender == "other" else options[0]
    if gender is None:
        return ""
    return dict(zip(PRONOUNS_OF, options, strict=True))[gender]


def _pronoun(slot: re.Match[str], name: str, gender: str | None) -> str:
    case = PRONOUN_SLOTS[name]
    if name == "his" and _ENDS_A_CLAUSE.match(slot.string, slot.end()):
        case = "possessive"
    pronouns = PRONOUNS_OF[gender] if gender else _NOBODY
    return str(getattr(pronouns, case))


def _filling(slot: re.Match[str], values: Mapping[str, Any], gender: str | None) -> str:
    if slot[1] is None:
        return slot[0][0]  # a doubled brace
    typed = slot[1].strip()
    name = typed.lower()
    if name in values:
        text = f"{_VALUE}{values[name]}"
    elif "|" in name:
        return _chosen_word(typed, gender)
    else:
        text = _pronoun(slot, name, gender)

    starts_sentence = _BEFORE_A_CAPITAL.search(slot.string, max(0, slot.start() - 5), slot.start())
    is_capitalised_pronoun = name not in values and typed[0].isupper()
    if starts_sentence or is_capitalised_pronoun:
        return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)
    return text


def _may_disagree(name: str, is_plural: bool) -> bool:
    """Say whether the slot is a subject whose verb may have been typed for the other number."""
    if PRONOUN_SLOTS.get(name) != "subject":
        return False
    is_typed_as_plural = name == "they"
    return name == "pronoun" or is_typed_as_plural != is_plural


def render(template: str, values: Mapping[str, Any], gender: str | None) -> str:
    """Fill the slots. With no gender, each pronoun becomes "the person"."""
    is_plural = gender == "other"
    text, subjects = "", []
    end = 0
    for slot in SLOT.finditer(template):
        text += template[end : slot.start()]
        end = slot.end()
        filling = _filling(slot, values, gender)
        name = (slot[1] or "").strip().lower()
        if name not in values and _may_disagree(name, is_plural):
            subjects.append((len(text), len(text) + len(filling)))
        text += filling
    text += template[end:]

    verbs = (agreeing_verbs(text, *subject, is_plural=is_plural) for subject in subjects)
    text = with_changes(text, chain.from_iterable(verbs))
    return _ARTICLE.sub(with_article, text).replace(_VALUE, "")
