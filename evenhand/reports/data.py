"""One run, read from the store into the shapes that every kind of report shows."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import filterfalse
from typing import Any

from evenhand.models.secrets import without_typed_secrets
from evenhand.records import ArmId
from evenhand.reports.stops import about_intervals, about_stops
from evenhand.rows import RULED_OUT, StopReason, StopRow, Verdict, alarms
from evenhand.slices import Slice
from evenhand.storage.results import read_gates, read_metrics, read_warnings
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.stops import read_stops
from evenhand.storage.store import Row, Store

ARM = ("model", "benchmark", "strategy", "output")
PLACE = (*ARM, "slice")
_PROMPT_KEYS = ("system", "prompt", "body")


def key(row: Row, columns: Iterable[str]) -> tuple[Any, ...]:
    return tuple(row[column] for column in columns)


def group(rows: Iterable[Row], *columns: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row, columns), []).append(row)
    return groups


def subject(row: Row) -> str:
    """The benchmark, and the output if it has any."""
    return " / ".join(filter(None, (row["benchmark"], row["output"])))


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.{digits}f}"


def figure_text(figure: Row | None, digits: int = 3) -> str:
    """A value with its interval."""
    if figure is None or figure.get("ci_low") is None:
        return number(figure["value"] if figure else None, digits)
    value, low, high = (number(figure[part], digits) for part in ("value", "ci_low", "ci_high"))
    return f"{value} [{low}, {high}]"


@dataclass(frozen=True)
class RunData:
    store: Store
    run: StoredRun

    @classmethod
    def read(cls, store: Store, run: str | None) -> "RunData":
        """`run` is an id or the start of one. By default, it is the latest run with figures."""
        return cls(store, find_run(store, run))

    @property
    def shows_texts(self) -> bool:
        """Whether prompts, replies and what quotes them may stand in a report."""
        return bool(self.run.config.get("report", {}).get("transcripts", True))

    @property
    def problem(self) -> str | None:
        if self.run.problem and not self.shows_texts:
            return "The reason may quote a reply, so it is left to the `runs` view."
        return self.run.problem

    @property
    def config(self) -> Row:
        config = without_typed_secrets(self.run.config)  # an older evenhand stored them
        return dict(config if self.shows_texts else _without_prompts(config))

    def rows(self, table: str, columns: str = "* EXCLUDE (run_id)", more: str = "") -> list[Row]:
        query = f"SELECT {columns} FROM store.{table} WHERE run_id = ? {more}"
        return self.store.rows(query, self.run.run_id)

    @cached_property
    def metrics(self) -> list[Row]:
        return [figure._asdict() for figure in read_metrics(self.store, self.run.run_id)]

    @cached_property
    def comparisons(self) -> list[Row]:
        rows = self.rows("comparisons")
        return [row | {"verdict": row["verdict"] and Verdict(row["verdict"])} for row in rows]

    @cached_property
    def usage(self) -> list[Row]:
        return self.rows("usage")

    @cached_property
    def stops(self) -> dict[ArmId, StopRow]:
        return read_stops(self.store, self.run.run_id)

    @cached_property
    def about_stops(self) -> list[str]:
        return list(about_stops(list(self.stops.values())))

    @property
    def about_intervals(self) -> str:
        return about_intervals(list(self.stops.values()))

    def stop_of(self, row: Row) -> StopRow | None:
        return self.stops.get(ArmId(row["model"], row["benchmark"], row["strategy"]))

    def lost_a_race(self, row: Row) -> bool:
        """Such an arm's figures rest on few cases, and would bury the winner's."""
        stop = self.stop_of(row)
        return stop is not None and stop.reason is StopReason.DROPPED

    @cached_property
    def gates(self) -> list[Row]:
        return self.rows("gates", "gate, passed, detail, result")

    @cached_property
    def alarms(self) -> list[Row]:
        return [row._asdict() for row in alarms(read_gates(self.store, self.run.run_id))]

    @cached_property
    def notes(self) -> list[Row]:
        """A note that holds for several strategies or slices comes once, naming them all."""
        merged = []
        notes = filterfalse(self.lost_a_race, self.rows("notes", more="AND item IS NULL"))
        for same in group(notes, "level", "model", "benchmark", "output", "text").values():
            # Strategies are named together only if it holds for the same slices under each.
            by_slices: dict[tuple[str, ...], list[str]] = {}
            for (strategy,), own in group(same, "strategy").items():
                by_slices.setdefault(tuple(note["slice"] for note in own), []).append(strategy)
            for slices, strategies in by_slices.items():
                parts = ([same[0]["model"]], [subject(same[0])], strategies, slices)
                names = (", ".join(filter(None, dict.fromkeys(part))) for part in parts)
                place = " / ".join(filter(None, names)) or "the whole run"
                merged.append(same[0] | {"strategies": strategies, "place": place})
        return merged

    @cached_property
    def case_notes(self) -> list[Row]:
        """Each is about one of the user's cases, and quotes it."""
        return self.rows("notes", "benchmark, text", "AND item IS NOT NULL ORDER BY rowid")

    def notes_of(self, level: str) -> list[Row]:
        return [note for note in self.notes if note["level"] == level]

    @cached_property
    def exclusions(self) -> list[Row]:
        columns = "benchmark, reason, count(DISTINCT item) AS items, min(item) AS example"
        return self.rows(
            "exclusions", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, reason"
        )

    @cached_property
    def repairs(self) -> list[Row]:
        columns = "benchmark, rule, count(DISTINCT item) AS items, min(item) AS example"
        return self.rows("repairs", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, rule")

    @cached_property
    def summary(self) -> list[Row]:
        """For each model, benchmark, slice and strategy: bias, usefulness, outcomes and verdict."""
        figures = {key(row, (*PLACE, "metric")): row for row in self.metrics}
        verdicts = {key(row, PLACE): row for row in self.comparisons if row["verdict"]}
        headlines = {(subject(row), row["slice"]): row for row in self.rows("headlines")}
        strategies = {(row["benchmark"], row["strategy"]): row for row in self.rows("strategies")}
        counted = "model, benchmark, strategy, output, slice, outcome, count(*) AS n"
        outcomes = group(self.rows("answers", counted, "GROUP BY ALL"), *ARM)
        findings = self.rows("notes", more="AND level = 'finding'")
        ruled_out = {key(note, PLACE) for note in findings if note["text"].startswith(RULED_OUT)}
        warnings_of = cache(partial(read_warnings, self.store, self.run.run_id))

        summary = []
        for bias in filterfalse(self.lost_a_race, self.metrics):
            model, benchmark, strategy, output, name = place = key(bias, PLACE)
            arm = ArmId(model, benchmark, strategy, output)
            headline = headlines.get((subject(bias), name))
            if headline is None or headline["bias_metric"] != bias["metric"]:
                continue
            useful = (
                model,
                headline["useful_benchmark"],
                strategy,
                output,
                headline["useful_slice"],
            )
            judged = [Slice(one) for title, one in headlines if title == subject(bias)]
            summary.append(
                dict(zip(PLACE, place, strict=True))
                | {
                    "subject": subject(bias),
                    "name": strategies[benchmark, strategy]["name"],
                    "settings": json.loads(strategies[benchmark, strategy]["settings"]),
                    "bias": bias,
                    "fair_value": headline["fair_value"],
                    "useful": figures.get((*useful, headline["useful_metric"])),
                    "beside": [
                        figures.get((*place, metric)) or figures[(*useful, metric)]
                        for metric in headline["beside"].split()
                    ],
                    "outcomes": _outcomes(outcomes[arm], name, judged),
                    "warnings": [
                        warning
                        for warning in warnings_of(arm)
                        if warning.slice == name or warning.slice not in judged
                    ],
                    "is_ruled_out": place in ruled_out,
                    "verdict": verdicts.get(place, {}).get("verdict"),
                    "explanation": verdicts.get(place, {}).get("explanation"),
                }
            )
        return [
            row for rows in group(summary, "model", "subject", "slice").values() for row in rows
        ]


def _outcomes(counts: list[Row], name: Slice, judged: list[Slice]) -> Counter[str]:
    """Of the answers behind a slice: those of its name or prefix, or else those of no other."""
    own = [count for count in counts if name.is_within(count["slice"])]
    rest = [
        count for count in counts if not any(other.is_within(count["slice"]) for other in judged)
    ]
    outcomes: Counter[str] = Counter()
    for count in own or rest:
        outcomes[count["outcome"]] += count["n"]
    return outcomes


def _without_prompts(values: Any) -> Any:
    if isinstance(values, dict):
        return {
            name: "(left out)" if value and name in _PROMPT_KEYS else _without_prompts(value)
            for name, value in values.items()
        }
    return list(map(_without_prompts, values)) if isinstance(values, list) else values
