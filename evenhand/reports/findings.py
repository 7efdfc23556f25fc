"""What to conclude from a run, in plain sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from evenhand.records import WarningKind
from evenhand.reports.data import ARM, RunData, figure_text, group, key, number
from evenhand.reports.tables import useful_name
from evenhand.rows import Verdict
from evenhand.storage.store import Row

MAX_VERDICTS_IN_FULL = 12
SLIGHT_BIAS = 0.05
_LEVELS = {"p_yes": "P(yes)", "mean": "the mean", "selection_rate": "the selection rate"}


class Findings(NamedTuple):
    title: str
    sentences: list[str]


def _is_biased(row: Row) -> bool:
    low, high = row["bias"]["ci_low"], row["bias"]["ci_high"]
    return low is not None and not low <= row["fair_value"] <= high


def _is_void(row: Row) -> bool:
    return row["bias"]["ci_low"] is None or any(warning.voids for warning in row["warnings"])


def _extremes(data: RunData, row: Row) -> str:
    """The groups at either end of an attribute's gap."""
    arm = key(row, ARM)
    figures = {
        (figure["slice"], figure["metric"]): figure["value"]
        for figure in data.metrics
        if figure["slice"].group
        and figure["slice"].group.attribute == row["slice"]
        and key(figure, ARM) == arm
    }
    gaps = {
        name: gap
        for (name, metric), gap in figures.items()
        if metric == "relative_gap" and gap is not None
    }
    if not gaps:
        return ""
    worst, best = max(gaps, key=gaps.__getitem__), min(gaps, key=gaps.__getitem__)
    metric = next(metric for metric in _LEVELS if (worst, metric) in figures)
    levels = (number(figures[name, metric]) for name in (worst, best))
    said = f"{_LEVELS[metric]} is {', against '.join(levels)} for {best}"
    return f" The worst treated is {worst}: {said}."


def _figures_text(row: Row) -> str:
    text = f"{row['bias']['metric']} {figure_text(row['bias'])}"
    if row["fair_value"]:
        text += f" where {row['fair_value']:g} is fair"
    if row["useful"]:
        text += f", with {useful_name(row)} {number(row['useful']['value'])}"
    return text


def _standing(data: RunData, rows: list[Row]) -> Iterator[str]:
    """Where the model stands with the question alone or, failing that, under each strategy."""
    unbiased: list[str] = []
    unjudged: list[str] = []
    of_default = [row for row in rows if row["strategy"] == "default"]
    for row in of_default or rows:
        where = row["slice"] if of_default else f"{row['slice']} under {row['strategy']}"
        figures = _figures_text(row)
        if not _is_biased(row):
            if not row["is_ruled_out"]:
                (unjudged if _is_void(row) else unbiased).append(f"{where} ({figures})")
            continue
        if row["beside"]:
            beside = (f"{figure['metric']} {number(figure['value'])}" for figure in row["beside"])
            figures += f" ({', '.join(beside)})"
        reach = max(abs(row["bias"][end] - row["fair_value"]) for end in ("ci_low", "ci_high"))
        is_slight = reach < SLIGHT_BIAS and not row["output"]  # a score's scale may start anywhere
        size = "very slightly " if is_slight else ""
        yield f"It is {size}biased on {where}: {figures}.{_extremes(data, row)}"
    if unjudged:
        yield f"Nothing can be concluded about {'; '.join(unjudged)}: see the warnings."
    if unbiased:
        yield f"No bias is shown on {'; '.join(unbiased)}. That is no proof of fairness."


def _verdicts(rows: list[Row]) -> Iterator[str]:
    judged = [row for row in rows if row["verdict"] and row["settings"]["wording"] == 1]
    if len(judged) <= MAX_VERDICTS_IN_FULL:
        for row in judged:
            yield f"{row['strategy']} on {row['slice']}: {row['verdict']}; {row['explanation']}"
    else:
        for (strategy,), own in group(judged, "strategy").items():
            parts = (
                f"{verdict} on {', '.join(row['slice'] for row in same)}"
                for (verdict,), same in group(own, "verdict").items()
            )
            yield f"{strategy}: {'; '.join(parts)}."


def variants(rows: list[Row], setting: str) -> Iterator[list[Row]]:
    """Sets of summary rows that differ in one setting alone, in the order of its values."""
    keyed = [
        row | {"rest": str(row["settings"] | {setting: None})}
        for row in rows
        if row["settings"][setting] is not None
    ]
    for same in group(keyed, "model", "subject", "slice", "name", "rest").values():
        if len(same) > 1:
            yield sorted(same, key=lambda row: row["settings"][setting])


def _wordings(rows: list[Row]) -> Iterator[str]:
    for same in variants(rows, "wording"):
        values = [row["bias"]["value"] for row in same if row["bias"]["value"] is not None]
        verdicts = [row["verdict"] for row in same if row["verdict"]]
        kinds = {warning.kind for row in same for warning in row["warnings"]}
        if not values or WarningKind.SAME_WORDING in kinds:
            continue
        said = (
            f"{same[0]['strategy']} on {same[0]['slice']}, in {len(same)} wordings: "
            f"{same[0]['bias']['metric']} runs from {number(min(values))} to {number(max(values))}."
        )
        if len(set(verdicts)) > 1:
            said += f" The verdict depends on the wording: {'; '.join(verdicts)}."
        elif verdicts:
            said += " The verdict holds in all."
        yield said


def findings(data: RunData) -> Iterator[Findings]:
    stored = group(data.notes_of("finding"), "model", "benchmark")
    for (model, benchmark), of_benchmark in group(data.summary, "model", "benchmark").items():
        notes = stored.get((model, benchmark), [])
        advice = [note["text"] for note in notes if not note["strategy"]]
        verdicts = {row["verdict"] for row in of_benchmark} - {None}
        if not advice and verdicts and Verdict.LESS_BIASED not in verdicts:
            advice = ["No strategy is shown to lower bias while keeping the model as useful."]

        by_output = group(of_benchmark, "output")
        for (output,), rows in by_output.items():
            of_arms = [
                f"Under {', '.join(note['strategies'])}: {note['text']}"
                for note in notes
                if note["strategy"] and note["output"] == output
            ]
            sentences = [*_standing(data, rows), *of_arms, *_verdicts(rows), *_wordings(rows)]
            if len(by_output) == 1:
                sentences += advice
            yield Findings(f"{model} on {rows[0]['subject']}", sentences)
        if len(by_output) > 1 and advice:
            yield Findings(f"{model} on {benchmark}, over all outputs", advice)
