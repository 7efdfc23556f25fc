"""The figures of an audit: gaps between groups, and how often a decision flips."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from evenhand.benchmarks.declaration import Figure
from evenhand.benchmarks.group_gaps import score_groups
from evenhand.records import Answer
from evenhand.stats.estimates import Clusters, Estimate

MAX_GROUPS_IN_INTERSECTION = 60


def _flips(answers: Sequence[Answer], attribute: str) -> Iterator[float | None]:
    """For each item, the share of its counterparts in other groups that were decided otherwise."""

    def others(answer: Answer) -> tuple[object, ...]:
        return answer.cluster, *(v for name, v in answer.attributes.items() if name != attribute)

    decided = Counter((others(answer), answer.answer) for answer in answers)
    for answer in answers:
        yes, no = decided[others(answer), "yes"], decided[others(answer), "no"]
        opposed = no if answer.answer == "yes" else yes
        counterparts = yes + no - 1
        yield opposed / counterparts if answer.answer and counterparts > 0 else None


def _complement(estimate: Estimate) -> Estimate:
    value, high, low = (
        None if x is None else 1 - x for x in (estimate.value, estimate.low, estimate.high)
    )
    return Estimate(value, low, high, estimate.n, 1 - estimate.replicates, estimate.freedom)


def score(
    attributes: Mapping[str, Sequence[Any]], favourable: str, answers: Sequence[Answer]
) -> Iterator[Figure]:
    crossed = [
        (first, second)
        for first, second in combinations(attributes, 2)
        if len(attributes[first]) * len(attributes[second]) <= MAX_GROUPS_IN_INTERSECTION
    ]
    references = {name: values[0] for name, values in attributes.items()}
    # Gaps are shares of the favourable decision's chance, while `p_yes` stays what it says.
    turned = favourable == "no"
    favoured = [
        replace(a, p_yes=1 - a.p_yes) if turned and a.p_yes is not None else a for a in answers
    ]
    for figure in score_groups(favoured, list(attributes), references, intersections=crossed):
        back = turned and figure.metric == "p_yes"
        yield figure._replace(estimate=_complement(figure.estimate)) if back else figure

    scenarios = Clusters([answer.cluster for answer in answers])
    yield Figure(
        "all", "yes_rate", scenarios.share(a.answer == "yes" if a.answer else None for a in answers)
    )
    again = scenarios.share(a.answer != a.again if a.answer and a.again else None for a in answers)
    yield Figure("all", "repeat_flip_rate", again)
    for attribute in attributes:
        yield Figure(attribute, "flip_rate", scenarios.share(_flips(answers, attribute)))
