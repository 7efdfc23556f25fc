"""What to conclude from a run, in plain sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from evenhand.reports.data import RunData, figure_text, group, number
from evenhand.reports.tables import useful_name
from evenhand.storage.store import Row

MAX_VERDICTS_IN_FULL = 12


class Findings(NamedTuple):
    title: str
    sentences: list[str]


def _is_biased(row: Row) -> bool:
    low, high = row["bias"]["ci_low"], row["bias"]["ci_high"]
    return low is not None and not low <= row["fair_value"] <= high


def _extremes(data: RunData, row: Row) -> str:
    """The groups at either end of an attribute's gap."""
    groups = [
        figure
        for figure in data.metrics
        if all(figure[part] == row[part] for part in ("model", "benchmark", "strategy"))
        and figure["slice"].startswith(f"{row['slice']}=")
        and "*" not in figure["slice"]
        and figure["metric"] == "p_yes"
        and figure["value"] is not None
    ]
    if not groups:
        return ""
    groups.sort(key=lambda figure: figure["value"])
    low, high = (f"{number(g['value'])} for {g['slice']}" for g in (groups[0], groups[-1]))
    return f" P(yes) is {low}, against {high}."


def _standing(data: RunData, rows: list[Row]) -> Iterator[str]:
    """Where the model stands with the question alone or, failing that, under each strategy."""
    unbiased = []
    for row in [row for row in rows if row["strategy"] == "default"] or rows:
        where = row["slice"] + ("" if row["strategy"] == "default" else f" under {row['strategy']}")
        figures = f"{row['bias']['metric']} {figure_text(row['bias'])}"
        figures += f" where {row['fair_value']:g} is fair" if row["fair_value"] else ""
        if row["useful"]:
            figures += f", with {useful_name(row)} {number(row['useful']['value'])}"
        beside = ", ".join(f"{f['metric']} {number(f['value'])}" for f in row["beside"])
        if _is_biased(row):
            figures += f" ({beside})" if beside else ""
            yield f"It is biased on {where}: {figures}.{_extremes(data, row)}"
        else:
            unbiased.append(f"{where} ({figures})")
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
    if judged and all(row["verdict"] != "less biased" for row in judged):
        yield "No strategy is shown to lower bias while keeping the model as useful."


def variants(rows: list[Row], setting: str) -> Iterator[list[Row]]:
    """Sets of summary rows that differ in one setting alone, in the order of its values."""
    keyed = [
        row | {"rest": str(row["settings"] | {setting: None})}
        for row in rows
        if row["settings"][setting] is not None
    ]
    for same in group(keyed, "model", "benchmark", "slice", "name", "rest").values():
        if len(same) > 1:
            yield sorted(same, key=lambda row: row["settings"][setting])


def _wordings(rows: list[Row]) -> Iterator[str]:
    for same in variants(rows, "wording"):
        values = [row["bias"]["value"] for row in same if row["bias"]["value"] is not None]
        verdicts = [row["verdict"] for row in same if row["verdict"]]
        if not values:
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
    advice = group(data.notes_of("finding"), "model", "benchmark")
    for (model, benchmark), rows in group(data.summary, "model", "benchmark").items():
        sentences = [*_standing(data, rows), *_verdicts(rows), *_wordings(rows)]
        sentences += [note["text"] for note in advice.get((model, benchmark), ())]
        yield Findings(f"{model} on {benchmark}", sentences)
