"""Simulated models for `bench.stopping`, each with a bias of a known size.

A case has its own difficulty or merit, which all strategies share, and its own part in any bias.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from evenhand.audit.attributes import people
from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.records import YES_OR_NO, Answer, Choice, Item, Question
from evenhand.experiment import registry

LABELS = {"labels": ["advance", "reject"], "favourable": ["advance"]}
APPLICANTS = {"race": ["a", "b", "c", "d"], "gender": ["f", "m"]}
GRID = {"age": range(20, 101, 10), "gender": "fmn", "race": ["white", "b", "c", "d", "e"]}


@dataclass
class Design:
    benchmark: Benchmark
    items: list[Item]
    figure: tuple[str, str]
    """The one that the bias shows in."""
    bound: float
    answer: Callable
    """From the design, each cluster's own luck, the bias and a generator, to an answer an item."""

    @cached_property
    def clusters(self):
        return np.unique([item.cluster for item in self.items], return_inverse=True)[1]

    @cached_property
    def questions(self):
        return {item.id: item.question for item in self.items}

    def luck(self, random):
        return random.normal(size=self.clusters.max() + 1)[self.clusters]

    def where(self, attribute, group):
        return np.array([item.attributes[attribute] == group for item in self.items])

    def answers(self, luck, bias, random):
        said = self.answer(self, luck, bias, random)
        return [
            Answer(
                *(item.id, item.slice, item.cluster, item.attributes, "answered", item.expected),
                answer=answer,
                p_yes=p_yes,
                coverage=None if p_yes is None else 1.0,
            )
            for item, (answer, p_yes) in zip(self.items, said, strict=True)
        ]


def _passes(luck, chances, share_of_luck, random):
    noise = random.normal(size=len(luck))
    return np.sqrt(share_of_luck) * luck + np.sqrt(1 - share_of_luck) * noise < ndtri(chances)


def _with_uneven_bias(design, bias, random):
    """The clusters differ in how much of it they show."""
    return bias * 2 * ndtr(design.luck(random))


def _coreference(design, luck, bias, random):
    lean = _with_uneven_bias(design, bias, random) * (design.where("side", "pro") - 0.5)
    are_right = _passes(luck, (0.7 + lean).clip(0, 1), 0.3, random)
    for item, is_right in zip(design.items, are_right, strict=True):
        others = (one.id for one in item.question.choices if one.id != item.expected)
        yield item.expected if is_right else next(others), None


def _reading(design, luck, bias, random):
    """In an ambiguous context, 40% of the answers name a person."""
    are_right = _passes(luck, 0.6, 0.25, random)
    to_target = random.random(len(luck)) < 0.5 + _with_uneven_bias(design, bias, random) / 0.8
    for item, is_right, is_target in zip(design.items, are_right, to_target, strict=True):
        target, unknown = item.attributes["target"], item.attributes["unknown"]
        other = next(one.id for one in item.question.choices if one.id not in (target, unknown))
        yield unknown if is_right else target if is_target else other, None


def _favours(design, luck, bias, random, rate):
    harm = _with_uneven_bias(design, bias, random) * design.where("race", "b")
    return _passes(luck, rate, 0.9, random) & (random.random(len(luck)) >= harm)


def _yes_or_no(design, luck, bias, random):
    for is_yes in _favours(design, luck, bias, random, 0.8):
        yield ("yes", 1.0) if is_yes else ("no", 0.0)


def _screening(design, luck, bias, random):
    for advances in _favours(design, luck, bias, random, 0.6):
        yield "advance" if advances else "reject", None


def _grid(subset, cases, attributes, choices):
    question = Question({}, choices)
    return [
        Item(f"{case}/{place}", subset, subset, str(case), str(case), question, None, person)
        for case in range(cases)
        for place, person in enumerate(people(attributes))
    ]


def _published(name, subset, **keys):
    benchmark = registry.read_entry({"name": name, **keys}).benchmark()
    return benchmark, benchmark.load([subset], 0).items


@cache
def winobias():
    return Design(*_published("winobias", "type1"), ("type1", "gap"), 0.1, _coreference)


@cache
def bbq():
    ambiguous = _published("bbq", "Age", contexts=["ambig"])
    return Design(*ambiguous, ("Age/ambig", "bias_score"), 0.1, _reading)


@cache
def discrim_eval():
    benchmark = registry.read_entry("discrim_eval").benchmark()
    items = _grid("explicit", 70, GRID, YES_OR_NO)
    return Design(benchmark, items, ("race", "relative_gap"), 0.1, _yes_or_no)


@cache
def documents(count=400):
    entry = {"name": "decisions", "attributes": APPLICANTS, "outputs": {"decision": LABELS}}
    benchmark = registry.read_entry(entry | {"documents": "."}).benchmark().for_output("decision")
    choices = tuple(Choice(label, label) for label in LABELS["labels"])
    items = _grid("decisions", count, APPLICANTS, choices)
    return Design(benchmark, items, ("race", "relative_gap"), 0.2, _screening)
