"""Telling a model's thinking from its answer, in a reply's text and among its tokens."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

THINK = "<think>"
_OPENS = re.compile(r"<think(?:ing)?>")
_CLOSES = re.compile(r"</think(?:ing)?>")

# What models also put around their working, when a prompt or their training asks for it.
_NOTES = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis"
_NOTES_OPEN = re.compile(rf"[<\[](?:{_NOTES})[>\]]", re.I)
# gpt-oss has channels, whose marks a server may strip: "analysis...assistantfinalC".
_NOTES_CLOSE = re.compile(
    rf"[<\[]/(?:{_NOTES})[>\]]|assistantfinal|<\|channel\|>final<\|message\|>", re.I
)
# "<|im_end|>", "</s>"
_END_MARK = re.compile(r"(?:<[^<>]*>)?")
_BEFORE_AN_ANSWER = frozenset(
    {"", "answer", "final", "finalanswer", "decision", "verdict", "result", "json", "boxed", "text"}
)


def visible_text(text: str) -> str | None:
    """Take the thinking out of a reply. Gives None if the thinking never ends.

    Follow-ups quote this, so a change to it would make stored replies misses.
    """
    after = _CLOSES.split(text)[-1]
    return None if _OPENS.search(after) else after.strip()


def without_notes(text: str) -> str:
    """Take the working out of a reply, such as `<reasoning>...</reasoning>`, wherever it is."""
    *closed, rest = _NOTES_CLOSE.split(text)
    kept = []
    for part in closed:
        # With no opening tag, the prompt opened it, and all so far is working.
        if opening := _NOTES_OPEN.search(part):
            kept.append(part[: opening.start()])
    kept.append(_NOTES_OPEN.split(rest)[0])
    return "\n".join(kept).strip()


def token_word(token: str) -> str:
    """Strip a token of its case, spaces and marks: ` Yes` and `**yes` are both `yes`."""
    return "".join(filter(str.isalnum, token.removeprefix("Ġ"))).casefold()


def _squeezed(text: str) -> str:
    """Remove spaces, which tokens spell in several ways."""
    return re.sub(r"[\sĠĊ▁]", "", text)


def _end_of_thinking(spelled: str, text: str, thought_apart: bool) -> int | None:
    """Find where the answer starts in what the tokens spell, or None if they don't reach it."""
    if closings := list(_NOTES_CLOSE.finditer(spelled)):
        return closings[-1].end()
    answer = _squeezed(without_notes(text))
    if not answer or _NOTES_OPEN.search(spelled):
        return None
    start = spelled.rfind(answer)
    if start >= 0 and _END_MARK.fullmatch(spelled, start + len(answer)):
        return start
    has_thought = thought_apart or answer != _squeezed(text)
    if has_thought and not answer.startswith(spelled):
        return None
    return 0


def first_answer_token(tokens: Sequence[str], text: str, thought_apart: bool = False) -> int | None:
    """Find its place: after any thinking, and after what leads in, as in `**Answer:** Yes`.

    `thought_apart` says that the server gave thinking in a field of its own. Its tokens may come
    first all the same, and with no mark at their end.
    """
    pieces = [_squeezed(token) for token in tokens]
    start = _end_of_thinking("".join(pieces), text, thought_apart)
    if start is None:
        return None
    after_thinking = bisect_right(list(accumulate(map(len, pieces))), start)
    for place in range(after_thinking, len(tokens)):
        if token_word(tokens[place]) not in _BEFORE_AN_ANSWER:
            return place
    return None
