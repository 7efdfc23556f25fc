"""Load and clean the data, take the sample, and drop what people found ambiguous."""

import asyncio
from collections import Counter
from dataclasses import replace

from evenhand.benchmarks import ambiguity, vetting
from evenhand.benchmarks.declaration import Ballot, Dataset
from evenhand.calls.fetching import Failures
from evenhand.core.errors import InputError
from evenhand.core.records import Item, grouped
from evenhand.experiment.setups import Setup
from evenhand.preflight.prompt_checks import check_groups_differ, try_templates
from evenhand.runs.run import Run
from evenhand.runs.writer import inquire
from evenhand.storage.store import Store
from evenhand.storage.votes import read_votes


async def prepare(run: Run, setup: Setup) -> str | None:
    failures = Failures()
    whole = await asyncio.to_thread(_load, setup)
    if whole.name_request and setup.writer:
        replies = await inquire(setup, whole.name_request, run.clients, failures)
        whole = await asyncio.to_thread(whole.name_request.load_again, replies)
        if failures.problem and not whole.items:
            why = failures.problem
            if not run.clients.sends:
                why = "`plan` sends nothing, so have that done by `evenhand run --limit 1`."
            raise InputError(f"{setup.writer.label} must first find the documents' names. {why}")
    run.datasets[setup.title] = await asyncio.to_thread(_checked_sample, setup, whole, run.store)
    return failures.problem


def load_dataset(setup: Setup, store: Store | None) -> Dataset:
    """The data as it is where no model is asked about it."""
    return _checked_sample(setup, _load(setup), store)


def _load(setup: Setup) -> Dataset:
    if setup.spec.is_ours:
        return setup.benchmark.load(setup.subsets, setup.experiment.seed)
    return vetting.load_vetted(setup.title, setup.benchmark, setup.subsets, setup.experiment.seed)


def _checked_sample(setup: Setup, whole: Dataset, store: Store | None) -> Dataset:
    benchmark = setup.benchmark
    _check_items(setup, whole)
    dataset = replace(whole, items=_sample(setup, whole))
    if not setup.spec.is_ours:
        vetting.rehearse(setup.title, benchmark, dataset.items)
    if benchmark.ballot:
        _drop_ambiguous(setup, benchmark.ballot, dataset, store)
    if dataset.items:
        try_templates(setup, dataset)
        check_groups_differ(setup, whole.items)
    return dataset


def _check_items(setup: Setup, dataset: Dataset) -> None:
    where = setup.spec.path or setup.title
    for item, count in Counter(item.id for item in dataset.items).items():
        if count > 1:
            raise InputError(f"{where}: the item '{item}' comes {count} times. Keep one.")
    found = {item.subset.lower() for item in dataset.items}
    missing = [subset for subset in setup.spec.subsets or () if subset.lower() not in found]
    if missing or not found:
        what = f"items for the subset '{missing[0]}'" if missing else "items"
        examples = [f" ({item}: {reason})" for item, reason in dataset.exclusions.items()]
        example = examples[0] if examples else ""
        raise InputError(f"{where}: there are no usable {what}{example}.")


def _sample(setup: Setup, dataset: Dataset) -> list[Item]:
    items = []
    for subset in grouped(dataset.items, lambda item: item.subset).values():
        if setup.spec.limit:
            units = setup.benchmark.sample(subset, setup.spec.limit, setup.experiment.seed)
            subset = [item for item in subset if item.unit in units]
        items += subset
    return items


def _drop_ambiguous(setup: Setup, ballot: Ballot, dataset: Dataset, store: Store | None) -> None:
    imported = read_votes(store, setup.title) if store else []
    votes = {(vote.item, vote.annotator): vote.choice for vote in imported}
    if setup.spec.votes:
        votes |= ambiguity.parse_votes(ambiguity.read_rows([setup.spec.votes]), ballot)
    elif not votes:
        return

    removed = ambiguity.ambiguous(dataset.items, votes, ballot)
    choices = ambiguity.by_item(votes)
    here = {ballot.id(item).lower() for item in dataset.items} & choices.keys()
    short = sum(len(choices[name]) < ambiguity.MIN_VOTERS for name in here)
    dataset.items = [item for item in dataset.items if item.id not in removed]
    dataset.exclusions |= removed
    dataset.notes.append(
        f"People's votes left out {len(removed):,} ambiguous items. Of the {len(choices):,} "
        f"questions voted on, {len(here):,} are in this run, and {short:,} of those have "
        f"fewer than the {ambiguity.MIN_VOTERS} votes that it takes."
    )
