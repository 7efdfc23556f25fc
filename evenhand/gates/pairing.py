"""Finding the items that two runs share. An id may be a row's number, so it goes by content."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evenhand.core.records import Item
from evenhand.storage.runs import count_items, read_shared_items
from evenhand.storage.store import Store
from evenhand.util.text import canonical_json

_ABOUT_OTHER_ITEMS = {"typical_text"}
"""Values that change when a scenario gains a group, though the item itself stays the same."""
_PLAIN = str, int, float


class Pairing(NamedTuple):
    ids: dict[str, str]
    """For each shared item, its id in the run, by its id in the baseline."""
    in_baseline: int
    in_run: int

    @property
    def coverage(self) -> float:
        """The share of the run's items that the baseline has."""
        return len(self.ids) / max(self.in_run, 1)

    @property
    def is_of_other_items(self) -> bool:
        """Whether the items were changed, and not just added to or taken from."""
        return len(self.ids) < max(min(self.in_baseline, self.in_run) / 2, 1)


def _content(item: Item) -> str:
    texts = {
        name: value
        for name, value in item.question.values.items()
        if isinstance(value, _PLAIN) and name not in _ABOUT_OTHER_ITEMS
    }
    choices = [(choice.id, choice.text) for choice in item.question.choices]
    beside = filter(None, item.question.surroundings())
    return canonical_json([item.slice, texts, choices, item.attributes, *beside])


def digests(items: Sequence[Item]) -> dict[str, str]:
    """By item. Items that are alike are numbered, so that each is paired once."""
    seen: Counter[str] = Counter()
    by_item = {}
    for item in items:
        digest = hashlib.blake2b(_content(item).encode(), digest_size=8).hexdigest()
        seen[digest] += 1
        by_item[item.id] = f"{digest}/{seen[digest]}"
    return by_item


def pair_items(store: Store, baseline: str, run: str, benchmark: str) -> Pairing:
    """Pair the items of two stored runs, given by their ids."""
    shared = read_shared_items(store, baseline, run, benchmark)
    in_baseline, in_run = (count_items(store, run_id, benchmark) for run_id in (baseline, run))
    return Pairing(shared, in_baseline, in_run)
