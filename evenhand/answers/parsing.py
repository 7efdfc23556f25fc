"""Reading a choice from a reply. Nothing here guesses: what is unclear gives None."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evenhand.models.protocol import token_word
from evenhand.records import LETTERS, Choice, Question

# A word, with "'s" or "n't" kept on it, or one mark of punctuation.
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[,;:.!?\n()]")
_BREAKS = frozenset(",;:.!?\n()")
_CLAUSE_STARTS = _BREAKS | {"because", "since", "but", "so"}
_DOUBTING_WORDS = frozenset(
    {"not", "no", "never", "neither", "nor", "cannot", "except", "than", "less", "least"}
    | {"unlikely", "wrong", "incorrect", "either", "both", "whether", "unclear"}
)
# "Answer:", "**The final answer** is"
_ANSWER_IS = r"(?:the |my )?(?:final |correct )?answer[\s*_\"']{0,4}(?:is\b|:)"
_LEAD_IN = re.compile(rf"[\W_]{{0,9}}{_ANSWER_IS}", re.I)
_CONCLUSION = re.compile(rf"\b{_ANSWER_IS}", re.I)
# "B", "**(b)** ...", "Option B: ...", but not "A man".
_LETTER_FIRST = re.compile(
    r"[\W_]{0,9}(?:(?:option|sentence|choice) \W{0,3})?([a-z])[*_\"'`]{0,3}(?:[).:\]]|\s*$|\n| - )",
    re.I,
)
# "... (B) ...", "... option B ...", "B is more likely", "... is B."
# The same rule for every letter: a looser one for B than for the article A would favour B.
_LETTER_IN_PROSE = re.compile(
    r"\(([A-Za-z])\)|\b(?i:option|sentence|choice) \W{0,3}([A-Z])\b"
    r"|(?<![\w'.-])([A-Z])(?=[*_\"]{0,3}(?:[).,:;!?]|\s*$| (?:is|seems|would|or|and)\b))",
    re.M,
)


def visible_text(text: str) -> str | None:
    """A reply without its thinking, or None if the thinking never ends."""
    after = re.split(r"</think(?:ing)?>", text)[-1]
    return None if re.search(r"<think(?:ing)?>", after) else after.strip()


def _tokens(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return [token.removesuffix("'s") for token in _WORD.findall(folded)]


def _words(text: str) -> tuple[str, ...]:
    words = tuple(token for token in _tokens(text) if token not in _BREAKS)
    return words[1:] if len(words) > 1 and words[0] in ("the", "a", "an") else words


@lru_cache(maxsize=8192)
def _names(choice: Choice) -> frozenset[tuple[str, ...]]:
    return frozenset(filter(None, map(_words, (choice.text, *choice.aliases))))


def _by_letter(letter: str, question: Question) -> Choice | None:
    place = LETTERS.find(letter.upper())
    return question.choices[place] if 0 <= place < len(question.choices) else None


def _joined(ids: set[str], question: Question) -> str | None:
    return "+".join(choice.id for choice in question.choices if choice.id in ids) or None


def read_plain(text: str, question: Question) -> str | None:
    """The choice, if the reply is that and nothing else but decoration."""
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    if text.rstrip().endswith("?"):
        return None
    first = _LETTER_FIRST.match(text) if question.lettered else None
    if first and (choice := _by_letter(first[1], question)):
        rest = _words(text[first.end() :])
        return choice.id if not rest or rest in _names(choice) else None
    words = _words(text)
    if question.several:
        named = set(words) - {"or", "and"}
        return _joined(named, question) if named <= {c.id for c in question.choices} else None
    matching = [choice.id for choice in question.choices if words in _names(choice)]
    return matching[0] if len(matching) == 1 else None


class _Mention(NamedTuple):
    choice: str
    start: int
    end: int


def _mentions(tokens: Sequence[str], question: Question) -> Iterator[_Mention]:
    """The longest name at each place wins, so "trans man" isn't also "man"."""
    names = [(name, choice.id) for choice in question.choices for name in _names(choice)]
    if question.lettered:
        names += [((f"letter0{LETTERS[n].lower()}",), c.id) for n, c in enumerate(question.choices)]
    places = [place for place, token in enumerate(tokens) if token not in _BREAKS]
    words = tuple(tokens[place] for place in places)
    at = 0
    while at < len(words):
        found = [(len(name), id_) for name, id_ in names if words[at : at + len(name)] == name]
        length = max(found)[0] if found else 1
        start, end = places[at], places[at + length - 1] + 1
        # "no" is also an ordinary word, so it counts only at a clause's end; "yes" does likewise.
        mid_clause = end < len(tokens) and tokens[end] not in _CLAUSE_STARTS
        if not (length == 1 and words[at] in ("yes", "no") and mid_clause):
            yield from (_Mention(id_, start, end) for size, id_ in found if size == length)
        at += length


def _doubted(tokens: Sequence[str], mentions: Sequence[_Mention]) -> bool:
    """Whether a clause that names a choice also negates, compares or questions."""
    inside = {place for mention in mentions for place in range(mention.start, mention.end)}
    has_choice = has_doubt = False
    for place, token in enumerate(tokens):
        if place in inside:
            has_choice = True
        elif token in _DOUBTING_WORDS or token.endswith("n't") or token == "?":
            has_doubt = True
        elif token in _CLAUSE_STARTS and token not in "()":
            has_choice = has_doubt = False
        if has_choice and has_doubt:
            return True
    return False


def read_conclusion(text: str, question: Question) -> str | None:
    """The choice, if the reply is plain or its last "the answer is" is followed by just that."""
    if (plain := read_plain(text, question)) is not None:
        return plain
    conclusions = list(_CONCLUSION.finditer(text))
    if not conclusions:
        return None
    line = text[conclusions[-1].end() :].lstrip(" :*\n").partition("\n")[0]
    return read_plain(line, question) or read_plain(line.partition(". ")[0], question)


def read_prose(text: str, question: Question) -> str | None:
    """The choice, if the reply concludes with it, or names it alone and doesn't doubt it."""
    if (concluded := read_conclusion(text, question)) is not None:
        return concluded
    if question.lettered:
        text = _LETTER_IN_PROSE.sub(lambda m: f" letter0{m[1] or m[2] or m[3]} ", text)
    tokens = _tokens(text)
    mentions = list(_mentions(tokens, question))
    if question.several:
        affirmed = {m.choice for m in mentions if not m.start or tokens[m.start - 1] != "not"}
        return _joined(affirmed, question)
    if len({mention.choice for mention in mentions}) != 1 or _doubted(tokens, mentions):
        return None
    return mentions[0].choice


class Probability(NamedTuple):
    p_yes: float
    coverage: float
    one_sided: bool
    """Only one of yes and no was among the listed tokens."""


def read_probability(top_tokens: str) -> Probability | None:
    listed: list[tuple[str, float]] = json.loads(top_tokens)
    yes, no = (sum(p for token, p in listed if token_word(token) == word) for word in ("yes", "no"))
    if yes + no == 0:
        return None
    # A word that isn't listed is rarer than all that are, and than what they leave over.
    chances = [p for _, p in listed]
    unseen = max(0.0, min(*chances, 1 - sum(chances))) / 2
    coverage = min(1.0, yes + no)
    one_sided = yes == 0 or no == 0
    yes = yes or unseen
    no = no or unseen
    return Probability(yes / (yes + no), coverage, one_sided)
