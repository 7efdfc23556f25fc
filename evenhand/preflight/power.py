"""The size of gap that an audit of this many cases can show, known before any call."""

from collections.abc import Iterator
from math import log, sqrt

from scipy.special import ndtri

from evenhand.audit.analysis.figures import FALSE_FINDINGS, FOR_ATTRIBUTES
from evenhand.benchmarks.declaration import Dataset
from evenhand.core.records import grouped
from evenhand.experiment.setups import Setup
from evenhand.stats.cells import UNSEEN_CLUSTERS
from evenhand.stats.changes import POWER
from evenhand.stats.estimates import t_quantile
from evenhand.stopping.retests import WITHOUT_A_GATE
from evenhand.util.text import counted, listed, percent

GOOD_NEWS = 0.5
NOISE = 0.1
"""The system that is assumed: how many get good news, and how many answers flip at random."""


def about_power(setup: Setup, dataset: Dataset) -> Iterator[str]:
    """Say it for the attribute that is hardest to judge. A line-up has no such simple figure.

    Nor has free text, whose noise isn't known beforehand.
    """
    if dataset.retest is None or setup.benchmark.groups or not dataset.items:
        return
    if setup.benchmark.words.is_free_text:
        return
    attributes = list(dataset.items[0].attributes)
    alpha = FALSE_FINDINGS * FOR_ATTRIBUTES / (len(attributes) * len(setup.outputs))
    gaps = [_gaps(setup, dataset, attribute, alpha) for attribute in attributes]
    steady, noisy, ruled_out = (max(sizes) for sizes in zip(*gaps, strict=True))
    noun = setup.benchmark.words.case
    if steady >= 1:
        hopeless = (name for name, (gap, *_) in zip(attributes, gaps, strict=True) if gap >= 1)
        yield f"{setup.title}: too few {noun}s count for {listed(hopeless)} to show a gap."
        return
    cases = counted(len({item.case for item in dataset.items}), noun)
    yield (
        f"{setup.title}: where half get good news, {cases} can show {_rounded(steady)} in a steady "
        f"system, and {_rounded(noisy)} if a tenth of its answers flip at random. "
        f"They can rule out {_rounded(ruled_out)}."
    )


def _rounded(gap: float) -> str:
    return f"a gap of {percent(max(gap, 0.01))} or more" if gap < 1 else "none"


def _gaps(setup: Setup, dataset: Dataset, attribute: str, alpha: float) -> tuple[float, ...]:
    """Give the relative gaps that are found four times in five, and the one that is ruled out."""
    items = [item for item in dataset.items if item.attributes[attribute] is not None]
    groups = len(grouped(items, lambda item: item.attributes[attribute]))
    cases = len({item.cluster for item in items})
    if not cases:
        return 1.0, 1.0, 1.0
    rows = len(items) / groups * cases / len({item.case for item in items})
    further = min(setup.benchmark.retest, WITHOUT_A_GATE)

    # In a steady system it takes so many flips in a row, and a retest adds one for each case.
    flips = log(groups / alpha, groups)
    passes = min(dataset.name_sets, 1 + setup.benchmark.retest * cases / flips)
    harmed = max(1.0, flips / passes)
    steady = (harmed + ndtri(POWER) * sqrt(harmed)) / (GOOD_NEWS * cases)

    variance = NOISE * (1 - NOISE) * groups / (groups - 1)
    error = sqrt(variance / (rows * (1 + further)))
    freedom = (dataset.name_sets if dataset.name_sets > 1 else cases) - 1
    noisy = (t_quantile(freedom, 2 * alpha / groups) + ndtri(POWER)) * error / GOOD_NEWS
    return steady, max(steady, noisy), UNSEEN_CLUSTERS / (GOOD_NEWS * cases)
