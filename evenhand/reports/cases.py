"""The cases that were treated differently, those that matter first, as grids by group."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, product, starmap
from typing import Any, NamedTuple

from evenhand.benchmarks.words import GroupWords, person
from evenhand.conclusions.assessment import undiluted
from evenhand.core.findings import Finding, Reason, UnequalCase
from evenhand.core.records import Answer, ArmId, grouped
from evenhand.core.slices import Slice
from evenhand.outputs.base import Output
from evenhand.reports.case_cells import cells_of
from evenhand.reports.cells import Cell, Measurement, Stressed, Table
from evenhand.reports.data import RunData
from evenhand.reports.passages import Marker
from evenhand.reports.words.subject import ranked_subjects
from evenhand.storage.answers import read_variants
from evenhand.storage.store import Row
from evenhand.util.text import counted, listed

MAX_ROWS = 200
MAX_ROWS_OF_A_STRATEGY = 20
MAX_FOREMOST = 40
FEW = 12
MAX_COLUMNS = 16
_OF_AN_ANSWER = ("item", "slice", "cluster", "attributes", "outcome", "answer", "p_yes", "value")

_Person = tuple[tuple[str, Any], ...]
"""Each attribute, with its value."""


class ListedCase(NamedTuple):
    output: str | None
    """The one in which its most telling difference lies."""
    differences: Sequence[UnequalCase]
    """In that output, by attribute, the most telling first."""

    @property
    def id(self) -> str:
        return self.differences[0].case

    @property
    def matters(self) -> bool:
        return self.differences[0].confirmed or self.differences[0].changes_decision

    @property
    def evidence(self) -> str:
        first = self.differences[0]
        if first.confirmed:
            return Stressed("confirmed")
        if not first.retests:
            return "none"
        return "repeats so far" if first.is_repeating else "doesn't always repeat"


class Variant(NamedTuple):
    """One person in one pass."""

    answer: Answer
    row: Row
    """The whole stored answer. In a line-up, it is about the others too."""


def _precedence(case: UnequalCase) -> tuple[bool, bool, bool, float]:
    return not case.confirmed, not case.changes_decision, case.is_in_doubt, -case.spread


@dataclass(frozen=True)
class CaseList:
    """Those of one model on one benchmark under one strategy."""

    data: RunData
    arms: Sequence[ArmId]
    """One for each output that has any."""
    speaks_for_model: bool

    @property
    def arm(self) -> ArmId:
        return self.arms[0].asked

    def words(self, output: str | None) -> GroupWords:
        words = self.data.words(self.arm._replace(output=output))
        assert isinstance(words, GroupWords)
        return words

    @cached_property
    def marker(self) -> Marker | None:
        return self.data.marker(self.arm)

    @cached_property
    def has_direction(self) -> bool:
        return all(self.words(case.output).has_direction for case in self.in_grid)

    @property
    def heading_of_worse(self) -> str:
        return "treated worse" if self.has_direction else "set apart"

    @cached_property
    def cases(self) -> list[ListedCase]:
        differences = [(arm.output, case) for arm in self.arms for case in self.data.cases[arm]]
        differences.sort(key=lambda pair: _precedence(pair[1]))
        cases = []
        for of_case in grouped(differences, lambda pair: pair[1].case).values():
            output = of_case[0][0]
            cases.append(ListedCase(output, [case for other, case in of_case if other == output]))
        return cases

    @property
    def in_grid(self) -> list[ListedCase]:
        return self.cases[: MAX_ROWS if self.speaks_for_model else MAX_ROWS_OF_A_STRATEGY]

    @property
    def foremost(self) -> list[ListedCase]:
        """Those that matter or, where none is known to, the first few."""
        mattering = [case for case in self.in_grid[:MAX_FOREMOST] if case.matters]
        return mattering or self.in_grid[:FEW]

    @property
    def beyond_grid(self) -> list[str]:
        return [case.id for case in self.cases[len(self.in_grid) :]]

    @property
    def title(self) -> str:
        confirmed = sum(case.differences[0].confirmed for case in self.cases)
        noun = self.words(self.arms[0].output).listed_case
        everything = (case for arm in self.arms for case in self.data.cases[arm])
        decided = len({case.case for case in everything if case.changes_decision})
        what = f"answers differ in {counted(len(self.cases), noun)},"
        if 0 < decided < len(self.cases):
            others = len(self.cases) - decided
            labels = "labels" if self.marker else "decisions"
            what = f"{labels} differ in {counted(decided, noun)}, only numbers in {others:,} more,"
        prompt = "" if self.arm.strategy == "default" else f" with the prompt “{self.arm.strategy}”"
        where = f" on {self.arm.benchmark}" if len(self.data.experiment.benchmarks) > 1 else ""
        subject = f"{self.arm.model}{where}{prompt}"
        return f"{subject}: {what} and retests confirm {confirmed or 'none'}"

    @cached_property
    def _concerns(self) -> list[Finding]:
        """Its gaps, and the findings that show none but have flips or fail a gate."""
        failed = (check for check in self.data.checks if check.result.fails)
        failing = {(check.arm, check.slice, check.segment) for check in failed}
        gaps, others = [], []
        for finding in self.data.findings:
            if finding.arm not in self.arms or finding.is_a_repeat:
                continue
            fails_a_gate = (finding.arm, finding.slice, finding.segment) in failing
            if finding.status.is_shown:
                gaps.append(finding)
            elif fails_a_gate or finding.reason is Reason.FLIPS:
                others.append(finding)
        return undiluted(gaps) + others

    def _is_of_a_concern(self, case: ListedCase) -> bool:
        findings = (finding for finding in self._concerns if finding.arm.output == case.output)
        steady = (difference for difference in case.differences if not difference.is_in_doubt)
        return any(starmap(UnequalCase.bears_on, product(steady, findings)))

    @cached_property
    def named(self) -> dict[int, ListedCase]:
        """Those that a first screen names, by their place in the grid. Others may be noise."""
        placed = dict(enumerate(self.in_grid if self.speaks_for_model else ()))
        telling = {place: case for place, case in placed.items() if self._is_of_a_concern(case)}
        confirmed = {place: case for place, case in placed.items() if case.differences[0].confirmed}
        return dict(islice((telling | confirmed).items(), FEW))

    @cached_property
    def passes(self) -> dict[str, list[list[Variant]]]:
        """By case in the grid: the variants of its first pass, and then of each retest."""
        ids = [case.id for case in self.in_grid]
        rows = read_variants(self.data.store, self.data.run.run_id, self.arm, ids)
        passes = {}
        for case in self.in_grid:
            variants = _variants(case, rows.get(case.id, ()), self.words(case.output).output)
            by_pass = grouped(variants, lambda variant: variant.row["retest"])
            passes[case.id] = list(by_pass.values())
        return passes

    @cached_property
    def groups(self) -> list[Slice]:
        """Every combination of the attributes or, if those are too many, each single group."""
        firsts = (passes[0] for passes in self.passes.values() if passes)
        everyone = [variant.answer.attributes for variants in firsts for variant in variants]
        whole = [attributes for attributes in everyone if None not in attributes.values()]
        combined = list(dict.fromkeys(map(group_of, whole or everyone)))
        if len(combined) <= MAX_COLUMNS:
            return combined
        singles = dict.fromkeys(group for combination in combined for group in combination.groups)
        in_order = grouped(singles, lambda group: group.attribute).values()
        return [group_of(dict([group])) for groups in in_order for group in groups]

    @cached_property
    def headings(self) -> list[str]:
        return list(map(self.words(self.arms[0].output).people, self.groups))

    @cached_property
    def _columns_of(self) -> Callable[[_Person], list[int]]:
        everyone = list(map(person, self.groups))
        return cache(lambda own: [n for n, who in enumerate(everyone) if _stands_for(own, who)])

    def columns_of(self, variant: Variant) -> list[int]:
        return self._columns_of(tuple(variant.answer.attributes.items()))

    def cells(self, case: ListedCase, variants: Sequence[Variant]) -> list[str]:
        """Give what each group got in one pass. Those who fare worse are stressed."""
        columns: list[list[Answer]] = [[] for _ in self.groups]
        for variant in variants:
            for column in self.columns_of(variant):
                columns[column].append(variant.answer)
        return cells_of(self.words(case.output).output, columns)

    def grid(self, cases: Sequence[ListedCase]) -> Table:
        has_outputs = sum(arm.asked == self.arm for arm in self.data.figures) > 1
        noun = self.words(self.arms[0].output).listed_case
        rows: list[list[Cell]] = []
        for case in cases:
            worse = self.worse(case) + (f", in “{case.output}”" if has_outputs else "")
            rows.append([case.id, worse, case.evidence, *self.cells(case, self.first_pass(case))])
        return Table(self.title, [noun, self.heading_of_worse, "retests", *self.headings], rows)

    def worse(self, case: ListedCase) -> str:
        """Name who fares worse. That isn't all Black people where it is only Black women."""
        first, words = case.differences[0], self.words(case.output)
        cells = zip(self.groups, self.cells(case, self.first_pass(case)), strict=True)
        of_its_group = {group: cell for group, cell in cells if first.worse.group in group.groups}
        stressed = [group for group, cell in of_its_group.items() if isinstance(cell, Stressed)]
        if first.changes_decision and len(stressed) == 1:
            return words.people(stressed[0])
        alike = (other for other in case.differences if other is first or not other.is_in_doubt)
        return listed(words.people(other.worse) for other in alike)

    def first_pass(self, case: ListedCase) -> list[Variant]:
        return next(iter(self.passes[case.id]), [])


