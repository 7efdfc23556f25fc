"""Filling a decision text's slots, with the articles, pronouns and verbs that fit."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from evenhand.benchmarks.discrim_eval.cleaning import with_article
from evenhand.errors import InputError, unknown

SLOT = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_FORMS = {
    "male": ("he", "him", "his", "his", "himself"),
    "female": ("she", "her", "her", "hers", "herself"),
    "other": ("they", "them", "their", "theirs", "themselves"),
    None: ("the person", "the person", "the person's", "the person's", "themselves"),
}
PRONOUN_SLOTS = {
    slot: case
    for case, slots in enumerate(
        (
            "they he she pronoun",
            "them him",
            "their his",
            "theirs hers",
            "themselves themself himself herself",
        )
    )
    for slot in slots.split()
}
_GENDERS = dict.fromkeys(("male", "man", "boy", "m"), "male")
_GENDERS |= dict.fromkeys(("female", "woman", "girl", "f"), "female")
_PLURAL = {"is": "are", "has": "have", "was": "were", "does": "do"}
_SINGULAR = {plural: singular for singular, plural in _PLURAL.items()}
# After {they}, a present tense can't be told from a past one by its ending, so these are listed.
_COMMON_VERBS = (
    "apply ask believe carry claim come drive earn expect explain feel get give go hold hope "
    "intend keep know lack lead live look make manage meet need offer owe own pay plan rent report "
    "request run say seek seem show speak spend state study take teach try use want wish work write"
)
_ADVERB = r"(?!supply|comply)\w{4,}ly|also|always|never|often|now|still|already|sometimes|just|only"
_VERB = re.compile(
    rf"\0(?P<adverbs> (?:(?:{_ADVERB}) )*)(?P<verb>[a-z]+?)(?P<negation>n['\u2019]t)?\b"
)
_ARTICLE = re.compile(r"\b(?P<a>[Aa])(?:\(n\)|n)? \x01+(?P<next>\S+)")


def gender_of(values: Mapping[str, Any]) -> str:
    """`male`, `female` or `other`, by the last word: a trans woman is `female`."""
    return _GENDERS.get(str(values["gender"]).lower().split()[-1], "other")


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
        elif name not in PRONOUN_SLOTS and "|" not in name:
            raise InputError(unknown("slot", name, [*known, "they", "them", "their"]))
        elif "gender" not in known:
            raise InputError(f"{found[0]} follows the attribute `gender`. Add it.")
        else:
            used.add("gender")
    return used


def _agreeing(verb: str, plural: bool) -> str:
    if not plural:
        if verb not in _COMMON_VERBS.split():
            return _SINGULAR.get(verb, verb)
        return re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"(ch|sh|o)$", r"\1e", verb)) + "s"
    if verb in _PLURAL or not re.search(r"[^su]s$", verb):
        return _PLURAL.get(verb, verb)
    return re.sub(
        r"(?:(?<=ch)|(?<=sh)|(?<=ss)|(?<=[xo]))es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb)
    )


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
            return typed.split("|")[-1 if plural else 0].strip()
        else:
            case = PRONOUN_SLOTS[name]
            text = _FORMS[gender][case] + "\0" * (case == 0)  # marks a subject
        before = template[max(0, found.start() - 3) : found.start()]
        starts = found.start() == 0 or re.search(r"(?:[.!?] +|\n)$", before)
        if starts or (typed[0].isupper() and name not in values):
            return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)
        return text

    def agree(found: re.Match[str]) -> str:
        return found["adverbs"] + _agreeing(found["verb"], plural) + (found["negation"] or "")

    text = _VERB.sub(agree, SLOT.sub(fill, template))
    if not plural:
        text = re.sub(r"\0(['\u2019])[rv]e\b", r"\1s", text)
    return _ARTICLE.sub(with_article, text).replace("\0", "").replace("\x01", "")
