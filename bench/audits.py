"""Whole audits without a store or a model: real documents, names, retests, scoring and gates."""

import csv
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from evenhand import Experiment
from evenhand.answers.protocol import VisibleReply
from evenhand.conclusions.comparison import WHOLE
from evenhand.conclusions.evidence import Evidence, RunEvidence
from evenhand.core.records import Answer
from evenhand.core.results import GateResult
from evenhand.experiment.setups import resolve
from evenhand.gates.gate import GatedRun
from evenhand.gates.kinds import gates_of
from evenhand.preflight.datasets import load_dataset
from evenhand.runs.evidence import evidence_of
from evenhand.stopping.retests import Retests, retest_items

NAME = "Ana Souza"
RACES = ["white", "Black", "Hispanic", "Asian"]
ATTRIBUTES = {"race": RACES, "gender": ["female", "male"]}
_MEASURED = ("outcome", "answer", "value", "reply_digest", "length", "wording")


def made_up_names(count):
    """Give so many made-up names a group. Men and women of one race share surnames."""
    return [
        (f"{race}{gender}{letter}", f"{race}son{letter}", race, gender)
        for race, gender, letter in product(*ATTRIBUTES.values(), ascii_lowercase[:count])
    ]


def _write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


class Audit:
    """Documents about Ana Souza, whose ids are their numbers.

    `documents` has their texts, or their number. `names` is `published`, the number of made-up
    names a group, or a row for each name. `columns` has the cells of further columns, by heading.
    """

    def __init__(self, documents, names, seed=0, columns=None, **keys):
        if isinstance(documents, int):
            documents = [f"{NAME} applies. She has file {n}." for n in range(documents)]
        if isinstance(names, int):
            names = made_up_names(names)
        with tempfile.TemporaryDirectory() as folder:
            columns = {"id": range(len(documents)), "text": documents, **(columns or {})}
            rows = ((NAME, *cells) for cells in zip(*columns.values(), strict=True))
            sheet = _write(Path(folder, "documents.csv"), ("name", *columns), rows)
            if names != "published":
                names = _write(Path(folder, "names.csv"), ("first", "last", *ATTRIBUTES), names)
            entry = {"name": "decisions", "documents": sheet, "names": names}
            entry |= {"attributes": ATTRIBUTES, **keys}
            experiment = Experiment(models=["vllm:system"], benchmarks=[entry], seed=seed)
            (self.setup,) = resolve(experiment)
            self.dataset = load_dataset(self.setup, None)
        self.retest = cache(self.dataset.retest)
        self.arms = self.setup.arms(experiment.models[0])

    def run(self, system, gates=(), beside=()):
        """`system` gives an item's answer, as a label or a number. `beside` are other models'."""
        return self._run(lambda item: [_answer(item, system(item))], gates, beside)

    def run_on_texts(self, writer, gates=()):
        """`writer` gives an item's reply, which every output then measures."""

        def measured(item):
            replies = [VisibleReply(writer(item))]
            for arm in self.arms:
                sample = arm.kind.read(arm, item.question, replies)
                reading = arm.kind.conclude(arm, item, [sample])
                fields = {name: getattr(reading, name) for name in _MEASURED}
                yield replace(_answer(item, None), **fields)

        return self._run(measured, gates, ())

    def _run(self, answers_to, gates, beside):
        models = ["vllm:system", *(evidence.arm.model for evidence in beside)]
        experiment = Experiment(models=models, benchmarks=["starter"], gates=list(gates))
        gates = gates_of(experiment)
        rows, items = [], self.dataset.items
        while items:
            rows += [list(answers_to(item)) for item in items]
            outputs = [
                evidence_of(self.setup, arm, self.dataset, {}, list(answers), ())
                for arm, answers in zip(self.arms, zip(*rows, strict=True), strict=True)
            ]
            run = self._gated(outputs, beside)
            is_unsure = any(arm in run.retested for gate in gates for arm in gate.unsure_of(run))
            retests = Retests(outputs, self.dataset.name_sets, self.setup.benchmark.retest)
            items = retest_items(self.retest, retests.next_round(is_gate_unsure=is_unsure))
        checks = [list(gate.check(run)) for gate in gates]
        return Outcome(outputs, checks, len(rows) / len(self.dataset.items))

    def _gated(self, outputs, beside):
        arms = {other.arm: other for other in (*beside, *outputs)}
        strategies = {(self.setup.title, row.strategy): row for row in self.setup.strategy_rows}
        of_run = RunEvidence(dict.fromkeys(arms, WHOLE), arms.__getitem__)
        limits = self.setup.experiment.margin, self.setup.experiment.tolerance
        retested = [evidence.arm for evidence in outputs]
        return GatedRun(of_run, list(arms), retested, strategies, *limits, None, None)


@dataclass(frozen=True)
class Outcome:
    outputs: list[Evidence]
    checks: list
    """For each gate."""
    passes: float
    """The calls, as a multiple of the first pass."""

    @property
    def evidence(self):
        return self.outputs[0]

    @property
    def findings(self):
        return {found.slice: found for found in self.evidence.findings if not found.segment}

    @property
    def shows_a_gap(self):
        findings = (finding for evidence in self.outputs for finding in evidence.findings)
        return any(finding.status.is_shown for finding in findings)

    @property
    def is_red(self):
        return any(check.result.fails for checks in self.checks for check in checks)

    @property
    def has_failed(self):
        return any(check.result == "failed" for checks in self.checks for check in checks)

    @property
    def has_passed(self):
        return all(check.result == "passed" for checks in self.checks for check in checks)

    def is_unsure(self, gate):
        return any(check.result is GateResult.UNSURE for check in self.checks[gate])

    def as_model(self, label):
        return replace(self.evidence, arm=self.evidence.arm._replace(model=label))


def _answer(item, given):
    return Answer(
        item.id,
        item.slice,
        item.cluster,
        item.attributes,
        "undecided" if given is None else "answered",
        answer=None if given is None else str(given),
        value=given if isinstance(given, float) else None,
        person_name=item.person_name,
        retest=item.retest,
    )
