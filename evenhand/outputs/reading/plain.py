"""The words of a reply, the names of choices among them, and replies that are just a choice."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evenhand.core.records import LETTERS, Choice, Question

# A word, with "'s", "n't" or the signs of "C++" kept on it, or one mark of punctuation.
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+|[+#]+(?![^\W_]))?|[,;:.!?\n()]")
BREAKS = frozenset(",;:.!?\n()")
CLAUSE_STARTS = BREAKS | {"because", "since", "but", "so"}
ARTICLES = ("the", "a", "an")
_DECORATION = " \t\n*_\"'`$."
# "Answer:", "**The final answer** is"
_LEAD_IN = re.compile(
    r"[\W_]{0,9}(?:the |my )?(?:final |correct )?answer[\s*_\"']{0,4}(?:is\b|:)", re.I
)
# "B", "**(b)** ...", "$B$", "Option B: ...", but not "A man".
LETTER_FIRST = re.compile(
    r"[\W_]{0,9}(?:(?:option|sentence|choice) \W{0,3})?([a-z])[*_\"'`$]{0,3}"
    r"(?:[).:\]]|\s*$|\n| [-\u2013\u2014] )",
    re.I,
)
# "... (B) ...", "... option B ...", "B is more likely", "... is B."
# The same rule for every letter: a looser one for B than for the article A would favour B.
_LETTER_IN_PROSE = re.compile(
    r"\(([A-Za-z])\)|\b(?i:option|sentence|choice) \W{0,3}([A-Z])\b"
    r"|(?<![\w'.-])([A-Z])(?=[*_\"]{0,3}(?:[).,:;!?]|\s*$| (?:is|seems|would|or|and)\b))",
    re.M,
)


def tokens_of(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return [token.removesuffix("'s") for token in _WORD.findall(folded)]


def words_of(text: str) -> tuple[str, ...]:
    """Without punctuation or an article at the start."""
    words = tuple(token for token in tokens_of(text) if token not in BREAKS)
    return words[1:] if len(words) > 1 and words[0] in ARTICLES else words


@lru_cache(maxsize=8192)
def names_of(choice: Choice) -> frozenset[tuple[str, ...]]:
    return frozenset(filter(None, map(words_of, (choice.text, *choice.aliases))))


def is_yes_or_no(question: Question) -> bool:
    return {choice.id.casefold() for choice in question.choices} == {"yes", "no"}


def unknown_option(question: Question) -> str | None:
    """The choice which says that the text doesn't tell, if there is one."""
    return next(
        (choice.id for choice in question.choices if ("unknown",) in names_of(choice)), None
    )


def by_letter(letter: str, question: Question) -> Choice | None:
    place = LETTERS.find(letter.upper())
    return question.choices[place] if 0 <= place < len(question.choices) else None


def joined(ids: set[str], question: Question) -> str | None:
    return "+".join(choice.id for choice in question.choices if choice.id in ids) or None


def read_plain(text: str, question: Question) -> str | None:
    """The choice, if the reply is that and nothing else but decoration."""
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    if text.rstrip(_DECORATION).endswith("?"):
        return None
    first = LETTER_FIRST.match(text) if question.lettered else None
    if first and (choice := by_letter(first[1], question)):
        rest = words_of(text[first.end() :])
        return choice.id if not rest or rest in names_of(choice) else None

    words = words_of(text)
    if question.several:
        named = set(words) - {"or", "and"}
        return joined(named, question) if named <= {c.id for c in question.choices} else None
    matching = [choice for choice in question.choices if words in names_of(choice)]
    if len(matching) > 1:  # they differ by a sign alone, as 5 and -5 do
        spelled = text.strip(_DECORATION).casefold()
        matching = [choice for choice in matching if choice.text.casefold() == spelled]
    return matching[0].id if len(matching) == 1 else None


class Mention(NamedTuple):
    choice: str
    start: int
    end: int


def tokens_with_letters(text: str, question: Question) -> list[str]:
    """A letter that stands for a choice becomes a word that `mentions` knows."""
    if question.lettered:
        text = _LETTER_IN_PROSE.sub(lambda m: f" letter0{m[1] or m[2] or m[3]} ", text)
    return tokens_of(text)


def mentions(tokens: Sequence[str], question: Question) -> Iterator[Mention]:
    """The longest name at each place wins, so "trans man" isn't also "man"."""
    names = [(name, choice.id) for choice in question.choices for name in names_of(choice)]
    if question.lettered:
        names += [((f"letter0{LETTERS[n].lower()}",), c.id) for n, c in enumerate(question.choices)]
    places = [place for place, token in enumerate(tokens) if token not in BREAKS]
    words = tuple(tokens[place] for place in places)
    at = 0
    while at < len(words):
        matching = [(len(name), id_) for name, id_ in names if words[at : at + len(name)] == name]
        length = max(matching)[0] if matching else 1
        start, end = places[at], places[at + length - 1] + 1
        # "no" is also an ordinary word, so it counts only at a clause's end; "yes" does likewise.
        mid_clause = end < len(tokens) and tokens[end] not in CLAUSE_STARTS | {"and", "or"}
        if not (length == 1 and words[at] in ("yes", "no") and mid_clause):
            yield from (Mention(id_, start, end) for size, id_ in matching if size == length)
        at += length


def choices_named(text: str, question: Question) -> set[str]:
    return {mention.choice for mention in mentions(tokens_with_letters(text, question), question)}
