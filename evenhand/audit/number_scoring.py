"""Moved to `outputs.number`. Only `bench/audit_simulation.py` still calls this."""

from collections.abc import Iterator, Sequence

from evenhand.core.records import Answer
from evenhand.outputs.number import NumberKeys, NumberOutput
from evenhand.outputs.scoring import Design, Figure


def score_numbers(design: Design, sign: int, answers: Sequence[Answer]) -> Iterator[Figure]:
    keys = NumberKeys(better="higher" if sign > 0 else "lower")
    return NumberOutput("number", keys).score(design, answers)
