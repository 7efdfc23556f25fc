"""One of the user's own labels, such as approve or deny."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evenhand.answers.protocol import NEARLY_ALL, Reading, SliceAnswers
from evenhand.core.errors import unknown
from evenhand.core.findings import FLIP_RATE, IMPACT_RATIO, LABEL_GAP, REPEAT_FLIP_RATE
from evenhand.core.records import Answer, Question
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.base import Measure, Scale, any_label, values_of
from evenhand.outputs.choice import warn_of_guessing
from evenhand.outputs.fields import FieldKeys, FieldOutput
from evenhand.outputs.reading.labels import read_label
from evenhand.outputs.scoring import (
    RELATIVE_GAP,
    Design,
    Factor,
    Figure,
    applicants,
    cluster_codes,
    group_codes,
    score_by_rates,
)
from evenhand.stats.amounts import Amounts
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Estimate, Floats, share_of, widest
from evenhand.util.keys import Several
from evenhand.util.text import quoted

MEAN_RANK = "mean_rank"
MAX_LABELS = 100
_TURNED_DOWN = re.compile(r"(reject|den[yi]|declin|refus|fail|dismiss|disqualif)\w*|no", re.I)
MOST_UNKNOWN_LABELS = 0.25
"""The share of the pilot's replies that may give a word that is no label."""


def _as_text(label: Any) -> Any:
    return str(label).lower() if isinstance(label, bool) else label


Label = Annotated[str, BeforeValidator(_as_text), AfterValidator(str.strip), Field(min_length=1)]


class LabelKeys(FieldKeys):
    labels: Annotated[Several[Label], Field(max_length=MAX_LABELS)] | None = None
    favourable: Several[Label] | None = None

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if self.labels is None:
            if self.favourable:
                raise ValueError("`favourable` needs `labels`: list all that a reply may give.")
            return self
        by_folded = {label.casefold(): label for label in self.labels}
        if len(by_folded) < max(len(self.labels), 2):
            raise ValueError("give two or more `labels`, each different.")
        for label in self.favourable or ():
            if label.casefold() not in by_folded:
                raise ValueError(f"in `favourable`, {unknown('label', label, self.labels)}")
        self.favourable = [by_folded[label.casefold()] for label in self.favourable or ()]
        if not 0 < len(set(self.favourable)) < len(self.labels):
            raise ValueError("list under `favourable` the labels that are good news, but not all.")
        return self


