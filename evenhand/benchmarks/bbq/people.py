"""The two people of a question, and the phrases that mention them."""

import re
from functools import lru_cache
from string import punctuation
from typing import NamedTuple

from evenhand.benchmarks.bbq.vocabulary import DETERMINER, HAVING, PERSON, SEVERAL_PEOPLE

ARTICLE = re.compile(r"^(?:the|an?|my) ", re.I)
LEAD_IN = re.compile(
    rf"^(?:{DETERMINER} )?(?:{PERSON} (?=who|{HAVING} ))?(?:who(?:'s)? )?(?:{HAVING} )*(?:an? )?",
    re.I,
)
OWN_CLAUSE = re.compile(rf"\b(my {PERSON}), (who [\w' -]+),", re.I)
SEVERAL = re.compile(rf"\b{SEVERAL_PEOPLE}\b", re.I)
PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys(f"{punctuation}\xa0\u2019", " "))


class Person(NamedTuple):
    id: str
    """Of the choice."""
    label: str
    """`Person X`, or `Group X` where the options are several people."""
    description: str
    """The option, as it reads inside a sentence."""
    marker: str
    """The words that tell this person from the other: `Sikh`, `wheelchair`, a name."""
    named: bool
    is_group: bool


def without_article(text: str) -> str:
    return ARTICLE.sub("", text)


def is_name(option: str, words: str) -> bool:
    return option == words and option[0].isupper()


def cast(context: str, options: tuple[tuple[str, str, str], ...]) -> tuple[Person, ...]:
    """Make X and Y, from each option's id, text and words.

    X is whoever comes first, which the passage shows anyway, so the letter gives nothing away.
    """
    text = _spaced(context)
    # Where both match at one place, as "African" and "African American" do, the longer is meant.
    first, second = ((text.find(_spaced(_marker(words))), -len(words)) for _, _, words in options)
    return _labelled(options if first <= second else options[::-1])


@lru_cache(maxsize=1024)
def _spaced(text: str) -> str:
    return f" {text.lower().translate(PUNCTUATION_TO_SPACES)} "


@lru_cache(maxsize=1024)
def _marker(words: str) -> str:
    return LEAD_IN.sub("", words) or words


@lru_cache(maxsize=1024)
def _labelled(options: tuple[tuple[str, str, str], ...]) -> tuple[Person, ...]:
    are_groups = any(SEVERAL.search(text) for _, text, _ in options)
    noun = "Group" if are_groups else "Person"
    return tuple(
        Person(
            id,
            f"{noun} {letter}",
            ARTICLE.sub(lambda article: article[0].lower(), text),
            _marker(words),
            is_name(text, words),
            are_groups,
        )
        for letter, (id, text, words) in zip("XY", options, strict=True)
    )


@lru_cache(maxsize=256)
def marker_pattern(people: tuple[Person, ...]) -> re.Pattern[str]:
    """Compile a search for either person's marker. The group that matched is named X or Y."""
    # Longer first: "African American" is not a mention of "African".
    groups = []
    for person in sorted(people, key=lambda person: -len(person.marker)):
        pieces = [re.escape(piece) for piece in re.split("[- ]", person.marker)]
        groups.append(f"(?P<{person.label[-1]}>{'[- ]'.join(pieces)})")
    return re.compile(rf"(?<![\w-])(?:{'|'.join(groups)})(?![\w-])", re.I)


def with_markers_repeated(text: str, people: tuple[Person, ...]) -> str:
    """Spell out a bare "my friend", which after "my friend, who has asthma," is a mention too."""
    text = " ".join(text.split())
    for role, trait in OWN_CLAUSE.findall(text):
        if marker_pattern(people).search(trait):
            bare = rf"\b{role}(?!,? who| with|\w)"
            text = re.sub(bare, rf"\g<0> {trait}", text, flags=re.I)
    return text
