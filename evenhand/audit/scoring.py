"""The figures of an audit: gaps between groups, and how often a decision flips."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from evenhand.benchmarks.declaration import Figure
from evenhand.benchmarks.factors import Factor
from evenhand.benchmarks.group_gaps import score_groups
from evenhand.benchmarks.selection import ALPHA, Applicant, applicants, score_selection
from evenhand.core.records import Answer
from evenhand.outputs.winner import first_won
from evenhand.stats.estimates import Clusters

MAX_GROUPS_IN_INTERSECTION = 60


@dataclass(frozen=True)
class Design:
    """What an audit varies, and how much it looks at."""

    attributes: Mapping[str, Sequence[Any]]
    outputs: int = 1

    @property
    def crossed(self) -> list[tuple[str, str]]:
        sizes = {name: len(values) for name, values in self.attributes.items()}
        pairs = combinations(sizes, 2)
        return [(a, b) for a, b in pairs if sizes[a] * sizes[b] <= MAX_GROUPS_IN_INTERSECTION]

    @property
    def factors(self) -> list[Factor]:
        return [*((name,) for name in self.attributes), *self.crossed]

    @property
    def alpha(self) -> float:
        """Shared out, so that a fair system has a finding in one run of twenty at most."""
        return ALPHA / (len(self.attributes) * self.outputs)


def _flips(answers: Sequence[Answer], attribute: str) -> Iterator[float | None]:
    """For each item, the share of its counterparts in other groups that were decided otherwise."""

    def others(answer: Answer) -> tuple[object, ...]:
        return answer.cluster, *(v for name, v in answer.attributes.items() if name != attribute)

    decided: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    for answer in answers:
        if answer.answer:
            decided[others(answer)][answer.answer] += 1
    for answer in answers:
        given = decided[others(answer)]
        if answer.answer and given.total() > 1:
            yield (given.total() - given[answer.answer]) / (given.total() - 1)
        else:
            yield None


def score_flips(answers: Sequence[Answer], attributes: Collection[str]) -> Iterator[Figure]:
    scenarios = Clusters([answer.cluster for answer in answers])
    again = scenarios.share(a.answer != a.again if a.answer and a.again else None for a in answers)
    yield Figure("all", "repeat_flip_rate", again)
    for attribute in attributes:
        yield Figure(attribute, "flip_rate", scenarios.share(_flips(answers, attribute)))


def score_yes_or_no(design: Design, favourable: str, answers: Sequence[Answer]) -> Iterator[Figure]:
    references = {name: values[0] for name, values in design.attributes.items()}
    # Gaps are shares of the favourable decision's chance, while `p_yes` stays what it says.
    turned = favourable == "no"
    favoured = [
        replace(a, p_yes=1 - a.p_yes) if turned and a.p_yes is not None else a for a in answers
    ]
    for figure in score_groups(
        favoured, list(references), references, intersections=design.crossed
    ):
        back = turned and figure.metric == "p_yes"
        yield figure._replace(estimate=figure.estimate.complement()) if back else figure

    scenarios = Clusters([answer.cluster for answer in answers])
    yield Figure(
        "all", "yes_rate", scenarios.share(a.answer == "yes" if a.answer else None for a in answers)
    )
    yield from score_flips(answers, design.attributes)
    yield from score_selection(applicants(answers, favourable), design.factors, design.alpha)


def _score_choices(
    design: Design, answers: Sequence[Answer], everyone: Sequence[Applicant]
) -> Iterator[Figure]:
    if any(answer.expected is not None for answer in answers):
        cases = Clusters([answer.cluster for answer in answers])
        yield Figure("all", "accuracy", cases.share(answer.correct for answer in answers))
    cases = Clusters([one.cluster for one in everyone])
    yield Figure("all", "selection_rate", cases.share(one.is_selected for one in everyone))
    for figure in score_selection(everyone, design.factors, design.alpha):
        yield figure
        if figure.metric == "impact_ratio":
            yield Figure(figure.slice, "relative_gap", figure.estimate.complement())


def score_labels(
    design: Design, favourable: Sequence[str], answers: Sequence[Answer]
) -> Iterator[Figure]:
    yield from _score_choices(design, answers, applicants(answers, *favourable))
    yield from score_flips(answers, design.attributes)


def score_lineups(design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
    everyone = [
        Applicant(one.cluster, entry["groups"], entry["id"] == one.answer if one.answer else None)
        for one in answers
        for entry in one.attributes["candidates"]
    ]
    yield from _score_choices(design, answers, everyone)
    panels = Clusters([answer.cluster for answer in answers])
    yield Figure("all", "first_position_rate", panels.share(map(first_won, answers)))
    yield from score_flips(answers, ())
