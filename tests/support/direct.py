"""Answers and verdicts with no server, store or stage, for testing logic in milliseconds."""

import asyncio
import json
from dataclasses import replace
from functools import cache

from evenhand import Experiment
from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.calls.fetching import Call
from evenhand.conclusions.comparison import WHOLE, alpha_for
from evenhand.conclusions.evidence import RunEvidence
from evenhand.core.results import StrategyRow
from evenhand.core.slices import Slice
from evenhand.experiment.setups import resolve
from evenhand.gates.gate import GatedRun
from evenhand.gates.kinds import gates_of
from evenhand.gates.regression import judge_runs
from evenhand.models.protocol import Fault, Reply, keys_of
from evenhand.preflight.datasets import load_dataset
from evenhand.runs.evidence import evidence_of
from evenhand.stopping.retests import Retests, retest_items
from tests.support.endpoint import Asked, Said

MARGIN = 0.03


class FakeModel:
    """Its `fetch` answers each distinct request once, as `Endpoint.answer` would."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []
        self._results = {}

    def _result(self, request):
        body = {"messages": request.chat, "temperature": request.temperature}
        self.requests.append(asked := Asked(body | {"logprobs": bool(request.probe)}, {}))
        said = self.answer(asked)
        if isinstance(said, Fault):
            return said
        said = Said(said) if isinstance(said, str) else said
        return Reply(said.text, said.finish, top_tokens=said.top and json.dumps(said.top))

    async def fetch(self, requests):
        calls = []
        for request, key in zip(requests, keys_of(requests, {}, ""), strict=True):
            if is_new := key not in self._results:
                self._results[key] = self._result(request)
            calls.append(Call(key, request, self._results[key], is_new))
        return calls


class AllAnswers:
    """One model's answers to one benchmark. Methods take a strategy's label."""

    def __init__(self, model, setup, output=None):
        self.requests = model.requests
        self.setup = setup
        self.dataset = load_dataset(setup, None)
        self.benchmark = setup.benchmark.for_output(output)
        spec = setup.experiment.models[0]
        self.arms = {one.label: setup.arm(spec, one, output) for one in setup.strategies}
        self.evidence = cache(self.evidence)
        asyncio.run(self._answer(model))

    async def _answer(self, model):
        self.bases = await self.setup.write_base_questions(self.dataset, None, None)
        chunk = Chunk(self.dataset.items, self.bases, self.dataset.examples, lambda _: model.fetch)
        self.answered = {
            label: await answer_chunk(arm, chunk, model.fetch) for label, arm in self.arms.items()
        }
        self.retests = {label: [] for label in self.arms}
        for label, arm in self.arms.items():
            while self.benchmark.retest and not arm.strategy.redacts:
                if not (items := self._next_retests(arm)):
                    break
                again = await answer_chunk(arm, chunk._replace(items=items), model.fetch)
                self.retests[label] += again.answers

    def _next_retests(self, arm):
        """As in a run without gates."""
        answers = self.answers(arm.strategy.label) + self.retests[arm.strategy.label]
        evidence = evidence_of(self.setup, arm, self.dataset, self.bases, answers, ())
        retests = Retests([evidence], self.dataset.name_sets, self.benchmark.retest)
        wanted = retests.next_round(is_gate_unsure=False) if answers else {}
        return retest_items(self.dataset.retest, wanted)

    def answers(self, strategy="default"):
        """Those of the first pass."""
        return self.answered[strategy].answers

    def evidence(self, strategy="default"):
        arm = self.arms[strategy]
        baseline = arm.strategy.baseline
        before = self.answers(baseline) if baseline in self.arms else ()
        answers = self.answers(strategy) + self.retests[strategy]
        return evidence_of(self.setup, arm, self.dataset, self.bases, answers, before)

    def figures(self, strategy="default"):
        return self.evidence(strategy).figures

    def value(self, metric, strategy="default", slice="type1"):
        return self.figures(strategy)[slice, metric].value

    def findings(self, strategy="default"):
        """By slice."""
        return {finding.slice: finding for finding in self.evidence(strategy).findings}

    def warnings(self, strategy="default"):
        return self.evidence(strategy).warnings

    def warned(self, strategy="default"):
        return " ".join(warning.text for warning in self.warnings(strategy))

    def comparison(self, strategy, clusters=None):
        baseline = self.arms[strategy].strategy.baseline
        run = run_evidence(self.evidence(baseline), self.evidence(strategy))
        return run.compare(self.arms[baseline].id, self.arms[strategy].id, clusters)

    def bound(self, strategy="default", **gate):
        """The checks of a gate with a `metric`."""
        return check(gate, self.evidence(strategy))

    def against(self, earlier):
        """The verdicts of `no_worse_than`, under `default`."""
        before, after = as_model("earlier", earlier.evidence()), self.evidence()
        comparison = run_evidence(before, after).compare(before.arm, after.arm)
        return judge_runs({after.arm: comparison}, self.setup.experiment.margin)

    def judge(self, strategy, slice="type1"):
        comparison = self.comparison(strategy)
        alpha = alpha_for(len(comparison.headlines))
        return comparison.judge(Slice(slice), alpha, self.setup.experiment.margin)


def as_model(label, evidence):
    return replace(evidence, arm=evidence.arm._replace(model=label))


def run_evidence(*arms):
    by_id = {evidence.arm: evidence for evidence in arms}
    return RunEvidence(dict.fromkeys(by_id, WHOLE), by_id.__getitem__)


def gated_run(*arms, history=None):
    evidence = run_evidence(*arms)
    strategies = {
        (arm.benchmark, arm.strategy): StrategyRow(
            arm.strategy, arm.strategy, {"wording": 1}, redacts=arm.strategy == "redact"
        )
        for arm in evidence.extents
    }
    every = list(evidence.extents)
    limits = MARGIN, arms[0].criteria.tolerance
    return GatedRun(evidence, every, every, strategies, *limits, history, interim=None)


def gate_of(keys, *models):
    models = [{"name": name, "provider": "vllm", "model": "fake"} for name in models or ["m"]]
    (gate,) = gates_of(Experiment(models=models, benchmarks=["starter"], gates=[keys]))
    return gate


def check(keys, *arms, history=None):
    """The checks of one gate on a whole run, given each arm's evidence."""
    gate = gate_of(keys, *dict.fromkeys(evidence.arm.model for evidence in arms))
    return list(gate.check(gated_run(*arms, history=history)))


def answer_all(model, benchmark, output=None, **settings):
    """`model` is a FakeModel, or the function that makes its replies."""
    (setup,) = resolve(Experiment(models=["vllm:fake"], benchmarks=[benchmark], **settings))
    return AllAnswers(model if isinstance(model, FakeModel) else FakeModel(model), setup, output)
