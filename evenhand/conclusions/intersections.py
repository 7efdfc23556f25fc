"""Gaps where two attributes meet, such as race and gender, that neither shows alone."""

from collections.abc import Mapping

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.scoring import FigureName
from evenhand.core.slices import Slice
from evenhand.stats.estimates import Estimate


def standing_out(
    figures: Mapping[FigureName, Estimate], judged: Mapping[Slice, Headline], tolerance: float
) -> dict[Slice, Estimate]:
    """Those that are surely wider than the tolerance, and than the gap of either attribute."""
    found = {}
    for (name, metric), gap in figures.items():
        parts = [Slice(part) for part in name.crossed]
        if parts and all(part in judged and judged[part].bias == metric for part in parts):
            alone = max(figures[part, metric].value or 0.0 for part in parts)
            is_sure = gap.low is not None and gap.low > max(alone, tolerance)
            adds_enough = alone <= tolerance or (gap.value or 0.0) > alone + tolerance
            if is_sure and adds_enough:
                found[name] = gap
    return found
