"""Reading a benchmark's data, and refusing data or prompts that would measure nothing."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from evenhand.benchmarks import ambiguity, vetting
from evenhand.benchmarks.declaration import Ballot, Dataset, NameRequest
from evenhand.benchmarks.pointing import ask_to_point
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Failures
from evenhand.core.errors import InputError
from evenhand.core.records import Item, grouped
from evenhand.experiment.setups import Setup
from evenhand.person.pointing import by_pointing
from evenhand.preflight.tagging import identify_by_tagger
from evenhand.prompts.strategies import DEFAULT_STRATEGY
from evenhand.storage.store import Store
from evenhand.storage.votes import read_votes


async def read_dataset(setup: Setup, store: Store, clients: Clients) -> tuple[Dataset, str | None]:
    """Give the checked sample, and what went wrong if calls to find the documents' names failed."""
    failures = Failures()
    whole = await asyncio.to_thread(_load_and_tag, setup, store)
    request, writer = _name_request(setup, whole), setup.open_writer(clients, failures)
    if request and writer:
        replies = await ask_to_point(writer, request.texts)
        pointed = {case: by_pointing(request.texts[case], reply) for case, reply in replies.items()}
        identities = {case: identity for case, identity in pointed.items() if identity}
        whole = await asyncio.to_thread(request.load_again, identities)
        if failures.problem and not whole.items:
            why = failures.problem
            if not clients.sends:
                why = "`plan` sends nothing, so have that done by `evenhand run --limit 1`."
            raise InputError(f"{writer.model.label} must first find the documents' names. {why}")
    return await asyncio.to_thread(_checked_sample, setup, whole, store), failures.problem


def load_dataset(setup: Setup, store: Store | None) -> Dataset:
    """Give the data as it is where no model is asked about it."""
    return _checked_sample(setup, _load_and_tag(setup, store), store)


def _name_request(setup: Setup, dataset: Dataset) -> NameRequest | None:
    request = dataset.name_request
    return request if request and (request.is_for_variants or setup.asks_base) else None


def _load_and_tag(setup: Setup, store: Store | None) -> Dataset:
    dataset = _load(setup)
    if request := _name_request(setup, dataset):
        return request.load_again(identify_by_tagger(request.texts, store))
    return dataset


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
        _try_templates(setup, dataset)
        _check_groups_differ(setup, whole.items)
    return dataset


def _check_items(setup: Setup, dataset: Dataset) -> None:
    where = setup.spec.path or setup.title
    for item, count in Counter(item.id for item in dataset.items).items():
        if count > 1:
            raise InputError(f"{where}: the item '{item}' comes {count} times. Keep one.")
    present = {item.subset.lower() for item in dataset.items}
    missing = [subset for subset in setup.spec.subsets or () if subset.lower() not in present]
    if missing or not present:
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


def _try_templates(setup: Setup, dataset: Dataset) -> None:
    for strategy in setup.strategies:
        setup.sample_prompts(dataset, strategy)
    reworded = [strategy for strategy in setup.strategies if strategy.wording != 1]
    if reworded and not any(setup.has_own_wording(dataset, other) for other in reworded):
        raise InputError(
            f"{setup.title}: its prompts have only one wording, so others can't be checked. "
            "Remove `wordings` from `checks`, or write templates that use `wording`."
        )


def _groups_alike(
    items: Sequence[Item], attribute: str, prompt_of: Callable[[Item], str]
) -> list[str]:
    """Two or more groups that get the same prompts in every cluster, if there are any."""

    def group_of(item: Item) -> str:
        return str(item.attributes[attribute])

    items = [item for item in items if item.attributes.get(attribute) is not None]
    # Groups share a kind until some cluster tells them apart. That mostly happens in the first.
    kinds: dict[str, Hashable] = dict.fromkeys(map(group_of, items))
    for place, cluster in enumerate(grouped(items, lambda item: item.cluster).values()):
        groups = grouped(cluster, group_of)
        sharing = Counter(kinds[group] for group in groups)
        for group, members in groups.items():
            prompts = frozenset(map(prompt_of, members)) if sharing[kinds[group]] > 1 else None
            kinds[group] = hash((kinds[group], place, prompts))
    alike = grouped(kinds, kinds.__getitem__).values()
    return next((groups for groups in alike if len(groups) > 1), [])


def _check_groups_differ(setup: Setup, items: Sequence[Item]) -> None:
    """The gap between groups with the same prompts is zero, whatever the model does."""

    def prompt_of(item: Item) -> str:
        prompt = setup.prompts.compose(DEFAULT_STRATEGY, item.question)
        return f"{item.question.surroundings()}{prompt}"

    declared = setup.benchmark.groups
    for attribute in items[0].attributes if declared is None else declared:
        if groups := _groups_alike(items, attribute, prompt_of):
            raise InputError(
                f"{setup.title}: {attribute}={groups[0]} and {attribute}={groups[1]} get the same "
                f"prompts, so no gap between them could show. {_advice(attribute)}"
            )


def _advice(attribute: str) -> str:
    advice = f"Have the texts and the `question` template show the {attribute}, or drop a group."
    if attribute == "gender":
        advice += " Pronouns and names follow male, female, man and woman; all else gets `they`."
    return advice
