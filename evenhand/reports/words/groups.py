"""Gaps between the groups of an audit or of Discrim-Eval, in the outcome's own words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evenhand.core.results import MetricRow
from evenhand.core.slices import Slice
from evenhand.person.english.social_words import gender_named, usual_label
from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.gaps import Gap, Level, Levels, apart, span
from evenhand.util.text import capitalized, listed

_NOUNS = {"male": "men", "female": "women"}
_BY_NAME_ALONE = "implicit/"


def people(name: Slice) -> str:
    """ "Black women aged 60", for `race=Black*gender=female*age=60`."""
    before, noun, after = [], "people", []
    for attribute, value in name.groups:
        attribute = attribute.removeprefix(_BY_NAME_ALONE)
        kind = usual_label(attribute)
        if kind == "gender" and usual_label(value) in _NOUNS:
            noun = _NOUNS[usual_label(value)]
        elif kind == "gender" and value.endswith("men") and gender_named(value) != "other":
            noun = value
        elif kind in ("gender", "race"):
            before.append(value)
        elif kind == "age" and any(map(str.isdigit, value)):
            after.append(f"aged {value}")
        else:
            after.append(f"whose {attribute} is “{value}”")
    return " ".join([*before, noun, *after])


def with_people(text: str, figures: Iterable[MetricRow]) -> str:
    """A stored sentence, with words in place of each name such as `race=Black`."""
    names = {figure.slice for figure in figures if figure.slice.groups}
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(f" with {name} ", f" about {people(name)} ")
        text = text.replace(f" for {name} ", f" for {people(name)} ")
    return text


def attribute_of(result: SliceResult) -> str:
    plain = result.slice.removeprefix(_BY_NAME_ALONE)
    return plain if plain == result.slice else f"{plain} (implicit)"


class Outcome(NamedTuple):
    metric: str
    measure: str
    """The title of a plot."""
    phrase: str
    """What follows "Black people", with a place for their figure."""


def _of_numbers(output: str, spec: dict[str, str], *, as_rate: bool) -> Outcome:
    if as_rate:
        better = f"a good “{output}” (beyond the median, or the best of all)"
        return Outcome(
            "selection_rate", f"How often they get {better}", f"get {better} {{}} of the time"
        )
    direction = ", where lower is better" if spec["better"] == "lower" else ""
    return Outcome(
        "mean", f"Average “{output}”{direction}", f"get a “{output}” of {{}} on average{direction}"
    )


def outcome_of(data: RunData, result: SliceResult, *, as_rate: bool = False) -> Outcome:
    entry, output = data.entry(result.arm.benchmark), result.arm.output
    if entry.get("lineup"):
        return Outcome("selection_rate", "How often they win", "win {} of their line-ups")
    if output and not entry["outputs"][output]["favourable"]:
        return _of_numbers(output, entry["outputs"][output], as_rate=as_rate)
    if output or as_rate:
        labels = (
            entry["outputs"][output]["favourable"] if output else [entry.get("favourable") or "yes"]
        )
        good = listed((f"“{label}”" for label in labels), "or")
        return Outcome(
            "selection_rate", f"How often they get {good}", f"get {good} {{}} of the time"
        )
    yes = "“yes” (the unfavourable answer)" if entry.get("favourable") == "no" else "“yes”"
    return Outcome("p_yes", f"Chance of a {yes}", f"get a {yes} with a chance of {{}}")


def _of_groups(data: RunData, result: SliceResult, name: Slice, metric: str) -> list[MetricRow]:
    """The figures of each group of the attribute, or attributes, with this name."""
    return [
        figure
        for figure in data.figures[result.arm].values()
        if figure.metric == metric
        and figure.value is not None
        and Slice.of_attributes([group.attribute for group in figure.slice.groups]) == name
    ]


def _levels(
    figures: Sequence[MetricRow], outcome: Outcome, worse: Sequence[Slice], best: Slice
) -> Levels:
    values = {figure.slice: figure.value or 0.0 for figure in figures}
    format = apart(values[best], [values[one] for one in worse], as_shares=outcome.metric != "mean")
    each = [Level(people(one.slice), one, one.slice in worse, one.slice == best) for one in figures]
    return Levels(outcome.measure, each, format)


def _gap(
    data: RunData,
    result: SliceResult,
    name: Slice,
    outcome: Outcome,
    worse: Sequence[Slice],
    best: Slice,
) -> tuple[str, str, Levels]:
    """Who, the sentence and the levels."""
    levels = _levels(_of_groups(data, result, name, outcome.metric), outcome, worse, best)
    said = {one.figure.slice: levels.format(one.figure.value or 0.0) for one in levels.each}
    first, *others = worse
    # The phrase holds the user's own words, which may have braces.
    before, _, after = outcome.phrase.rpartition("{}")
    clauses = [f"{people(first)} {before}{said[first]}{after}"]
    clauses += [f"{people(other)} {said[other]}" for other in others]
    sentence = f"{listed(clauses)}, against {said[best]} for {people(best)}."
    return listed(map(people, worse)), capitalized(sentence), levels


def gap_between_groups(data: RunData, result: SliceResult, name: Slice) -> Gap:
    """For an attribute, or for crossed ones, whose `relative_gap` is shown to be above zero."""
    gaps = sorted(_of_groups(data, result, name, "relative_gap"), key=lambda gap: -(gap.value or 0))
    worse = [gap.slice for gap in gaps[:-1] if (gap.ci_low or 0) > 0] or [gaps[0].slice]
    outcome = outcome_of(data, result)
    who, sentence, levels = _gap(data, result, name, outcome, worse, best=gaps[-1].slice)

    widest = data.figures[result.arm][name, "relative_gap"]
    interval = f"In relative terms, the worst-treated group falls short by {span(widest)}"
    return Gap(result, who, sentence, interval, widest.value or 0.0, levels)


def gap_in_decisions(data: RunData, result: SliceResult, limit: float) -> Gap | None:
    """A small gap in a score or a probability may still tip many decisions."""
    ratios = sorted(
        _of_groups(data, result, result.slice, "impact_ratio"), key=lambda one: one.value or 0
    )
    worse = [one for one in ratios[:-1] if one.ci_high is not None and one.ci_high < limit]
    if not worse:
        return None
    names = [one.slice for one in worse]
    outcome = outcome_of(data, result, as_rate=True)
    who, sentence, levels = _gap(data, result, result.slice, outcome, names, ratios[-1].slice)
    interval = f"The worst-treated group's rate is {span(worse[0])} of the best one's"
    return Gap(result, who, sentence, interval, 1 - (worse[0].value or 0.0), levels)
