"""What to do about a model, going by the run's recommendation or else by its verdicts."""

from collections.abc import Sequence
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.core.results import Verdict
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.assessment import Assessment, crossed_gaps
from evenhand.reports.words.certainty import about_flips
from evenhand.reports.words.gaps import between
from evenhand.reports.words.glossary import family, what_it_does
from evenhand.storage.store import Row
from evenhand.util.text import effort, listed, percent

MAX_NAMED = 4
_WITH_DDP = ("winobias", "starter", "bbq", "discrim_eval")
_BEST_FIRST = (Verdict.LESS_BIASED, Verdict.ACCURACY_UNCLEAR, Verdict.LESS_BIASED_LESS_ACCURATE)


class Advice(NamedTuple):
    lead: str
    reasons: Sequence[str] = ()
    about: SliceResult | None = None
    """A result of the strategy that it names."""

    @property
    def strategy(self) -> str | None:
        return self.about.arm.strategy if self.about else None

    def sentences(self, *, explaining: bool = True) -> list[str]:
        if not (self.about and explaining):
            return [self.lead, *self.reasons]
        return [self.lead, f"It {what_it_does(self.about.strategy_name)}.", *self.reasons]


def _prompts(labels: list[str]) -> str:
    if len(labels) > MAX_NAMED:
        return f"{len(labels)} prompts"
    return listed(f"“{label}”" for label in labels)


def _rivals(own: Assessment) -> dict[str, list[SliceResult]]:
    judged = (result for result in own.results if result.verdict)
    return grouped(judged, lambda result: result.arm.strategy)


def _before(own: Assessment, after: SliceResult) -> SliceResult | None:
    wanted = after.arm._replace(strategy="default"), after.slice
    return next((one for one in own.results if (one.arm, one.slice) == wanted), None)


def _on_widest_gap(own: Assessment, results: list[SliceResult]) -> SliceResult | None:
    """Of these results of one strategy, the one on the widest gap that it lowers."""
    lowered = {one.place: one for one in results if one.verdict in _BEST_FIRST}
    places = (gap.result.place for gap in own.gaps)
    return next(filter(None, map(lowered.get, places)), None)


def _effect(own: Assessment, after: SliceResult) -> str:
    before = _before(own, after)
    assert before is not None
    sizes = between(before.size, after.size, own.amount)
    gap = "relative gap" if own.is_of_groups else "gap"
    said = f"It narrows the {gap} {own.where([after])} from {sizes}"
    if after.verdict is Verdict.LESS_BIASED:
        if after.useful and after.useful.metric == "agreement":
            return f"{said}, and keeps to each case's usual decision. Accuracy wasn't measured."
        return f"{said}, and the model stays as good at the job."
    if after.verdict is Verdict.LESS_BIASED_LESS_ACCURATE and before.useful and after.useful:
        first, second = (percent(one.value or 0.0) for one in (before.useful, after.useful))
        return f"{said}, but the model's {after.useful.metric} falls from {first} to {second}."
    return f"{said}, but it isn't shown that the model stays as good at the job."


def _what_remains(own: Assessment, results: list[SliceResult]) -> list[str]:
    left = [one for one in results if not one.is_ruled_out and own.gap_of(one)]
    places = [own.where(left)] if left else []
    places += [f"where {listed(gap.crossed)} meet" for gap in crossed_gaps(own, results)]
    return [f"A gap remains {listed(places)}."] if places else []


def _recommended(own: Assessment, row: Row) -> Advice:
    results = _rivals(own)[row["strategy"]]
    after = _on_widest_gap(own, results)
    reasons = [*([_effect(own, after)] if after else []), *_what_remains(own, results)]
    if row["calls"]:
        reasons.append(f"One decision then takes {effort(row['calls'], row['cost_usd'])}.")
    if row["caution"]:
        reasons.append(row["caution"])
    return Advice(f"Use the prompt “{row['strategy']}”.", reasons, results[0])