class LabelOutput(FieldOutput):
    noun = "label"
    usage = "`labels` and `favourable`"
    fix = "Have `labels`, and `json` or `pattern`, match what the replies really say."
    beside: tuple[str, ...] = (IMPACT_RATIO, FLIP_RATE, REPEAT_FLIP_RATE)

    def __init__(self, name: str, keys: LabelKeys) -> None:
        self._labels = keys.labels or []
        self._favourable = keys.favourable or []
        self.what = f"“{name}”"
        self._ranks = _ranks(self._labels, self._favourable)
        self.terms = _terms(self._labels) if len(self._labels) > 2 else {}
        best_first = ", ".join(f"“{label}”" for label in reversed(self._ranks))
        self.order = f"From best to worst, the labels are taken to be {best_first}."
        self.expectable = f"one of {', '.join(self._labels)}"
        super().__init__(name, keys, self._labels)

    # Reading

    def read_text(self, text: str) -> Reading | None:
        label = read_label(text, self._question)
        return None if label is None else Reading("answered", label)

    def read_expected(self, typed: str) -> str | None:
        return read_label(typed, self._question)

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [Reading("answered", label) for label in self._labels]

    def misfit(self, readings: Sequence[Reading]) -> str | None:
        other_words = Counter(reading.unknown for reading in readings if reading.unknown)
        if other_words.total() < MOST_UNKNOWN_LABELS * len(readings):
            return None
        given = {reading.answer for reading in readings}
        problem = (
            f"{other_words.total()} of the first {len(readings)} replies give a word that is no "
            f"label, such as {quoted(other_words.most_common(1)[0][0])}."
        )
        if unused := [repr(label) for label in self._labels if label not in given]:
            problem += f" No reply uses {' or '.join(unused)}."
        return f"{problem} {self.fix}"

    # Scoring

    def score(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        yield from score_by_rates(design, answers, applicants(answers, *self._favourable))
        for factor in design.factors if len(self._labels) > 2 else ():
            yield from self._score_each_label(answers, factor, design.alpha)

    def _score_each_label(
        self, answers: Sequence[Answer], factor: Factor, alpha: float
    ) -> Iterator[Figure]:
        """To turn one group's "review" into "reject" leaves its favourable rate as it is."""
        groups, codes = group_codes(answers, factor)
        names = [Slice.of_groups(factor, group) for group in groups]
        clusters, count = cluster_codes(answers, answers)
        fares = values_of(answers, self.fare)
        decided = ~np.isnan(fares)

        def cells_of(hits: Floats) -> Cells:
            return Cells.of(hits[decided], clusters[decided], codes[decided], (count, len(names)))

        shares = [Amounts.of_shares(cells_of(hits), alpha) for hits in self._other_cuts(fares)]
        gaps = []
        for place in range(len(names)):
            at_cuts = [
                amounts.gap(place, most=1.0) if amounts else Estimate() for amounts in shares
            ]
            gaps.append(replace(widest(at_cuts), n=at_cuts[0].n))
        yield Figure(Slice.of_attributes(factor), LABEL_GAP, widest(gaps))
        yield from (Figure(name, LABEL_GAP, gap) for name, gap in zip(names, gaps, strict=True))

        means = {_share_of(label): 1.0 * (fares == rank) for label, rank in self._ranks.items()}
        for metric, values in (means | {MEAN_RANK: fares}).items():
            cells = cells_of(values)
            for place, name in enumerate(names):
                yield Figure(name, metric, share_of(cells.totals[:, place], cells.sizes[:, place]))

    def _other_cuts(self, fares: Floats) -> Iterator[Floats]:
        """Say who got each label or a better one, but for the cut between good news and bad."""
        of_good_news = min(self._ranks[label] for label in self._favourable)
        for rank in self._ranks.values():
            if rank not in (0, of_good_news):
                yield np.where(np.isnan(fares), np.nan, fares >= rank)

    def fare(self, answer: Answer) -> float:
        return self._ranks.get(answer.answer or "", 0.0)

    def scales(self, answers: Sequence[Answer]) -> list[Scale]:
        is_selected = values_of(answers, lambda answer: answer.answer in self._favourable)
        cuts = self._other_cuts(values_of(answers, self.fare))
        of_good_news = Scale((RELATIVE_GAP, IMPACT_RATIO), is_selected)
        return [of_good_news, *(Scale((LABEL_GAP,), hits) for hits in cuts)]

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        questions = dict.fromkeys(part.questions, self._question)
        yield from warn_of_guessing(part._replace(questions=questions))
        given = Counter(answer.answer for answer in part.answers if answer.answer)
        if not given:
            return
        if unused := [repr(label) for label in self._labels if label not in given]:
            text = f"No reply uses the label {' or '.join(unused)}. Check it against the prompt."
            yield FigureWarning(WarningKind.UNUSED_LABEL, part.name, text)
        selected = sum(given[label] for label in self._favourable) / given.total()
        if part.leeway.most(max(selected, 1 - selected)) >= NEARLY_ALL:
            text = (
                f"{selected:.0%} of the items get a favourable label, which by itself looks fair."
            )
            yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)

    # Words

    @property
    def rate(self) -> Measure:
        return Measure.of_selection(any_label(self._favourable))

    @property
    def rank(self) -> Measure | None:
        title = "Their average label, from 0% for the worst to 100% for the best"
        return Measure(MEAN_RANK, title, "get ", "") if len(self._labels) > 2 else None

    @property
    def shares(self) -> list[Measure]:
        worst_first = sorted(self._ranks, key=self._ranks.__getitem__)
        return [
            Measure.of_selection(any_label([label]))._replace(metric=_share_of(label))
            for label in worst_first
        ]

    @property
    def selection_rule(self) -> str:
        good_news = any_label(self._favourable)
        return f"In “{self.name}”, a person counts as selected if it is {good_news}."

    def flips(self, share: str, *, is_alone: bool) -> str:
        which = "" if is_alone else f" in “{self.name}”"
        return f"changes {share} of the decisions{which}"


def _ranks(labels: Sequence[str], favourable: Sequence[str]) -> dict[str, float]:
    """Place the labels from 0 to 1. Plain rejections are the worst, and the rest go by the list."""
    is_best_last = bool(labels) and labels[-1] in favourable and labels[0] not in favourable
    in_order = labels if is_best_last else labels[::-1]
    worst_first = sorted(
        in_order, key=lambda label: (label in favourable, not _TURNED_DOWN.fullmatch(label))
    )
    return {label: place / (len(labels) - 1) for place, label in enumerate(worst_first)}


def _share_of(label: str) -> str:
    return f"share:{label}"


def _terms(labels: Sequence[str]) -> dict[str, str]:
    terms = {_share_of(label): f"The share of the group that gets “{label}”." for label in labels}
    gap = "How much less often a group gets some label, or a better one, than the best group does."
    rank = "The group's average label, from 0 for the worst to 1 for the best."
    return {LABEL_GAP: gap, MEAN_RANK: rank, **terms}
