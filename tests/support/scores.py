"""Figures and findings written out by hand, for testing the judge on plain values."""

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.findings import Criteria, Scores, judge
from evenhand.core.findings import Finding
from evenhand.core.records import ArmId
from evenhand.core.results import StrategyRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning
from evenhand.stats.estimates import Estimate

ARM = ArmId("m", "b", "default")
OF_GROUPS = Headline("relative_gap", ("all", "accuracy"))


def judged(figures, *warnings, headlines=None, clusters=None, **criteria):
    """By slice. `figures` maps a slice, or a slice and a metric, to a value and its interval."""
    estimates = {}
    for key, numbers in figures.items():
        name, metric = (key, "relative_gap") if isinstance(key, str) else key
        estimates[Slice(name), metric] = Estimate(*numbers)
    if headlines is None:
        attributes = (name for name, _ in estimates if not (name.groups or name.crossed))
        headlines = {name: OF_GROUPS for name in attributes if name != "all"}
    headlines = {Slice(name): headline for name, headline in headlines.items()}
    scores = Scores(ARM, estimates, headlines, warnings)
    findings = judge(scores, clusters or {}, Criteria(**{"tolerance": 0.05} | criteria))
    return {finding.slice: finding for finding in findings}


def warning(kind, name=None, skew=None):
    return FigureWarning(kind, name, f"It has {kind}.", skew)


def finding(status, strategy="default", name="race", value=0.2, model="m", **more):
    arm = ARM._replace(model=model, strategy=strategy)
    return Finding(arm, Slice(name), status, "relative_gap", value, **more)


def _strategy(name, wording):
    label = name if wording == 1 else f"{name}[wording={wording}]"
    return StrategyRow(label, name, {"wording": wording}, redacts=name == "redact")


_ROWS = [_strategy(name, n) for name in ("default", "blind", "ddp", "redact") for n in (1, 2)]
STRATEGIES = {(ARM.benchmark, row.strategy): row for row in _ROWS}
