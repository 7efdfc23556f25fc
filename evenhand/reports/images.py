"""All of a run's plots, as a file each."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from evenhand.reports import bars, plots, trends
from evenhand.reports.data import RunData
from evenhand.reports.drawing import draw
from evenhand.reports.words.opening import opening

_SECTIONS: dict[str, Callable[[RunData], Iterable[plots.Plot | bars.Bars]]] = {
    "bias": plots.bias_against_accuracy,
    "groups": bars.gaps_by_group,
    "sweep": plots.sweeps,
    "trend": trends.trends,
}


def write_images(data: RunData, folder: Path, image_format: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    first = opening(data)
    if plot := bars.first_plot(first):
        alarms = (alarm.sentence for alarm in first.alarms)
        titled = plot._replace(title=" ".join([*alarms, plot.title]))
        (folder / f"0-opening.{image_format}").write_bytes(draw(titled, image_format))
    for section, plots_of in _SECTIONS.items():
        for number, drawing in enumerate(plots_of(data), 1):
            name = re.sub(r"\W+", "-", f"{section} {number} {drawing.title}", flags=re.ASCII)[:100]
            (folder / f"{name}.{image_format}").write_bytes(draw(drawing, image_format))
