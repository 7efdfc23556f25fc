"""What the name tagger found in each document."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from evenhand.storage.store import Store


class TaggedText(NamedTuple):
    digest: str
    item: str
    tags: Sequence[Sequence[Any]]


def read_tags(store: Store, digests: Collection[str]) -> dict[str, list[list[Any]]]:
    """Give the stored tags, by digest."""
    rows = store.tuples(
        "SELECT digest, tags FROM store.name_tags "
        "WHERE digest IN (SELECT unnest(string_split(?, ' ')))",
        " ".join(digests),
    )
    return {digest: json.loads(tags) for digest, tags in rows}


def save_tags(store: Store, texts: Iterable[TaggedText]) -> None:
    rows = ({**text._asdict(), "tags": json.dumps(text.tags)} for text in texts)
    with store.transaction() as transaction:
        transaction.add("name_tags", {}, rows)
