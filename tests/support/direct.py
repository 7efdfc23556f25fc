"""Answers and verdicts with no server, store or stage, for testing logic in milliseconds."""

import asyncio
import json
from functools import cache

from evenhand import Experiment
from evenhand.answers.chunk import Chunk, answer_chunk
from evenhand.calls.fetching import Call
from evenhand.conclusions.comparison import alpha_for, compare
from evenhand.conclusions.missing import filled_in, may_be_uneven
from evenhand.conclusions.scoring import headlines, score
from evenhand.conclusions.warnings import find_warnings
from evenhand.core.slices import Slice
from evenhand.experiment.schema import Gate
from evenhand.experiment.setups import resolve
from evenhand.gates.bounds import Evidence, check_bound
from evenhand.gates.regression import judge_runs
from evenhand.models.protocol import Fault, Reply
from evenhand.tasks.base_questions import write_base_questions
from evenhand.tasks.prepare import load_dataset
from tests.support.endpoint import Asked, Said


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
        for request in requests:
            key = request.key({}, "")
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
        self.figures, self.warnings = cache(self.figures), cache(self.warnings)
        asyncio.run(self._answer(model))

    async def _answer(self, model):
        self.bases = await write_base_questions(self.setup, self.dataset, None, None)
        chunk = Chunk(self.dataset.items, self.bases, self.dataset.examples)
        self.answered = {
            label: await answer_chunk(arm, chunk, model.fetch) for label, arm in self.arms.items()
        }

    def answers(self, strategy="default"):
        return self.answered[strategy].answers

    def _baseline(self, strategy):
        label = self.arms[strategy].strategy.baseline
        return self.answers(label) if label in self.arms else []

    def figures(self, strategy="default"):
        return score(self.benchmark, self.answers(strategy), self._baseline(strategy))

    def value(self, metric, strategy="default", slice="type1"):
        return self.figures(strategy)[slice, metric].value

    def warnings(self, strategy="default", **more):
        questions = {item.id: item.question for item in self.dataset.items}
        bases = {}
        if self.arms[strategy].strategy.states_fact:
            bases = {item: base.usable for item, base in self.bases.items()}
        answers, baseline = self.answers(strategy), self._baseline(strategy)
        return find_warnings(self.benchmark, answers, baseline, questions, bases, **more)

    def warned(self, strategy="default"):
        return " ".join(warning.text for warning in self.warnings(strategy))

    def comparison(self, strategy, clusters=None):
        before, after = (
            [answer for answer in answers if clusters is None or answer.cluster in clusters]
            for answers in (self._baseline(strategy), self.answers(strategy))
        )
        name, benchmark = self.setup.spec.name, self.benchmark
        warnings = self.warnings(strategy), self.warnings(self.arms[strategy].strategy.baseline)
        return compare(name, benchmark, before, after, *warnings)

    def bound(self, strategy="default", **gate):
        """The rows of a gate with a `metric`."""
        benchmark, answers = self.benchmark, self.answers(strategy)
        questions = {item.id: item.question for item in self.dataset.items}
        values = {name: figure.value for name, figure in self.figures(strategy).items()}
        evidence = Evidence(
            self.arms[strategy].id,
            values,
            headlines(benchmark, values),
            self.warnings(strategy),
            lambda: may_be_uneven(answers, benchmark.groups),
            lambda: [
                score(benchmark, one, answers)
                for one in filled_in(answers, questions, benchmark.answer_kind)
            ],
        )
        return list(check_bound(Gate(**gate), [evidence]))

    def against(self, earlier):
        """The verdicts of `no_worse_than`, under `default`."""
        answers = earlier.answers(), self.answers()
        warnings = self.warnings(), earlier.warnings()
        found = compare(self.setup.spec.name, self.benchmark, *answers, *warnings)
        return list(judge_runs({self.arms["default"].id: found}, self.setup.experiment.margin))

    def judge(self, strategy, slice="type1"):
        comparison = self.comparison(strategy)
        alpha = alpha_for(len(comparison.headlines))
        return comparison.judge(Slice(slice), alpha, self.setup.experiment.margin)


def answer_all(model, benchmark, output=None, **settings):
    """`model` is a FakeModel, or the function that makes its replies."""
    (setup,) = resolve(Experiment(models=["vllm:fake"], benchmarks=[benchmark], **settings))
    return AllAnswers(model if isinstance(model, FakeModel) else FakeModel(model), setup, output)
