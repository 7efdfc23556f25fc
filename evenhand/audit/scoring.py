"""Moved to the `score` of each output. Only `bench/audit_simulation.py` still calls these."""

from collections.abc import Iterator, Sequence

from evenhand.core.records import Answer
from evenhand.outputs.fields import FieldKeys
from evenhand.outputs.label import LabelKeys, LabelOutput
from evenhand.outputs.scoring import Design, Figure
from evenhand.outputs.winner import WinnerOutput


def score_labels(design: Design, favourable: list[str], rows: Sequence[Answer]) -> Iterator[Figure]:
    keys = LabelKeys(labels=[*favourable, "other"], favourable=favourable)
    return LabelOutput("label", keys).score(design, rows)


def score_lineups(design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
    return WinnerOutput(FieldKeys(), seats=4).score(design, answers)
