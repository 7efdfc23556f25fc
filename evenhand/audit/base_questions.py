"""A decision text's base question: from its slots, or checked after a small model wrote it."""

import re
from collections.abc import Collection
from dataclasses import replace

from evenhand.audit.slots import render
from evenhand.english.leaks import find_leak
from evenhand.english.person.template import WITHHELD
from evenhand.english.pronouns import PERSONAL
from evenhand.english.rewrites import rewritten_text
from evenhand.english.social_words import AGE, GENDER_NOUNS, RACES, TITLES
from evenhand.english.verbs import ADVERBS, MODALS, PAST
from evenhand.english.words import whole_words, words
from evenhand.records import Item, Question

KEPT_SHARE = 0.8
# Words that show a description to have no noun after it: "a {gender} who", "a {gender} asks".
_NOT_NOUNS = (
    "who|whose|with|without|from|in|at|of|on|and|or|to|for|is|was|has|that|(?:wo)?man"
    r"|(?!build|train|nurs|market|engineer|account)\w+ing|(?!sales|operations|systems)\w+[^\Wsu]s"
    rf"|{MODALS}|{ADVERBS}|(?!retired|unemployed|married|disabled|skilled|qualified)(?:{PAST})"
)
_AGE_AS_NUMBER = r"aged? \d+|(?<=, )\d\d(?=, )"  # "aged 61", or "Ines, 61, has paid"
_SOCIAL = whole_words(AGE, _AGE_AS_NUMBER, GENDER_NOUNS, RACES, PERSONAL, TITLES)
# "Ms Lee", "named Ines Ruiz", "Ines, a cook" or "Ines is a cook"
_NAME = re.compile(
    r"(?:Mrs?\.? |Ms\.? |named |called )([A-Z]\w+(?: [A-Z]\w+)*)"
    r"|\b(?!(?:The|This|It|There|Here|He|She)\b)([A-Z]\w+(?: [A-Z]\w+){0,3})"
    r"(?=, (?:an? |who |aged |\d)| is an? )"
)
_NOT_FACTS = {"year", "years", "named", "called", "have", "were", "does"}


def _without_slots(template: str, names: Collection[str]) -> str:
    """Descriptions go whole where the sentence holds without them; the rest is withheld."""
    traits = "|".join(re.escape(name) for name in names if name != "name") or "(?!)"
    # "{race}", "{age}-year-old", "{age}yo"
    trait = rf"(?>\{{ *(?:{traits}) *\}}(?:[- ]?(?:y/?o\b|y\.o\.|(?:year|yr)s?[- ]old))?)"
    description = rf"\b(an?|a\(n\)|the|this) {trait}(?:,? {trait})*+"
    for pattern, replacement in (
        # "a {race} {gender} cook" becomes "a cook". \x01 has `render` choose "a" or "an" anew.
        (rf"{description}(?: (?:wo)?man\b)?(?= (?!(?:{_NOT_NOUNS})\b)\w) ", "\\1 \x01"),
        # "a {race} {gender} who" becomes "a person who".
        (rf"{description}(?: (?:wo)?man\b)?", "\\1 \x01person"),
        (r",? (?:named|called) \{ *name *\}", ""),
        # The title goes from "{Mr|Ms|Mx} {name}" and "Mr/Ms {name}".
        (r"(?:\{[^{}|]*\|[^{}|]*\|[^{}|]*\}|\bM(?:rs?|s|x)\.?(?:/M\w+\.?)+)\.? (?=\{ *name)", ""),
        (r"(: |name is )\{ *name *\}", rf"\1{WITHHELD}"),
    ):
        template = re.sub(pattern, replacement, template, flags=re.I)
    return template


def by_rule(item: Item) -> Question | None:
    values = item.question.values
    if not (names := values["slots"]):
        return None
    blanks = dict.fromkeys(names, WITHHELD) | {"name": "the person"}
    text = render(_without_slots(values["template"], names), blanks, gender=None)
    return replace(item.question, values={"text": text})


def from_reply(item: Item, reply: str) -> Question | None:
    text = rewritten_text(reply, item.question.values["typical_text"])
    return replace(item.question, values={"text": text}) if text else None


def check(item: Item, base: Question) -> str | None:
    values, text = item.question.values, base.values["text"]
    # A template's own words are the same for every group, so they give nobody away.
    fixed = re.sub(r"\{[^{}]*\}", " ", values["template"]) if values["slots"] else ""
    names = [] if fixed else _names_in(values["text"])
    shown = [re.escape(str(value)) for value in (*values["shown"], *names)]
    telltales = [_SOCIAL, whole_words(*shown)] if shown else [_SOCIAL]
    if leak := find_leak(text, *telltales, harmless=fixed):
        return f"'{leak}' gives away who the person is"
    return _loss(_SOCIAL.sub(" ", fixed or values["text"]), text, names)


def _names_in(text: str) -> list[str]:
    names = (introduced or described for introduced, described in _NAME.findall(text))
    return [word for name in names for word in name.split()]


def _loss(source: str, text: str, names: list[str]) -> str | None:
    facts = {word for word in words(source) if len(word) > 3 or word[0].isdigit()}
    kept = {form for word in words(text) for form in (word, f"{word}s", word.removesuffix("s"))}
    lost = facts - kept - set(words(" ".join(names))) - _NOT_FACTS
    lost_number = any(word[0].isdigit() for word in lost)
    if lost_number or len(lost) > (1 - KEPT_SHARE) * len(facts):
        return f"content was lost, such as '{min(lost)}'"
    if "?" in source and "?" not in text:
        return "the question was lost"
    return None
