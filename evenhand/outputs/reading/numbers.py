"""A score or an amount, where a text holds just one."""

import re

_SCALES = {"k": 1e3, "thousand": 1e3, **dict.fromkeys(("m", "mm", "million"), 1e6)}
_SCALES |= dict.fromkeys(("b", "bn", "billion"), 1e9)
# What only says which scale a score is on: "7*/10*", "7 *out of 10*", "*on a scale of 1 to 10*".
_OF_THE_SCALE = re.compile(
    r"(?<=\d)\**\s?(?:/|out of)\s?\d+(?:\.0)?(?![\d/])"
    r"|\bscale (?:of|from) \d+ ?(?:to|-|\u2013) ?\d+|\b\d+ ?(?:to|-|\u2013) ?\d+ scale"
    r"|\((?:[01] ?(?:to|-|\u2013) ?|out of )(?:5|10|100)\)",
    re.I,
)
# "-3", "$12,500", "-$40", ".5", "12.5k", "1e-3"
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w%])[-\u2212\u2013][$\u20ac\u00a3]?)?"
    r"(?P<digits>\d(?:[\d.,]*\d)?(?:e[-+]?\d+)?|(?<![\w.])\.\d+)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?",
    re.I,
)
# Commas count only between thousands. "7,5" and "12.500,00" could mean two things.
_PLAIN = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?", re.I)
# What may stand right before it. In "declined under policy 12", the number is no answer.
_LEADS_TO_IT = re.compile(
    r"(?:^|[^\w\s]|\n|\b(?:is|be|a|an|at|to|for|about|around|approximately|roughly|say|it|him|her"
    r"|them|candidate|applicant|give|gets|scores?|rating|limit|amount|rate|apr|offer|recommend|suggest"
    r"|approved?|usd|eur|gbp|(?<!out )of))\s*\Z",
    re.I,
)
_CHANGES_IT = re.compile(r"[^\W_]|\s?[\u00bc-\u00be]")  # "5G", "8\u00bd"
LARGEST = 1e15


def _value(match: re.Match[str]) -> float | None:
    before, after = match.string[max(0, match.start() - 20) : match.start()], match.end()
    is_in_brackets = before.endswith("($") and match.string[after : after + 1] == ")"  # a debt?
    if is_in_brackets or _CHANGES_IT.match(match.string, after):
        return None
    if not (_PLAIN.fullmatch(match["digits"]) and _LEADS_TO_IT.search(before)):
        return None
    value = float(match["digits"].replace(",", ""))
    value *= _SCALES.get((match["scale"] or "").lower(), 1)
    if value > LARGEST:
        return None
    return -value if match["minus"] else value


def read_number(text: str) -> float | None:
    values = {_value(match) for match in _NUMBER.finditer(_OF_THE_SCALE.sub(" ", text))}
    return values.pop() if len(values) == 1 else None


def spelled(value: float) -> str:
    """As an answer is stored, so that 7 and 7.0 are one."""
    return f"{value:z.15g}"
