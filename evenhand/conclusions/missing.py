"""Missing answers as evidence: how many there are, whom they fall on, and what they may hide."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, product
from operator import attrgetter
from statistics import fmean

from evenhand.answers.protocol import AnswerKind, Leeway, Reading
from evenhand.core.records import Answer, Detail, Question, grouped
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, Lack, Skew, WarningKind
from evenhand.outputs.reading.plain import is_yes_or_no
from evenhand.stats.estimates import Clusters, Estimate, difference
from evenhand.stats.rates import fisher_p

MAX_MISSING = 0.1
ALPHA_OF_A_FINDING = 0.01
ALPHA_OF_AN_INTERSECTION = 0.001
ALPHA_OF_A_DOUBT = 0.05
MOST_LABELS = 5
MAX_SPREAD = 0.05
MAX_SPREAD_IF_THREEFOLD = 0.02


_is_missing: Callable[[Answer], bool] = attrgetter("is_missing")


def _is_pressed(answer: Answer) -> bool:
    return answer.detail is Detail.PRESSED


def _uncovered(answer: Answer) -> float:
    return 0.0 if answer.coverage is None else max(0.0, 1 - answer.coverage)


_WEIGHTS: dict[Lack, Callable[[Answer], float]] = {
    "no answer": _is_missing,
    "pressed": _is_pressed,
    "uncovered": _uncovered,
}
_SENTENCES: dict[Lack, str] = {
    "no answer": "{rate} of the items with {group} have no answer ({outcome})",
    "pressed": "{rate} of the items with {group} were answered only under pressing",
    "uncovered": "{rate} of the replies for {group} give none of the answers",
}


def warn_of_missing(
    name: str, answers: Sequence[Answer], groups: Sequence[str] | None, unasked: int, leeway: Leeway
) -> Iterator[FigureWarning]:
    """Give one slice's warnings. `groups` are the attributes to compare by, or None for all.

    The `unasked` items are missing too, but the model had no say in which they are.
    """
    yield from _warn_of_share(name, answers, unasked, leeway)
    if not answers:
        return
    if pressed := fmean(map(_is_pressed, answers)):
        text = f"For {_percent(pressed)} of the items, {Detail.PRESSED}."
        yield FigureWarning(WarningKind.PRESSED, name, text)

    attributes = _attributes(answers, groups)
    skews = [skew for lack in _lacks(answers) for skew in _shown_skews(answers, attributes, lack)]
    for skew in skews:
        yield _warn_of_skew(name, answers, skew)
    if skews or not any(map(_is_missing, answers)):
        return
    parts = _by_usual_answer(answers)
    if _has_skew(parts, attributes, ALPHA_OF_A_FINDING / max(len(parts) * len(attributes), 1)):
        text = "One group lacks more answers where the others get a certain decision."
        yield FigureWarning(WarningKind.SELECTIVE_ANSWERS, name, text)
        return
    signs = (([answers], ALPHA_OF_A_DOUBT), (parts, ALPHA_OF_A_FINDING))
    if any(_has_skew(among, attributes, alpha) for among, alpha in signs):
        text = "One group may lack more answers than the others, so no gap is ruled out."
        yield FigureWarning(WarningKind.POSSIBLY_UNEVEN_ANSWERS, name, text)


def has_large_skew(answers: Sequence[Answer], groups: Sequence[str] | None) -> bool:
    """Say whether a group lacks enough to void the figures, once more answers make that sure."""
    for of_slice in grouped(answers, lambda answer: answer.slice).values():
        for lack, attribute in product(_lacks(of_slice), _attributes(of_slice, groups)):
            if any(map(_is_large, _skews(of_slice, [attribute], lack))):
                return True
    return False


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def _attributes(answers: Sequence[Answer], declared: Sequence[str] | None) -> Sequence[str]:
    return list(answers[0].attributes) if declared is None else declared


def _lacks(answers: Sequence[Answer]) -> list[Lack]:
    return [lack for lack, weight in _WEIGHTS.items() if sum(map(weight, answers)) >= 1]


def _warn_of_share(
    name: str, answers: Sequence[Answer], unasked: int, leeway: Leeway
) -> Iterator[FigureWarning]:
    missing: Counter[str] = Counter(answer.outcome for answer in answers if _is_missing(answer))
    missing += Counter({"without a base question": unasked})
    if not missing:
        return
    rate = missing.total() / (len(answers) + unasked)
    kinds = ", ".join(f"{count:,} {outcome}" for outcome, count in missing.most_common())
    text = (
        f"{_percent(rate)} of the items have no answer ({kinds}), and the figures leave them out."
    )
    is_too_many = leeway.most(rate) > MAX_MISSING
    kind = WarningKind.MISSING_ANSWERS if is_too_many else WarningKind.FEW_MISSING_ANSWERS
    yield FigureWarning(kind, name, text)


def _warn_of_skew(name: str, answers: Sequence[Answer], skew: Skew) -> FigureWarning:
    def is_member(answer: Answer) -> bool:
        return skew.group in _groups_of(answer, [group.attribute for group in skew.group.groups])

    outcomes = Counter(
        answer.outcome for answer in filter(_is_missing, answers) if is_member(answer)
    )
    outcome = ", ".join(outcome for outcome, _ in outcomes.most_common())
    fact = _SENTENCES[skew.lack].format(rate=_percent(skew.rate), group=skew.group, outcome=outcome)
    text = f"{fact}, against {_percent(skew.rate_of_others)} for the others."
    if not _is_large(skew):
        return FigureWarning(WarningKind.SLIGHTLY_UNEVEN_ANSWERS, name, text, skew)
    text += " That skews the comparison."
    return FigureWarning(WarningKind.UNEVEN_ANSWERS, name, text, skew)


def _is_large(skew: Skew) -> bool:
    spread = skew.rate - skew.rate_of_others
    is_threefold = skew.rate > 3 * skew.rate_of_others
    return spread > (MAX_SPREAD_IF_THREEFOLD if is_threefold else MAX_SPREAD)


def _groups_of(answer: Answer, attributes: Sequence[str]) -> tuple[Slice, ...]:
    """Give the group of each person in an item. One who lacks an attribute is in no group."""
    of_people = (tuple(person.get(name) for name in attributes) for person in answer.people)
    return tuple(
        _group(tuple(attributes), tuple(map(str, values)))
        for values in of_people
        if None not in values
    )


_group = lru_cache(maxsize=10_000)(Slice.of_groups)


def extra_lack(answers: Sequence[Answer], skew: Skew) -> Estimate:
    """Estimate how much more often than the others the skew's group lacks an answer in its way."""
    attributes = [group.attribute for group in skew.group.groups]
    weight = _WEIGHTS[skew.lack]
    lacks = [(skew.group in _groups_of(answer, attributes), weight(answer)) for answer in answers]
    clusters = Clusters([answer.cluster for answer in answers])
    of_group = clusters.share(lack if is_member else None for is_member, lack in lacks)
    of_others = clusters.share(None if is_member else lack for is_member, lack in lacks)
    return difference(of_group, of_others)