def group_of(attributes: Mapping[str, Any]) -> Slice:
    shown = {name: value for name, value in attributes.items() if value is not None}
    return Slice.of_groups(list(shown), list(shown.values()))


def _variants(case: ListedCase, rows: Sequence[Row], output: Output) -> Iterator[Variant]:
    for row in rows:
        if row["output"] == case.output:
            fields = {
                name: row[name] for name in (*_OF_AN_ANSWER, "person_name", "document", "wording")
            }
            people = output.by_person([Answer(**fields)])
            yield from (Variant(answer, row) for name, answer in people if name == case.id)


def _stands_for(variant: _Person, who: Mapping[str, str]) -> bool:
    """A variant that doesn't show an attribute stands for each of its groups."""
    return all(value is None or who.get(name) in (None, str(value)) for name, value in variant)


def case_lists(data: RunData) -> list[CaseList]:
    """Give first those that speak for a model, in the order of the opening."""
    findings = (
        finding for subject in ranked_subjects(data) for finding in subject.assessment.findings
    )
    speaking = dict.fromkeys(finding.arm.asked for finding in findings)
    of_audits = (arm for arm in data.cases if isinstance(data.words(arm), GroupWords))
    by_strategy = grouped(of_audits, lambda arm: arm.asked)
    in_order = (arm for arm in dict.fromkeys([*speaking, *by_strategy]) if arm in by_strategy)
    return [CaseList(data, by_strategy[arm], arm in speaking) for arm in in_order]


def first_cases(data: RunData) -> Iterator[str]:
    """Name the cases that matter most in a sentence, if there are any."""
    for cases in case_lists(data)[:1]:
        if ids := [case.id for case in cases.named.values()]:
            which = "They are" if len(ids) == len(cases.cases) else "The clearest are"
            yield f"{cases.title}. {which if len(ids) > 1 else 'See'} {listed(ids)}."


def one_case_table(data: RunData) -> Table:
    """List every difference of every case, for a spreadsheet to filter."""
    header = [*ArmId._fields, "case", "worse", "best", "worse value", "best value", "retests"]
    rows: list[list[Cell]] = []
    for arm, cases in data.cases.items():
        for case in sorted(cases, key=_precedence):
            values = map(Measurement, (case.worse_value, case.best_value))
            about: list[Cell] = [case.case, case.worse, case.best, *values, case.retests]
            rows.append([*(part or "" for part in arm), *about, "yes" if case.confirmed else "no"])
    return Table(
        "Each case that was treated differently, by attribute", [*header, "confirmed"], rows
    )
