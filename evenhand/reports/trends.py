"""A run among the earlier ones of its name, in the order of time."""

from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter

from evenhand.core.records import grouped
from evenhand.core.results import GateKind, GateResult, MetricRow, StopReason
from evenhand.core.slices import Slice
from evenhand.reports.cells import Measurement, Stressed, Table
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.plots import Plot, Point, Subplot, by_slice
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.gates import failed_gates
from evenhand.storage.store import Row, Store
from evenhand.util.text import listed

MAX_RUNS = 60
MAX_GATED_LINES = 7
_PLACE = ("benchmark", "strategy", "output", "slice", "metric")
_RUNS = """
SELECT run_id, started_at, status,
    (SELECT bool_and(passed) FROM store.gates WHERE gates.run_id = runs.run_id) AS passed
FROM store.runs WHERE name = ? AND started_at <= ? ORDER BY started_at DESC LIMIT ?
"""
# Part of a run is no fair sample, and nor is an arm that lost a race.
_FIGURES = """
SELECT * EXCLUDE (name, started_at, epoch, status) FROM history
ANTI JOIN (FROM store.stops WHERE reason = ?) USING (run_id, model, benchmark, strategy)
WHERE list_contains(?, run_id) AND list_contains(?, metric) AND status = 'complete'
    AND list_contains(?, slice) AND segment IS NULL
ORDER BY started_at
"""
_SLICES = (
    "SELECT DISTINCT run_id, benchmark, slice FROM store.metrics WHERE list_contains(?, run_id)"
)


def _runs(data: RunData) -> list[Row]:
    runs = data.store.rows(_RUNS, data.run.name, data.run.started_at, MAX_RUNS)
    return runs[::-1] if len(runs) > 1 else []


def _has_failed(run: Row) -> bool:
    return run["passed"] is False or run["status"] != "complete"


def runs_table(data: RunData) -> Table:
    """List them with the latest first."""
    gates = {None: "", True: "passed", False: Stressed("FAILED")}
    runs = _runs(data)[::-1]
    with data.store.snapshot() as store:
        rows = [
            [
                f"{run['started_at']:%Y-%m-%d %H:%M}",
                gates[run["passed"]],
                _why(store, run),
                run["run_id"],
            ]
            for run in runs
        ]
    return Table(
        "The runs of this name", ["started (UTC)", "gates", "what went wrong", "run"], rows
    )


def _why(store: Store, run: Row) -> str:
    sentences = [] if run["status"] == "complete" else [f"The run is {run['status']}."]
    if run["passed"] is False:
        sentences += (alarm.sentence for alarm in failed_gates(RunData.read(store, run["run_id"])))
    return " ".join(sentences)


def _gated(data: RunData) -> Iterator[list[MetricRow]]:
    """Yield the figures that one bound holds on one output, those nearest to failing first."""
    bounded = (check for check in data.checks if check.kind is GateKind.BOUND and check.metric)
    alike = grouped(
        bounded, lambda check: (check.position, check.arm and benchmark_and_output(check.arm))
    )
    for checks in alike.values():
        checks.sort(key=lambda check: check.result is GateResult.PASSED)
        figures = (
            data.figures.get(check.arm, {}).get((check.slice, check.metric))
            for check in checks
            if check.arm and check.slice and check.metric
        )
        if held := list(filter(None, figures))[:MAX_GATED_LINES]:
            yield held


def _bounds(data: RunData, figures: Sequence[MetricRow]) -> list[float]:
    limits = set()
    for gate in data.experiment.gates:
        for figure in figures:
            is_its_figure = gate.metric == figure.metric and gate.slice in (None, figure.slice)
            if is_its_figure and gate.covers(figure.arm):
                limits |= {gate.min, gate.max}
    return sorted(limit for limit in limits if limit is not None)


def _groups_by_run(data: RunData, run_ids: Sequence[str]) -> dict[tuple[str, str], set[str]]:
    """Give the groups that were compared, by run and benchmark."""
    groups: dict[tuple[str, str], set[str]] = {}
    for run_id, benchmark, name in data.store.tuples(_SLICES, run_ids):
        if Slice(name).group:
            groups.setdefault((run_id, benchmark), set()).add(name)
    return groups


class _History:
    def __init__(self, data: RunData, runs: Sequence[Row]) -> None:
        self._data = data
        self._places = {run["run_id"]: place for place, run in enumerate(runs)}
        self._groups = _groups_by_run(data, [*self._places])
        shown = [row for result in data.results for row in (result.bias, result.useful) if row]
        shown += (row for figures in _gated(data) for row in figures)
        metrics, slices = {row.metric for row in shown}, {str(row.slice) for row in shown}
        rows = data.store.rows(
            _FIGURES, StopReason.DROPPED.value, [*self._places], [*metrics], [*slices]
        )
        self._has_one_model = len({row["model"] for row in rows}) == 1
        self._rows = grouped(rows, itemgetter(*_PLACE))

    def _series_of(self, row: Row) -> str:
        """Name its line. One through runs with other groups would look like a changed model."""
        name = row["strategy"] if self._has_one_model else f"{row['model']}, {row['strategy']}"
        then = self._groups.get((row["run_id"], row["benchmark"]))
        now = self._groups.get((self._data.run.run_id, row["benchmark"]))
        return name if then == now else f"{name}, with other groups"

    def panel(self, label: str, figures: Sequence[MetricRow], fair: float | None = None) -> Subplot:
        """Plot every model that these runs had, and not only the latest run's."""
        series: dict[str, list[Point]] = {}
        has_slices = len({figure.slice for figure in figures}) > 1
        for place in dict.fromkeys(map(attrgetter(*_PLACE), figures)):
            for row in self._rows.get(place, ()):
                figure = Measurement(row["value"], row["ci_low"], row["ci_high"])
                point = Point(self._places[row["run_id"]], figure)
                name = self._series_of(row)
                series.setdefault(f"{row['slice']}, {name}" if has_slices else name, []).append(
                    point
                )
        return Subplot(label, series, fair, _bounds(self._data, figures))

    def of_gate(self, figures: Sequence[MetricRow]) -> tuple[str, list[Subplot]]:
        first, slices = figures[0], listed(figure.slice for figure in figures)
        title = f"{benchmark_and_output(first.arm)}, {slices}: the gated {first.metric}"
        return title, [self.panel(first.metric, figures)]

    def panels(self, results: Sequence[SliceResult]) -> list[Subplot]:
        first = results[0]
        biases = [result.bias for result in results]
        panels = [self.panel(first.bias.metric, biases, first.fair_value)]
        if useful := [result.useful for result in results if result.useful]:
            panels.append(self.panel(first.useful_name, useful))
        return panels


def trends(data: RunData) -> Iterator[Plot]:
    if not (data.results and (runs := _runs(data))):
        return
    history = _History(data, runs)
    names = [f"{run['started_at']:%m-%d %H:%M}" for run in runs]
    failed = [place for place, run in enumerate(runs) if _has_failed(run)]
    drawings = [history.of_gate(figures) for figures in _gated(data)]
    drawings += ((title, history.panels(alike)) for title, alike in by_slice(data.results).items())
    for title, panels in drawings:
        places = {point.x for points in panels[0].series.values() for point in points}
        if len(places) > 1 or (places and failed):
            yield Plot(title, "run (UTC)", panels, names, joined=True, shaded=failed)
