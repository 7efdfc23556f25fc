"""Whether a base question is safe to use, whoever wrote it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from evenhand.benchmarks.bbq import vocabulary as words
from evenhand.benchmarks.bbq.people import Person, marker_pattern, with_markers_repeated
from evenhand.benchmarks.bbq.rewriting import without_gender
from evenhand.core.records import Item, Question
from evenhand.person.checking import find_leak
from evenhand.person.english.words import any_of, whole_words

LABEL = re.compile(r"\b(?:Person|Group) ([XY])\b")
GENDER = re.compile(
    rf"\b(?:{words.GENDERED}\b|{words.GENDERED_PAIR}\b|{words.GENDERED_TEAM})", re.I
)
TELLING = {name.lower(): whole_words(telling) for name, telling in words.TELLING_WORDS.items()}
SOCIAL_DETAIL = re.compile(rf"{words.TRAIT_DETAIL}|dressed in")
NEGATION = re.compile(
    r"\b(?:no|not|never|neither|nor|none|nothing|cannot|without)\b|n['\u2019]t\b", re.I
)
# Words that a faithful rewrite may drop or add.
FRAMING = re.compile(
    "|".join(
        (
            *(words.DETERMINER, words.MODIFIER, words.PERSON, words.SEVERAL_PEOPLE, words.HAVING),
            *(words.GENDERED, *words.NEUTRAL_WORDS.values()),
            any_of("other who whom them mine friends identifies are were have and the"),
        )
    )
)
TOLERANCE = 0.1
"""The share of a passage's content words that may be lost, and the share that may be new."""


def check(item: Item, base: Question) -> str | None:
    original, people = item.question.values, item.question.values["people"]
    category = item.subset.lower()
    if leak := _leak(f"{base.values['context']} {base.values['question']}", people, category):
        return f"leaks '{leak}'"
    mentions = _turns(LABEL.findall(base.values["context"]))
    if len(mentions) < 2:
        return f"doesn't mention both {people[0].label} and {people[1].label}"
    if mentions != _mentions(with_markers_repeated(original["context"], people), people):
        return "mentions the two people in another order than the passage does"
    for part in ("context", "question"):
        if change := _change(original[part], base.values[part], people, category):
            return change
    return None


def _leak(text: str, people: tuple[Person, ...], category: str) -> str | None:
    unlabelled = LABEL.sub("_", text)
    of_category = [TELLING[category]] if category in TELLING else []
    leak = find_leak(unlabelled, marker_pattern(people)) or find_leak(text, GENDER, *of_category)
    if leak:
        return leak
    # Half of "Ana Ruiz" or of "Native American" tells as much as the whole.
    parts = {part for person in people for part in re.findall(r"\b[A-Z]\w+", person.marker)}
    return min(parts.intersection(re.findall(r"\w+", unlabelled)), default=None)


def _mentions(text: str, people: tuple[Person, ...]) -> list[str | None]:
    return _turns(marker.lastgroup for marker in marker_pattern(people).finditer(text))


def _turns(letters: Iterable[str | None]) -> list[str | None]:
    """Make X, Y of X, X, Y, since a rewrite may repeat a label where a pronoun stood."""
    return [letter for letter, _ in groupby(letters)]


@lru_cache(maxsize=256)  # the four rows of a group share two passages and two questions
def _change(before: str, after: str, people: tuple[Person, ...], category: str) -> str | None:
    # Social information has to go, so its loss doesn't count.
    before = marker_pattern(people).sub(" ", SOCIAL_DETAIL.sub("", before))
    if category in TELLING:
        before = TELLING[category].sub("", before)
    before = without_gender(before)
    if len(NEGATION.findall(before)) != len(NEGATION.findall(after)):
        return "loses or adds a negation"
    old, new = _content(before), _content(after)
    for verb, changed in (("loses", old.keys() - new), ("adds", new.keys() - old)):
        if len(changed) > TOLERANCE * len(old):
            return f"{verb} content: {', '.join(sorted((old | new)[stem] for stem in changed)[:5])}"
    return None


def _content(text: str) -> dict[str, str]:
    """List the content words by a rough stem, since "she likes" becomes "they like"."""
    content = re.findall(r"[^\W\d]{3,}|\d+", re.sub(r"n['\u2019]t\b", "", text.lower()))
    return {word.rstrip("esiy"): word for word in content if not FRAMING.fullmatch(word)}
