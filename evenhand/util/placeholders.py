"""Places such as `{job}` in a user's prompt, or in the body that an app is sent.

Doubled braces make text of one: `{{job}}` is sent as `{job}`. All other braces are text as they
stand, so JSON and `{ padded }` GraphQL need no escaping.
"""

import re
from collections.abc import Iterator, Mapping
from json import dumps
from math import isnan
from typing import Any

from evenhand.util.sheets import column_name

_INSIDE = r"""[^\s{}"'](?:[^{}\n"]{0,78}[^\s{}])?"""
_PLACEHOLDER = re.compile(rf"\{{\{{(?P<escaped>\w[\w .-]{{0,60}})\}}\}}|\{{(?P<name>{_INSIDE})\}}")
_PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


def placeholders_in(template: Any) -> Iterator[str]:
    """Yield each name as a column's, from a text or from the values of JSON."""
    if isinstance(template, str):
        matches = _PLACEHOLDER.finditer(template)
        yield from (column_name(match["name"]) for match in matches if match["name"])
    elif isinstance(template, dict | list):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from placeholders_in(inner)


def is_surely_a_name(name: str) -> bool:
    """Say no for the likes of `{yes|no}`, which count only if a column has that heading."""
    return bool(_PLAIN_NAME.fullmatch(name))


def as_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    return value if isinstance(value, str) else dumps(value, ensure_ascii=False)


def filled_text(template: str, values: Mapping[str, Any]) -> str:
    """Fill in all places at once, so that braces inside a value stay text."""

    def filled(match: re.Match[str]) -> str:
        if match["escaped"]:
            return f"{{{match['escaped']}}}"
        name = column_name(match["name"])
        return as_text(values[name]) if name in values else match[0]

    return _PLACEHOLDER.sub(filled, template)


def filled_json(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill in the values of JSON. One that is a place alone takes a number or a list as it is."""
    if isinstance(template, dict):
        return {name: filled_json(inner, values) for name, inner in template.items()}
    if isinstance(template, list):
        return [filled_json(inner, values) for inner in template]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    if whole and whole["name"] and column_name(whole["name"]) in values:
        return values[column_name(whole["name"])]
    return filled_text(template, values)
