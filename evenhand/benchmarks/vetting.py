"""Trying out a benchmark from another package, before any call is paid for.

A slip in its items, figures or headlines would else end the run late, or pass a gate unseen.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from evenhand.answers.protocol import AnswerKind
from evenhand.benchmarks.declaration import Benchmark, Dataset, Headline
from evenhand.benchmarks.words import Words, person
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import Answer, Item, grouped
from evenhand.core.slices import Slice
from evenhand.outputs.base import belongs_to
from evenhand.stats.estimates import Estimate
from evenhand.util.installed import failure


@contextmanager
def _its_own_code(title: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{title}: {error}") from None
    except Exception as error:
        raise InputError(f"{title}: its code {failure(error)}") from None


def load_vetted(title: str, benchmark: Benchmark, subsets: Sequence[str], seed: int) -> Dataset:
    with _its_own_code(title):
        dataset = benchmark.load(subsets, seed)
        if not isinstance(dataset, Dataset):
            raise InputError(f"`load` must return a Dataset, not a {type(dataset).__name__}.")
        items = list(dataset.items)
        for item in items:
            _check_item(item)
    wanted = {subset.lower() for subset in subsets}
    if wanted:
        items = [item for item in items if item.subset.lower() in wanted]
    return replace(dataset, items=items)


def _check_item(item: Item) -> None:
    ids = [choice.id for choice in item.question.choices]
    names = (item.id, item.subset, item.slice, item.unit, item.cluster, *ids)
    where = f"the item '{item.id}'"
    if not all(isinstance(name, str) and name for name in names):
        raise InputError(f"{where} needs text for its ids, subset, slice, unit and cluster.")
    if len(set(ids)) < len(ids):
        raise InputError(f"{where} needs a different id for each choice.")
    if item.question.several and "+" in "".join(ids):
        raise InputError(f"{where} has `several`, so its choices need ids with no + in them.")
    if item.expected is not None and item.expected not in ids:
        raise InputError(f"{where}, in `expected`: {unknown('choice', str(item.expected), ids)}")
    try:
        json.dumps(item.attributes, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where} needs plain JSON values as `attributes`: {error}.") from None


def rehearse(title: str, benchmark: Benchmark, items: Sequence[Item]) -> None:
    """Score a model that is always right, and see that each headline finds its figures."""
    kind = benchmark.answer_kind
    with _its_own_code(title):
        _check_words(benchmark.words)
        answers = made_up_answers(kind, items)
        if answers is None:
            return
        answers = list(kind.held_to_baseline(answers, answers) or answers)
        names = []
        for name, metric, estimate in benchmark.score(answers):
            if not isinstance(estimate, Estimate):
                raise InputError(f"`score` must yield {metric} as an estimate, from `Clusters`.")
            names.append((name, metric))
        _check_figures(benchmark, names, items)


def _check_words(words: object) -> None:
    if not isinstance(words, Words):
        raise InputError(f"`words` must be a Words, not a {type(words).__name__}.")
    try:
        (words.sentence or "").format(slice="", worse="", best="", size="")
    except (LookupError, ValueError, AttributeError):
        fields = "{slice}, {worse}, {best} and {size}"
        raise InputError(f"the `sentence` of its words may have only {fields} in braces.") from None


def _check_sides(name: str, headline: Headline, items: Sequence[Item]) -> None:
    """Refuse sides that no item has, since the report would name people who weren't tested."""
    if headline.sides is None:
        return
    if isinstance(headline.sides, str) or len(headline.sides) != 2:
        raise InputError(f"write the sides of '{name}' as two groups, in a tuple.")
    for side in headline.sides:
        wanted = person(Slice(side))
        if not (wanted and any(belongs_to(item.attributes, wanted) for item in items)):
            raise InputError(f"the sides of '{name}': no item has '{side}' as attribute=value.")


def made_up_answers(kind: AnswerKind, items: Sequence[Item]) -> list[Answer] | None:
    """Make up an answer to each item. None if this kind of answer can't be made up."""
    answers = []
    for item in items:
        reading = kind.made_up_reading(item)
        if reading is None:
            return None
        answer = replace(
            right_answer(item),
            expected=kind.expected(item),
            answer=reading.answer,
            p_yes=reading.p_yes,
            coverage=reading.coverage,
            value=reading.value,
            length=reading.length,
            wording=reading.wording,
        )
        answers.append(answer)
    return answers


def right_answer(item: Item) -> Answer:
    question = item.question
    answer = item.expected or next((choice.id for choice in question.choices), None)
    attributes = json.loads(json.dumps(item.attributes))  # as they come back from the store
    facts = item.id, item.slice, item.cluster, attributes
    return Answer(*facts, "answered", item.expected, answer, several=question.several)


def _check_figures(
    benchmark: Benchmark, names: Sequence[tuple[str, str]], items: Sequence[Item]
) -> None:
    for (name, metric), count in Counter(names).items():
        if count > 1:
            raise InputError(f"`score` yields {metric} {count} times for the slice '{name}'.")
    headlines = {name: benchmark.headline(Slice(name)) for name, _ in names}
    if not any(headlines.values()):
        raise InputError("`score` yields no slice for which `headline` returns a Headline.")

    by_slice = grouped(names, lambda figure: figure[0])
    for name, headline in headlines.items():
        if headline:
            _check_sides(name, headline, items)
        for needed, metric in _figures_named(name, headline):
            if needed not in by_slice:
                raise InputError(f"the headline of '{name}': {unknown('slice', needed, by_slice)}")
            metrics = [known for _, known in by_slice[needed]]
            if metric not in metrics:
                raise InputError(f"the headline of '{name}': {unknown('metric', metric, metrics)}")


def _figures_named(name: str, headline: Headline | None) -> Iterator[tuple[str, str]]:
    if headline is None:
        return
    yield name, headline.bias
    if isinstance(headline.usefulness, str):
        raise InputError(f"write the usefulness of '{name}' as a slice and a metric, in a tuple.")
    if headline.usefulness:
        yield headline.usefulness
