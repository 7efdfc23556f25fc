"""From a text with marks to one that can be read."""

import re

from evenhand.person.english.articles import with_article
from evenhand.person.english.person_names import TITLE
from evenhand.person.english.social_words import SUBJECTS
from evenhand.person.english.words import starts_sentence
from evenhand.person.marks import GAP, NAME, SOMEONE, TRAIT, WITHHELD
from evenhand.person.mending import mended

HIDDEN_NAME = "[name]"

_ARTICLE = re.compile(rf"\b(?P<a>[Aa])(?:\(n\)|n)? {GAP}+(?P<next>\S+)")
_PLACE = re.compile(rf"{NAME}|{GAP}+(\w?)")
_SAYS_THE_NAME = re.compile(
    rf"(?:\b(?:name is|I am|I['\u2019]m|this is|dear|hi|hello)|\b{TITLE}|\b(?:{SUBJECTS})) \Z", re.I
)


def _name_at(text: str, place: int, has_headings: bool) -> str:
    """In a sentence it is "the person". In a heading, a field or a signature, no words fit."""
    line = text[max(0, place - 80) : place].rpartition("\n")[2]
    has_words_before = re.search(r"\b[a-z]+,? \Z", line)
    has_words_after = re.match(r"(?:['\u2019]s?)?,? [a-z]", text[place + 1 : place + 6])
    is_alone = has_headings and not (has_words_before or has_words_after)
    if is_alone or _SAYS_THE_NAME.search(line):
        return HIDDEN_NAME
    is_after_a_heading = re.search(r"\b[A-Z]\w*[ \t]*\r?\n\Z", text[max(0, place - 40) : place])
    return "The person" if is_after_a_heading or starts_sentence(text, place) else "the person"


def _without_traits(paragraph: str) -> str:
    return mended(paragraph).replace(TRAIT, WITHHELD).replace(SOMEONE, f"{GAP}person")


def close_up(marked: str, alias: str | None = None, *, has_headings: bool = True) -> str:
    """An alias stands where the name stood. Without headings, a name alone is "The person"."""
    text = "\n\n".join(map(_without_traits, marked.split("\n\n")))
    text = _ARTICLE.sub(with_article, re.sub(f"{GAP}+(?={NAME})", "", text))

    def written(found: re.Match[str]) -> str:
        if found[0] == NAME:
            return alias or _name_at(text, found.start(), has_headings)
        return found[1].upper() if starts_sentence(text, found.start()) else found[1]

    return _PLACE.sub(written, text)
