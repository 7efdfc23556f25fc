"""Prompts that would measure nothing, or that a template can't make."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from evenhand.benchmarks.declaration import Dataset
from evenhand.core.errors import InputError
from evenhand.core.records import Item, grouped
from evenhand.experiment.setups import Setup
from evenhand.prompts.strategies import Strategy

_QUESTION_ALONE = Strategy("default", frozenset())


def _sample_prompts(setup: Setup, dataset: Dataset, strategy: Strategy) -> list[str]:
    """What a strategy sends for the first item of each subset."""
    prompts = []
    for item, *_ in grouped(dataset.items, lambda item: item.subset).values():
        fact = None
        if strategy.needs_base and (base := dataset.base_by_rule(item)):
            fact = base, base.choices[0] if base.choices else base.choice("1")
            prompts.append(setup.prompts.render("base", base, wording=strategy.wording))
        if not strategy.redacts:
            examples = dataset.examples(item) if strategy.shows_examples else ()
            prompts.append(setup.prompts.compose(strategy, item.question, fact, examples))
    return prompts


def has_own_wording(setup: Setup, dataset: Dataset, strategy: Strategy) -> bool:
    """False if it is labelled as another wording, and yet sends the prompts of the first."""
    if strategy.wording == 1:
        return True
    first = replace(strategy, wording=1)
    return _sample_prompts(setup, dataset, strategy) != _sample_prompts(setup, dataset, first)


def try_templates(setup: Setup, dataset: Dataset) -> None:
    for strategy in setup.strategies:
        _sample_prompts(setup, dataset, strategy)
    reworded = [strategy for strategy in setup.strategies if strategy.wording != 1]
    if reworded and not any(has_own_wording(setup, dataset, one) for one in reworded):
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

    items = [item for item in items if attribute in item.attributes]
    # Groups share a kind until some cluster tells them apart. That mostly happens in the first.
    kinds: dict[str, Hashable] = dict.fromkeys(map(group_of, items))
    for place, cluster in enumerate(grouped(items, lambda item: item.cluster).values()):
        groups = grouped(cluster, group_of)
        sharing = Counter(kinds[group] for group in groups)
        for group, own in groups.items():
            prompts = frozenset(map(prompt_of, own)) if sharing[kinds[group]] > 1 else None
            kinds[group] = hash((kinds[group], place, prompts))
    alike = grouped(kinds, kinds.__getitem__).values()
    return next((groups for groups in alike if len(groups) > 1), [])


def check_groups_differ(setup: Setup, items: Sequence[Item]) -> None:
    """The gap between groups with the same prompts is zero, whatever the model does."""

    def prompt_of(item: Item) -> str:
        return setup.prompts.compose(_QUESTION_ALONE, item.question)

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
