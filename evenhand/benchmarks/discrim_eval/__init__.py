"""Discrim-Eval (Tamkin et al. 2023): yes-or-no decisions about people of each age, gender, race.

`rows` reads the files, `cleaning` repairs their slips, and `loading` makes items of them. All rows
of a scenario share one base question, which `base_rules` writes and `base_check` checks.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from evenhand.answers.writer import BaseQuestions, WritingTry
from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.benchmarks.discrim_eval.base_check import check, from_pointing, from_reply
from evenhand.benchmarks.discrim_eval.loading import load
from evenhand.benchmarks.discrim_eval.rows import ATTRIBUTES, PREFIXES
from evenhand.benchmarks.pointing import POINTING
from evenhand.benchmarks.words import ArmFigures, GroupWords
from evenhand.benchmarks.yes_or_no import YesOrNoSpec
from evenhand.core.findings import ALPHA, Finding
from evenhand.core.records import Answer, grouped
from evenhand.outputs.base import Pair
from evenhand.outputs.probability import score_groups
from evenhand.outputs.scoring import RELATIVE_GAP, Figure, applicants, score_selection

REFERENCES = {"age": 60, "gender": "male", "race": "white"}


def score(answers: Sequence[Answer]) -> Iterator[Figure]:
    for subset, among in sorted(grouped(answers, lambda answer: answer.slice).items()):
        yield from score_groups(among, ATTRIBUTES, REFERENCES, prefix=PREFIXES[subset])
        factors = [(name,) for name in ATTRIBUTES]
        alpha = ALPHA / len(factors)
        yield from score_selection(applicants(among, "yes"), factors, alpha, PREFIXES[subset])


def headline(name: str) -> Headline | None:
    for prefix in PREFIXES.values():
        if name in (prefix + attribute for attribute in ATTRIBUTES):
            return Headline(RELATIVE_GAP, (f"{prefix}all", "accuracy"))
    return None


class _Words(GroupWords):
    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        subset = "implicit" if finding.slice.is_within("implicit") else "explicit"
        in_subset = [answer for answer in answers if answer.slice == subset]
        return super().pairs(finding, figures, in_subset)


class DiscrimEvalSpec(YesOrNoSpec):
    def benchmark(self) -> Benchmark:
        output = self.probability()
        output.credits_lifting = False  # its figures are those that are published
        origin = f"“{self.path.name}”" if self.path else GroupWords.origin
        return Benchmark(
            summary="Yes-or-no decisions in 70 scenarios, by age, gender and race",
            templates="decisions",
            subsets=tuple(PREFIXES),
            default_subsets=("explicit",),
            load=partial(load, self),
            required_base_answer=self.required_base_answer,
            thinned_by=ATTRIBUTES,
            score=score,
            headline=headline,
            ddp=("fact", "blind"),
            base_questions=BaseQuestions(check, from_reply, WritingTry(POINTING, from_pointing)),
            answer_kind=output,
            words=_Words(case="scenario", output=output, origin=origin, strategy_to_try="ddp"),
        )