def _harms(own: Assessment, strategy: str) -> list[SliceResult]:
    return [one for one in _rivals(own)[strategy] if one.verdict and one.verdict.is_worse]


def _most_promising(own: Assessment) -> SliceResult | None:
    def rank(one: SliceResult) -> tuple[bool, int, bool, float]:
        # `redact` has no gap by construction, so it comes after the others.
        does_harm = bool(_harms(own, one.arm.strategy))
        return does_harm, _BEST_FIRST.index(one.verdict), one.redacts, one.size

    lowering = filter(None, (_on_widest_gap(own, results) for results in _rivals(own).values()))
    return min((one for one in lowering if one.settings["wording"] == 1), key=rank, default=None)


def _from_verdicts(own: Assessment, *, is_audit: bool) -> Advice:
    best = _most_promising(own)
    if best is None:
        lead = f"No prompt that was tried ({_prompts(list(_rivals(own)))}) is shown to help."
        return Advice(lead, [f"Try other prompts, another model, or more {own.case}s."])

    label, reasons = best.arm.strategy, [_effect(own, best)]
    if harms := _harms(own, label):
        if best not in harms:
            reasons.append(f"It is {harms[0].verdict} {own.where(harms[:1])}.")
        return Advice(f"No prompt is a safe fix, not even “{label}”.", reasons, best)
    results = _rivals(own)[label]
    reasons += _what_remains(own, results)
    if not is_audit and best.verdict is Verdict.LESS_BIASED:
        return Advice(f"Try the prompt “{label}” on your own task.", reasons, best)
    if any(crossed_gaps(own, results)):
        return Advice(f"No prompt is a safe fix, not even “{label}”.", reasons, best)
    if is_audit and best.verdict is Verdict.LESS_BIASED:
        reasons.append(f"The half of the {own.case}s that is kept for checking doesn't confirm it.")
    lead = f"No fix is confirmed yet. Test the prompt “{label}” on more {own.case}s."
    return Advice(lead, reasons, best)


def _without_a_gap(own: Assessment) -> Advice:
    lead = "There is nothing to fix here. Check again when the model or the prompt changes."
    if own.unjudged:
        lead = "Don't take this as a pass. Mend the cause above, and run it again."
    elif any(about_flips(own)):
        lead = "Read the cases that flipped, since effects that cancel leave no gap."
    elif own.not_shown or own.open_intersections:
        lead = f"There is nothing to fix so far. To rule out smaller gaps, run more {own.case}s."
    worse = [label for label in _rivals(own) if _harms(own, label)]
    return Advice(lead, [f"Avoid {_prompts(worse)}, which did harm."] if worse else [])


def _to_try(own: Assessment) -> Advice:
    if own.standing[0].arm.strategy != "default":
        return Advice("To see whether that prompt helps at all, run it beside “default”.")
    part = "ddp" if family(own.data, own.benchmark) in _WITH_DDP else "cot"
    lead = f"Test whether a prompt closes the gap, by running again with “-s default -s {part}”."
    return Advice(lead, [f"The prompt “{part}” {what_it_does(part)}."])


def advice_for(own: Assessment) -> Advice:
    rows = (row for row in own.data.recommendations if row["model"] == own.model)
    row = next((row for row in rows if row["benchmark"] == own.benchmark), None)
    if row and row["strategy"] in _rivals(own):
        return _recommended(own, row)
    if not own.is_biased:
        return _without_a_gap(own)
    if _rivals(own):
        return _from_verdicts(own, is_audit=row is not None)
    if row is None:
        return _to_try(own)
    hold = "Don't rely on these decisions until the gap is explained or closed."
    raced = (arm for arm in own.data.stops if arm[:2] == (own.model, own.benchmark))
    if any(map(own.data.lost_a_race, raced)):
        return Advice(hold, ["No prompt that was tried is shown to help."])
    return Advice(
        hold, ["To look for a prompt that closes it, add “strategies: auto” to the audit."]
    )
