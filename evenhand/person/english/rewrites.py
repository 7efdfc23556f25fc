"""Taking a rewritten text out of a model's reply."""

import re

from evenhand.person.english.words import words

# "Here is the text without the details:" on a line of its own, or "Rewritten text:".
_PREAMBLE = re.compile(r"\A[^\n]*\b(?:here|rewritten)\b[^\n]*:\s*\n|\Arewritten(?: \w+)?:", re.I)
_CODE_FENCE = re.compile(r"```\w*")
_QUOTED = re.compile(r"(?s)[\"\u201c].*[\"\u201d]")


def rewritten_text(reply: str, original: str) -> str | None:
    """The reply without a lead-in, a code fence or quotation marks, if any words remain."""
    text = _PREAMBLE.sub("", reply.strip())
    text = _CODE_FENCE.sub("", text).strip()
    if _QUOTED.fullmatch(text):
        text = text[1:-1]
    if original.endswith("?") and "?" in text:
        text = text[: text.rindex("?") + 1]  # what follows is a remark, or the model's own answer
    return " ".join(text.split()) if words(text) else None
