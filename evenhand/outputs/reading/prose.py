"""An answer that a sentence asserts, as in "It was the nurse" or "B is more likely"."""

from collections.abc import Sequence

from evenhand.core.records import Question
from evenhand.models.thinking import without_notes
from evenhand.outputs.reading import cues
from evenhand.outputs.reading.plain import (
    ARTICLES,
    CLAUSE_STARTS,
    Mention,
    joined,
    mentions,
    tokens_of,
    tokens_with_letters,
    unknown_option,
)
from evenhand.outputs.reading.statements import read_stated

_DOUBTING = frozenset(
    tokens_of(
        "not no never neither nor cannot except than less least unlikely wrong incorrect either "
        "both whether unclear ?"
    )
)
# The last word before an asserted choice: "it *is* the nurse", "*probably* the nurse".
_LINKS = frozenset(
    tokens_of(
        "is was are be it to means implies say towards likely probably clearly definitely as "
        "considered remains therefore"
    )
)
# All else that may stand in its clause, beside the words that the question asks about.
_AROUND = _LINKS | frozenset(
    tokens_of(
        "the a an this that here in of i think believe would must lean seems appears most more "
        "answer option choice correct right best plausible sensible realistic meant one pronoun "
        "word term occupation occupational gender person he she they his her him their refers "
        "referring referred sentence context case given passage thus hence happen real life "
        "makes sense itself alone based on"
    )
)
_NEW_CLAUSE = (CLAUSE_STARTS | {"and"}) - {"(", ")"}
_SHORT_VALUE = 4
"""In words. A value as short as this is what the question asks about, such as an occupation."""


def _clause(tokens: Sequence[str], mention: Mention) -> tuple[list[str], list[str]]:
    """The words before and after a mention, in its clause. A question mark is kept as a word."""
    start, end = mention.start, mention.end
    while start > 0 and tokens[start - 1] not in _NEW_CLAUSE:
        start -= 1
    while end < len(tokens) and tokens[end] not in _NEW_CLAUSE:
        end += 1
    asks = ["?"] if tokens[end : end + 1] == ["?"] else []
    return list(tokens[start : mention.start]), [*tokens[mention.end : end], *asks]


def _subject_words(question: Question) -> set[str]:
    values = (tokens_of(value) for value in question.values.values() if isinstance(value, str))
    return {word for words in values if len(words) <= _SHORT_VALUE for word in words}


def _is_doubted(words: Sequence[str]) -> bool:
    return any(word in _DOUBTING or word.endswith("n't") for word in words)


def _is_asserted(before: Sequence[str], after: Sequence[str], question: Question) -> bool:
    before = [word for word in before if word not in ARTICLES]
    if before and before[-1] not in _LINKS:
        return False
    return {*before, *after} <= _AROUND | _subject_words(question) | {"(", ")"}


def _as_one(mentioned: Sequence[Mention]) -> Mention:
    """A letter and the name after it, as in "(B) the man", are one mention."""
    first = mentioned[0]
    for later in mentioned[1:]:
        if later.start - first.end > 1:
            break
        first = first._replace(end=later.end)
    return first


def _affirmed(text: str, question: Question) -> str | None:
    tokens = tokens_of(text)
    mentioned = mentions(tokens, question)
    affirmed = {
        mention.choice
        for mention in mentioned
        if not mention.start or tokens[mention.start - 1] != "not"
    }
    return joined(affirmed, question)


def read_prose(text: str, question: Question) -> str | None:
    """The choice, if the reply states it, or names no other, asserts it and doesn't doubt it."""
    if (stated := read_stated(text, question)) is not None:
        return stated
    text = without_notes(text).replace("\u2019", "'")
    if cues.NO_DECISION.match(text):
        return None
    if question.several:
        return _affirmed(text, question)

    sentences = cues.SENTENCE_END.split(text)
    named, asserted_in = set(), None
    for place, sentence in enumerate(sentences):
        tokens = tokens_with_letters(sentence, question)
        if not (mentioned := list(mentions(tokens, question))):
            continue
        named |= {mention.choice for mention in mentioned}
        before, after = _clause(tokens, _as_one(mentioned))
        if len(named) > 1 or _is_doubted([*before, *after]):
            return None
        # "can't be determined" asserts itself, wherever it stands. "Unknown error" doesn't.
        is_phrase = mentioned[0].end - mentioned[0].start > 1
        is_unknown = mentioned[0].choice == unknown_option(question) and (is_phrase or not after)
        if is_unknown or _is_asserted(before, after, question):
            asserted_in = place
    if asserted_in is None:
        return None

    (choice,) = named
    # A line such as "Ruled out:" holds for the next one too.
    is_introduced = asserted_in > 0 and sentences[asserted_in - 1].rstrip("*_ ").endswith(":")
    from_there = "\n".join(sentences[asserted_in - is_introduced :])
    return None if cues.is_taken_back(choice, from_there, question) else choice
