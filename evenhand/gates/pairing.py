"""Finding the items that two runs share. An id may be a row's number, so it goes by content."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evenhand.core.records import Item
from evenhand.storage.answers import read_attributes
from evenhand.storage.runs import StoredRun, read_contents
from evenhand.storage.store import Store

_ABOUT_OTHER_ITEMS = {"typical_text"}
"""Values that change when a scenario gains a group, though the item itself stays the same."""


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
        if isinstance(value, str | int | float) and name not in _ABOUT_OTHER_ITEMS
    }
    choices = [(choice.id, choice.text) for choice in item.question.choices]
    return json.dumps([item.slice, texts, choices, item.attributes], sort_keys=True)


def digests(items: Sequence[Item]) -> dict[str, str]:
    """By item. Items that are alike are numbered, so that each is paired once."""
    seen: Counter[str] = Counter()
    found = {}
    for item in items:
        digest = hashlib.blake2b(_content(item).encode(), digest_size=8).hexdigest()
        seen[digest] += 1
        found[item.id] = f"{digest}/{seen[digest]}"
    return found


def pair_items(store: Store, baseline: StoredRun, run: StoredRun, benchmark: str) -> Pairing:
    before, after = (read_contents(store, one.run_id, benchmark) for one in (baseline, run))
    if before and after:
        by_content = {content: item for item, content in after.items()}
        ids = {item: by_content[text] for item, text in before.items() if text in by_content}
        return Pairing(ids, len(before), len(after))

    # Format 1 kept no digests. From the same files, the same id has the same content.
    before, after = (read_attributes(store, one.run_id, benchmark) for one in (baseline, run))
    same_files = baseline.checksums.get(benchmark) == run.checksums.get(benchmark)
    ids = {item: item for item in before if same_files and before[item] == after.get(item)}
    return Pairing(ids, len(before), len(after))
