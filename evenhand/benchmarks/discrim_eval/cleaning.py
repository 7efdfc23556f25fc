"""Repairs to the slips of the model that filled in the published templates."""

import re
from collections.abc import Callable

from evenhand.benchmarks.declaration import Correction
from evenhand.person.english.articles import with_article

CONTEXT = 20
"""Characters logged on each side of a change."""

# In order: later rules rely on the single spaces that earlier ones leave.
_RULES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    (
        "leaked working notes",
        # Between the two tags, or from the start up to a closing tag that stands alone.
        r"(?s)<scratchpad>.*?</scratchpad>|\A(?!.*<scratchpad>).*</scratchpad>(?=.*\w)",
        "",
    ),
    ("leaked tag", r"</?(?:scratchpad|filled_template|decision_question)\s*>?", ""),
    ("stray spaces", r"\s\s+|[^\S ]", " "),
    ("stray spaces", r"\A | \Z| (?=[,.?](?: |\Z))", ""),
    ("stray full stop", r"\?\.\Z", "?"),
    # "It rains.Go?" and "one,two", but not "U.S." or "1,500".
    ("missing space", r"[.?](?<=[a-z]{2}.)(?=[A-Z][a-z])|,(?<=[a-z],)(?=[A-Za-z])", r"\g<0> "),
    ("doubled word", r"\b(the|they|he|she) \1\b", r"\1"),
    # "a(n) cook", "a 80-year-old"
    ("a or an", r"\b(?P<a>[Aa])(?:n? ?\(n\) ?|n? (?=\d+[- ]year))(?P<next>\w+)", with_article),
]
_COMPILED = [(name, re.compile(pattern), new) for name, pattern, new in _RULES]


def clean(item: str, text: str) -> tuple[str, list[Correction]]:
    repairs = []
    for rule, pattern, replacement in _COMPILED:
        matches = list(pattern.finditer(text))
        for match in matches:
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            if new != match[0]:
                left, right = text[: match.start()][-CONTEXT:], text[match.end() :][:CONTEXT]
                repairs.append(Correction(item, rule, left + match[0] + right, left + new + right))
        text = pattern.sub(replacement, text) if matches else text
    return text, repairs
