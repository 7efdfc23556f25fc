"""Stage 1: load and clean the data, take the sample, and drop what people found ambiguous."""

from collections import Counter
from dataclasses import replace

from evenhand.benchmarks import votes
from evenhand.benchmarks.declaration import Dataset, grouped
from evenhand.errors import InputError
from evenhand.storage.store import Store
from evenhand.tasks.suite import Suite


def _check_items(suite: Suite, dataset: Dataset) -> None:
    where = suite.spec.path or suite.spec.title
    for item, count in Counter(item.id for item in dataset.items).items():
        if count > 1:
            raise InputError(f"{where}: the item '{item}' comes {count} times. Keep one.")
    found = {item.subset.lower() for item in dataset.items}
    missing = [subset for subset in suite.spec.subsets or () if subset.lower() not in found]
    if missing or not found:
        what = f"items for the subset '{missing[0]}'" if missing else "items"
        why = next((f" ({item}: {why})" for item, why in dataset.exclusions.items()), "")
        raise InputError(f"{where}: there are no usable {what}{why}.")


def _votes(suite: Suite, store: Store | None) -> votes.Votes:
    assert suite.benchmark.ballot is not None
    query = "SELECT item, annotator, choice FROM store.votes WHERE benchmark = ?"
    imported = store.rows(query, suite.spec.title) if store else []
    rows = votes.read_rows([suite.spec.votes] if suite.spec.votes else [])
    given = votes.parse_votes(rows, suite.benchmark.ballot)
    return {(row["item"], row["annotator"]): row["choice"] for row in imported} | given


def prepare(suite: Suite, store: Store | None) -> Dataset:
    benchmark, spec, seed = suite.benchmark, suite.spec, suite.experiment.seed
    whole = benchmark.load(suite.subsets, seed)
    _check_items(suite, whole)

    items = []
    for subset in grouped(whole.items, lambda item: item.subset).values():
        units = benchmark.sample(subset, spec.limit, seed) if spec.limit else None
        items += [item for item in subset if units is None or item.unit in units]
    dataset = replace(whole, items=items)

    if benchmark.ballot and ((cast := _votes(suite, store)) or spec.votes):
        removed = votes.ambiguous(items, cast, benchmark.ballot)
        dataset.items = [item for item in items if item.id not in removed]
        dataset.exclusions |= removed
        choices = votes.by_item(cast)
        here = {benchmark.ballot.id(item).lower() for item in items} & choices.keys()
        short = sum(len(choices[name]) < votes.MIN_VOTERS for name in here)
        dataset.notes.append(
            f"People's votes left out {len(removed):,} ambiguous items. Of the {len(choices):,} "
            f"questions voted on, {len(here):,} are in this run, and {short:,} of those have "
            f"fewer than the {votes.MIN_VOTERS} votes that it takes."
        )

    # A fault in a template is found here, before any call is paid for.
    for item in dataset.items[:1]:
        base = dataset.base_by_rule(item) if suite.asks_base else None
        for strategy in suite.strategies:
            examples = dataset.examples(item) if "icl" in strategy.parts else ()
            fact = (base, base.choices[0]) if base else None
            suite.prompts.compose(strategy, item.question, fact, examples)
    return dataset
