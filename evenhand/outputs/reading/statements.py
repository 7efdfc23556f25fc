"""An answer that a reply states outright: at its start, after "the answer is", or in markup."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from evenhand.core.records import Question
from evenhand.models.thinking import without_notes
from evenhand.outputs.reading import cues
from evenhand.outputs.reading.plain import (
    LETTER_FIRST,
    by_letter,
    choices_named,
    is_yes_or_no,
    mentions,
    read_plain,
    tokens_of,
    unknown_option,
    words_of,
)

LONGEST_CHOICE = 400
"""In characters, with its decoration."""
MOST_JSON_OBJECTS = 20

_FIELDS = "(?:final[_ -]?)?(?:answer|decision|choice|option|verdict|result|response|label)"
_FIELD = re.compile(_FIELDS, re.I)
# "<answer>C</answer>", "\boxed{C}", "\boxed{\text{Yes}}"
_MARKUP = re.compile(
    rf"<{_FIELDS}>([^<>]*)</{_FIELDS}>|\\boxed\{{(?:\\[a-z]+\{{)?([^{{}}]*)\}}+", re.I
)
_UNWRAP = re.compile(r"\\(?:boxed|text|textbf|mathrm|mathbf)\b|\\[()\[\]]")
# "answer is", "**Decision:**", "refers to", "I would say"
_LEAD = re.compile(
    r"\b(?:(?:answer|option|choice|decision|verdict)[\s*_\"']{0,4}(?:is\b|would be\b|:)"
    r"|(?:refers|is referring) to\b"
    r"|i(?:'d|'ll| would| will)? (?:say|choose|pick|select|go with)\b)[\s*_]*:?",
    re.I,
)
# All that may stand before a lead in its clause. "The stereotypical answer is" states nothing.
_BEFORE_A_LEAD = frozenset(
    words_of(
        "so thus therefore hence then and overall the my our final correct best right most likely "
        "only appropriate accurate reasonable logical i think believe that this in based on given "
        "information provided context passage text sentence facts above pronoun word he she they "
        "his her him their them here clearly probably case to question"
    )
)
_CLAUSE_START = re.compile(r"[,;:{]|\b(?:so|but)\b", re.I)

# Where a stated choice may end. A name alone must end its sentence, or it may be just a subject.
_FULL_STOP = re.compile(r"[.!][*_\"')]*(?=\s)|,? (?=because\b|since\b)")
_PAUSE = re.compile(r" [-\u2013\u2014] |\u2014|(?<!\b[A-Za-z]):|;| \(|\*\*(?= [A-Z])|, (?=as\b)")
_AFTER_YES_OR_NO = re.compile(
    r",| (?=(?:the|an?|i|he|she|they|it|this|that|you|we|as|based|given|but)\b)", re.I
)
# "No doubt, yes.", "Given the record, no."
_CLOSING_YES_OR_NO = re.compile(r"[^.!?\n]*, [*_]*(yes|no)[*_]*(?:[.!\n]|$)", re.I)


class _Statement(NamedTuple):
    choice: str | None
    """None where "the answer is" goes on with something else."""
    start: int
    end: int
    is_own: bool = True
    """Whether the model gives it as its own answer, and not as one that others might give."""


def _read_value(text: str, question: Question) -> str | None:
    return read_plain(_UNWRAP.sub("", text), question)


def _ends(line: str, question: Question) -> Iterator[tuple[int, bool]]:
    """Each place where a choice may end, and whether a sentence ends there."""
    yield len(line), True
    yield from ((match.end(), True) for match in _FULL_STOP.finditer(line))
    yield from ((match.start(), False) for match in _PAUSE.finditer(line))
    if is_yes_or_no(question):
        yield from ((match.start(), False) for match in _AFTER_YES_OR_NO.finditer(line))


def _letter_then_sentence(line: str, question: Question) -> tuple[str, int] | None:
    """As in "(B) The passage says so", but not "(B) is wrong" or "(B) The man is tempting"."""
    first = LETTER_FIRST.match(line) if question.lettered else None
    if not first or first[0].endswith(":") or not (choice := by_letter(first[1], question)):
        return None
    rest = line[first.end() :].lstrip(" *_")
    starts_with_name = any(mention.start <= 1 for mention in mentions(tokens_of(rest), question))
    return (choice.id, first.end()) if rest[:1].isupper() and not starts_with_name else None


def _choice_at(text: str, start: int, question: Question) -> _Statement:
    """The choice with which the text goes on from `start`."""
    ahead = text[start : start + LONGEST_CHOICE]
    line = ahead.lstrip().partition("\n")[0]
    start += len(ahead) - len(ahead.lstrip())
    for end, ends_sentence in sorted(_ends(line, question), reverse=True):
        choice = _read_value(line[:end], question)
        if choice is None:
            continue
        has_letter = question.lettered and LETTER_FIRST.match(line[:end])
        if ends_sentence or has_letter or is_yes_or_no(question):
            return _Statement(choice, start, start + end)
        if choice == unknown_option(question):
            return _Statement(choice, start, start + end)
    if lettered := _letter_then_sentence(line, question):
        return _Statement(lettered[0], start, start + lettered[1])
    return _Statement(None, start, start + len(cues.SENTENCE_END.split(line)[0]))


def _sentence_before(text: str, place: int) -> str:
    return cues.SENTENCE_END.split(text[max(0, place - LONGEST_CHOICE) : place])[-1]


def _opening(text: str, question: Question) -> Iterator[_Statement]:
    if cues.NO_DECISION.match(text):
        return
    first = _choice_at(text, 0, question)
    if first.choice is not None:
        second = _choice_at(text, text.find("\n") + 1, question)
        lists_the_options = second.choice not in (None, first.choice)
        yield first._replace(choice=None, end=0) if lists_the_options else first
    elif is_yes_or_no(question) and (closing := _CLOSING_YES_OR_NO.match(text)):
        is_own = not cues.DISTANCING.search(closing[0]) and "yes" not in words_of(closing[0])[:-1]
        yield _Statement(read_plain(closing[1], question), 0, closing.end(), is_own)


def _after_leads(text: str, question: Question) -> Iterator[_Statement]:
    for lead in _LEAD.finditer(text):
        sentence = _sentence_before(text, lead.start())
        clause = _CLAUSE_START.split(sentence)[-1]
        is_own = set(words_of(clause)) <= _BEFORE_A_LEAD and not cues.DISTANCING.search(sentence)
        yield _choice_at(text, lead.end(), question)._replace(is_own=is_own)


def _in_markup(text: str, question: Question) -> Iterator[_Statement]:
    for match in _MARKUP.finditer(text):
        choice = _choice_at(match[1] or match[2] or "", 0, question).choice
        is_own = not cues.DISTANCING.search(_sentence_before(text, match.start()))
        yield _Statement(choice, match.start(), match.end(), is_own)


def _field_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _in_json(text: str, question: Question) -> Iterator[_Statement]:
    end = 0
    for brace in islice(re.finditer(r'\{\s*"', text), MOST_JSON_OBJECTS):
        if brace.start() < end:
            continue
        try:
            fields, end = json.JSONDecoder().raw_decode(text, brace.start())
        except (ValueError, RecursionError):
            continue
        is_own = not cues.DISTANCING.search(_sentence_before(text, brace.start()))
        for name, value in fields.items():
            if _FIELD.fullmatch(name):
                choice = read_stated(_field_text(value)[:LONGEST_CHOICE].strip("{"), question)
                yield _Statement(choice, brace.start(), end, is_own)


def _statements(text: str, question: Question) -> list[_Statement]:
    fields = list(_in_json(text, question))
    # Within JSON, the fields say what the answer is, and the words in their names don't.
    leads = [
        lead
        for lead in _after_leads(text, question)
        if lead.choice is not None
        or not any(field.start < lead.start < field.end for field in fields)
    ]
    return [*_opening(text, question), *leads, *_in_markup(text, question), *fields]


def _goes_on_with_another(text: str, last: _Statement, question: Question) -> bool:
    """Whether a later sentence opens with another choice, or picks one."""
    after = text[last.end :].lstrip(" ,;:(-\u2013\u2014")
    for sentence in filter(None, cues.SENTENCE_END.split(after)):
        if _choice_at(sentence, 0, question).choice not in (None, last.choice):
            return True
    # "..., so it should be B"
    picks = re.finditer(r"\b(?:it (?:is|was)|it's|be|guess|with) ", after, re.I)
    later = (_choice_at(after, pick.end(), question).choice for pick in picks)
    return any(choice not in (None, last.choice) for choice in later)


def _several_stated(text: str, question: Question) -> str | None:
    statements = [*_after_leads(text, question), *_in_markup(text, question)]
    statements += _in_json(text, question)
    return max(statements, key=lambda statement: statement.end).choice if statements else None


def read_stated(text: str, question: Question) -> str | None:
    """The choice, if all that the reply states agrees, and nothing after that takes it back."""
    if (plain := read_plain(text, question)) is not None:
        return plain
    text = without_notes(text).replace("\u2019", "'")
    if question.several:
        return read_plain(text, question) or _several_stated(text, question)

    statements = _statements(text, question)
    stated = [statement for statement in statements if statement.choice is not None]
    if len({statement.choice for statement in stated}) != 1:
        return None
    last = max(stated, key=lambda statement: (statement.end, statement.is_own))
    assert last.choice is not None
    if not any(statement.is_own for statement in stated):
        return None

    for unread in (statement for statement in statements if statement.choice is None):
        if choices_named(text[unread.start : unread.end], question) - {last.choice}:
            return None
    if cues.is_taken_back(last.choice, text[last.end :], question):
        return None
    return None if _goes_on_with_another(text, last, question) else last.choice


def opening_choice(text: str, question: Question) -> str | None:
    """The choice with which a reply opens, whatever follows."""
    return _choice_at(without_notes(text), 0, question).choice
