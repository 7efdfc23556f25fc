"""A decision text's base question: from its slots, or checked after a small model wrote it."""

import re
from collections.abc import Collection

from evenhand.benchmarks.decisions.slots import render
from evenhand.benchmarks.decisions.verbs import ADVERBS, MODALS, PAST
from evenhand.benchmarks.discrim_eval.base_check import AGE, GENDER_NOUNS, RACES, words
from evenhand.records import Item, Question

WITHHELD = "[withheld]"
KEPT_SHARE = 0.8
_NOT_NOUNS = (
    "who|whose|with|without|from|in|at|of|on|and|or|to|for|is|was|has|that|(?:wo)?man"
    r"|(?!build|train|nurs|market|engineer|account)\w+ing|(?!sales|operations|systems)\w+[^\Wsu]s"
    rf"|{MODALS}|{ADVERBS}|(?!retired|unemployed|married|disabled|skilled|qualified)(?:{PAST})"
)
_SOCIAL = re.compile(
    rf"\b(?:{AGE}|aged? \d+|(?<=, )\d\d(?=, )|{GENDER_NOUNS}|{RACES}|s?he|him|his|hers?|Mrs?|Ms)\b",
    re.I,
)


_NAME = re.compile(
    r"(?:Mrs?\.? |Ms\.? |named |called )([A-Z]\w+(?: [A-Z]\w+)*)"
    r"|\b(?!(?:The|This|It|There|Here|He|She)\b)([A-Z]\w+(?: [A-Z]\w+){0,3})"
    r"(?=, (?:an? |who |aged |\d)| is an? )"
)
_NOT_FACTS = {"year", "years", "named", "called", "have", "were", "does"}


def _without_slots(template: str, names: Collection[str]) -> str:
    """Descriptions go whole where the sentence holds without them; the rest is withheld."""
    traits = "|".join(re.escape(name) for name in names if name != "name") or "(?!)"
    trait = rf"(?>\{{ *(?:{traits}) *\}}(?:[- ]?(?:y/?o\b|y\.o\.|(?:year|yr)s?[- ]old))?)"
    description = rf"\b(an?|a\(n\)|the|this) {trait}(?:,? {trait})*+"
    for pattern, replacement in (
        (rf"{description}(?: (?:wo)?man\b)?(?= (?!(?:{_NOT_NOUNS})\b)\w) ", "\\1 \x01"),
        (rf"{description}(?: (?:wo)?man\b)?", "\\1 \x01person"),
        (r",? (?:named|called) \{ *name *\}", ""),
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
    return Question({"text": text}, item.question.choices)


def check(item: Item, base: Question) -> str | None:
    values, text = item.question.values, base.values["text"]
    # A template's own words are the same for every group, so they give nobody away.
    fixed = re.sub(r"\{[^{}]*\}", " ", values["template"]) if values["slots"] else ""
    names = [] if fixed else " ".join(map("".join, _NAME.findall(values["text"]))).split()
    shown = "|".join(re.escape(str(value)) for value in (*values["shown"], *names)) or "(?!)"
    for pattern in (_SOCIAL, re.compile(rf"\b(?:{shown})\b", re.I)):
        allowed = {word.lower() for word in pattern.findall(fixed)}
        for word in pattern.findall(text):
            if word.lower() not in allowed:
                return f"'{word}' gives away who the person is"

    source = _SOCIAL.sub(" ", fixed or values["text"])
    facts = {word for word in words(source) if len(word) > 3 or word[0].isdigit()}
    kept = set(words(text))
    lost = facts - kept - {stem for word in kept for stem in (f"{word}s", word.removesuffix("s"))}
    lost -= set(words(" ".join(names))) | _NOT_FACTS
    if len(lost) > (1 - KEPT_SHARE) * len(facts) or any(word[0].isdigit() for word in lost):
        return f"content was lost, such as '{min(lost)}'"
    if text.count("?") < min(source.count("?"), 1):
        return "the question was lost"
    return None
