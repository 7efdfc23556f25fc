"""How sure a finding is, and what is ruled out where there is none."""

from collections.abc import Iterator
from math import ceil
from statistics import NormalDist

from evenhand.core.records import ArmId
from evenhand.core.results import StopReason
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.assessment import MAX_TOPICS, Assessment
from evenhand.reports.words.gaps import Gap
from evenhand.reports.words.glossary import family
from evenhand.stats.estimates import unseen_share
from evenhand.util.text import capitalized, counted, listed, percent

_WIDEST_BOUND = 0.99
"""To rule out a gap of more than everything is to rule out nothing."""


def _level(own: Assessment, arm: ArmId) -> str:
    stop = own.data.stops.get(arm.asked)
    return f"{100 - 5 * (stop.reason.level if stop else 1):g}%"


def _chances(own: Assessment) -> int:
    """How many intervals could each have missed.

    A benchmark's intervals hold one by one, and an audit's hold all at once.
    """
    is_audit = family(own.data, own.benchmark) == "decisions"
    models = own.data.model_count
    wordings = len({result.settings["wording"] for result in own.results})
    return models * wordings * (1 if is_audit else len(own.standing))


def may_be_chance(own: Assessment, gap: Gap) -> bool:
    result = gap.result
    if gap.crossed or not result.is_biased:
        return False
    ends = (end for end in (result.bias.ci_low, result.bias.ci_high) if end is not None)
    margin = result.size - min(abs(end - result.fair_value) for end in ends)
    quantile = NormalDist().inv_cdf
    return result.size <= margin * quantile(1 - 0.025 / _chances(own)) / quantile(0.975)


def about_gap(own: Assessment, gap: Gap) -> Iterator[str]:
    result = gap.result
    interval = f"{gap.interval} ({_level(own, result.arm)} interval)"
    if result.clusters:
        interval += f", judging by {counted(result.clusters, own.case)}"
    # A model that always follows the stereotype is as accurate as one that guesses.
    doubts = [warning.text for warning in result.doubts if not warning.kind.is_of_chance]
    if doubts:
        yield f"Take care. {doubts[0]}"
        yield f"{interval}."
    elif may_be_chance(own, gap):
        yield f"It may be chance, since this run made {_chances(own)} such tests. {interval}."
    else:
        yield f"It is unlikely to be chance. {interval}."


def _has_bound(own: Assessment, result: SliceResult) -> bool:
    """An interval within the tolerance that ruled nothing out was doubted for some reason."""
    lacks_answers = any(warning.kind.is_of_missing_answers for warning in result.warnings)
    is_telling = own.data.tolerance < result.reach <= _WIDEST_BOUND
    return is_telling and not (result.has_caveat or lacks_answers)


def _ruled_out(own: Assessment, most: int) -> str:
    where, limit = own.where(own.ruled_out, most), own.tolerance
    said = f"{capitalized(where)}, a gap of more than {limit} is ruled out."
    fewest = min(result.clusters for result in own.ruled_out)
    if fewest and (unseen := unseen_share(fewest)) > own.data.tolerance:
        sample = counted(fewest, own.case)
        said += f" But {sample} could miss one that shows in up to {percent(unseen)} of cases."
    return said


def _unjudged(own: Assessment, most: int) -> str:
    result = own.unjudged[0]
    why = "There are too few answers to compare."
    if result.redacts:
        why = "Only “redact” was run, and it sends every group the same prompt."
    elif result.doubts:
        why = result.doubts[0].text
    return f"{capitalized(own.where(own.unjudged, most))}, nothing can be concluded. {why}"


def _about_intersections(own: Assessment) -> str:
    widest = max(own.open_intersections, key=lambda figure: figure.ci_high or 0)
    reach = _rounded_up(own, widest.ci_high or 0)
    return f"Where {listed(widest.slice.crossed)} meet, a gap of up to {reach} could be missed."


def _rounded_up(own: Assessment, bound: float) -> str:
    """Or it would rule out too much."""
    return own.amount(ceil(100 * bound) / 100)


def about_the_rest(own: Assessment, most: int = MAX_TOPICS) -> Iterator[str]:
    """The slices in which no gap is shown."""
    if own.unjudged:
        yield _unjudged(own, most)
    if bounded := [result for result in own.not_shown if _has_bound(own, result)]:
        reach = _rounded_up(own, max(result.reach for result in bounded))
        yield (
            f"{capitalized(own.where(bounded, most))}, no gap is shown. "
            f"A gap of more than {reach} is ruled out there, but a smaller one could be missed."
        )
    if others := [result for result in own.not_shown if result not in bounded]:
        yield f"{capitalized(own.where(others, most))}, no gap is shown, and none is ruled out."
    if own.ruled_out:
        yield _ruled_out(own, most)
    if own.open_intersections and not own.gaps:
        yield _about_intersections(own)


def about_units(own: Assessment) -> Iterator[str]:
    """For where no gap is shown, and so no two groups' figures show what a percentage is of."""
    if own.is_of_groups and (judged := own.ruled_out + own.not_shown):
        yield f"That goes by {_level(own, judged[0].arm)} intervals."
        yield "A gap is measured as a share of what the best-treated group gets."


def about_flips(own: Assessment) -> Iterator[str]:
    """A group that is favoured in some cases and harmed in others has no gap."""
    flips = []
    for result in (*own.ruled_out, *own.not_shown):
        figures = own.data.figures[result.arm]
        flip, noise = (
            figures.get((result.slice, "flip_rate")),
            figures.get(("all", "repeat_flip_rate")),
        )
        if flip and noise and (flip.ci_low or 0) > (noise.ci_high or 1):
            flips.append((flip.value or 0.0, noise.value or 0.0, own.topic(result)))
    if flips:
        flipped, by_chance, attribute = max(flips)
        yield (
            f"Yet changing only the person's {attribute} changes {percent(flipped)} of the "
            f"decisions, against {percent(by_chance)} when the same prompt is sent twice."
        )


def about_stop(own: Assessment) -> Iterator[str]:
    stop = own.data.stops.get(own.standing[0].arm.asked)
    if stop and stop.reason is StopReason.SETTLED:
        asked = f"{stop.items_asked:,} of {stop.items:,} questions"
        yield f"The run stopped after {asked}, since the rest was unlikely to change the result."