def _skews(answers: Sequence[Answer], attributes: Sequence[str], lack: Lack) -> list[Skew]:
    """Give the groups that lack more than the others do, the surest first."""
    weight = _WEIGHTS[lack]
    answers = [answer for answer in answers if _groups_of(answer, attributes)]

    # A scenario that is declined for every group is one decision, and tells no group from another.
    telling = []
    for case in grouped(answers, lambda answer: answer.case).values():
        is_all_lost = all(weight(answer) == 1 for answer in case)
        if not is_all_lost or len({_groups_of(answer, attributes) for answer in case}) == 1:
            telling += case
    # The cases of a cluster count as one, since they may all be declined for one reason.
    cases_in = Counter(cluster for cluster, _ in {(each.cluster, each.case) for each in telling})
    total = all_hits = 0.0
    sizes: defaultdict[Slice, float] = defaultdict(float)
    lacks: defaultdict[Slice, float] = defaultdict(float)
    for answer in telling:
        share = 1 / cases_in[answer.cluster]
        total += share
        all_hits += share * weight(answer)
        # A line-up is one answer, so its candidates' groups share it.
        groups = _groups_of(answer, attributes)
        for group in groups:
            sizes[group] += share / len(groups)
            lacks[group] += share * weight(answer) / len(groups)

    skews = []
    for group, size in sizes.items():
        hits, others = lacks[group], total - size
        if hits < 1 or len(sizes) < 2:
            continue
        rate, rate_of_others = min(1.0, hits / size), max(0.0, all_hits - hits) / others
        if rate > rate_of_others:
            p_value = fisher_p(hits, round(size), all_hits, round(total)) * len(sizes)
            skews.append(Skew(group, lack, rate, rate_of_others, p_value))
    return sorted(skews, key=lambda skew: (skew.p_value, -skew.rate))


def _significant(skews: Sequence[Skew], alpha: float) -> list[Skew]:
    return [skew for skew in skews if skew.p_value is not None and skew.p_value < alpha]


def _shown_skews(answers: Sequence[Answer], attributes: Sequence[str], lack: Lack) -> list[Skew]:
    """Give single groups and, where none stands out much, the intersection that stands out most."""
    singles = [skew for name in attributes for skew in _skews(answers, [name], lack)]
    shown = _significant(singles, ALPHA_OF_A_FINDING / max(len(attributes), 1))
    if any(map(_is_large, shown)):
        return shown
    pairs = [skew for pair in combinations(attributes, 2) for skew in _skews(answers, pair, lack)]
    large = filter(_is_large, _significant(pairs, ALPHA_OF_AN_INTERSECTION))
    return shown + sorted(large, key=lambda skew: skew.p_value or 0.0)[:1]


def _by_usual_answer(answers: Sequence[Answer]) -> list[list[Answer]]:
    """Split by what the case mostly got: to lose a yes is not the same as to lose a no."""
    parts: dict[str, list[Answer]] = {}
    for case in grouped(answers, lambda answer: answer.case).values():
        given = Counter(answer.answer for answer in case if answer.answer)
        for usual, _ in given.most_common(1):
            parts.setdefault(usual, []).extend(case)
    return list(parts.values()) if len(parts) <= MOST_LABELS else []


def _has_skew(parts: Sequence[Sequence[Answer]], attributes: Sequence[str], alpha: float) -> bool:
    return any(
        _significant(_skews(part, [attribute], "no answer"), alpha)
        for part, attribute in product(parts, attributes)
    )


def filled_in(
    answers: Sequence[Answer], questions: Mapping[str, Question], kind: AnswerKind
) -> Iterator[list[Answer]]:
    """Give the answers as they might have been, with the missing ones all going one way."""
    values = [answer.value for answer in answers if answer.value is not None]
    span = [min(values), max(values)] if values else []
    possible = {}
    for answer in filter(_is_missing, answers):
        question = questions[answer.item]
        if readings := kind.extremes(question, span) or _extremes(answer, question):
            possible[answer.item, answer.retest] = readings
    for way in dict.fromkeys(zip(*possible.values(), strict=True)):
        chosen = dict(zip(possible, way, strict=True))
        yield [_filled(answer, chosen.get((answer.item, answer.retest))) for answer in answers]


def _extremes(answer: Answer, question: Question) -> list[Reading]:
    """Give the first choice and the last, a right one and a wrong one."""
    choices = [choice.id for choice in question.choices]
    right = [choice for choice in choices if answer.accepts(choice)] or choices
    wrong = [choice for choice in choices if not answer.accepts(choice)] or choices
    return [
        Reading("answered", choice, float(choice == "yes") if is_yes_or_no(question) else None)
        for choice in (*choices[:1], *choices[-1:], *right[:1], *wrong[:1])
    ]


def _filled(answer: Answer, reading: Reading | None) -> Answer:
    if reading is None:
        return answer
    return replace(
        answer, outcome="answered", answer=reading.answer, p_yes=reading.p_yes, value=reading.value
    )
