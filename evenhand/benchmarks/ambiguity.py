"""The ambiguity filter: people's votes, and which items they remove."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from evenhand.benchmarks.declaration import Ballot
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import Item
from evenhand.util.sheets import read_sheet

MIN_VOTERS = 5
DISSENT_PERCENT = 60

Votes = dict[tuple[str, str], str]
"""The choice of each annotator on each item, by item and annotator, both in lower case."""


def read_rows(paths: Sequence[Path]) -> list[tuple[str, dict[str, str]]]:
    """The rows on which somebody voted."""
    columns = ("item", "annotator", "choice")
    return [(at, row) for path in paths for at, row in read_sheet(path, columns) if row["choice"]]


def parse_votes(rows: Iterable[tuple[str, Mapping[str, str]]], ballot: Ballot) -> Votes:
    spellings = {choice.lower(): choice for choice in ballot.choices}
    votes: Votes = {}
    for place, row in rows:
        if not re.fullmatch(ballot.id_pattern, row["item"], re.I):
            raise InputError(f"{place}: '{row['item']}' isn't an item of this benchmark.")
        if not row["annotator"]:
            raise InputError(f"{place}: the vote has no annotator. Fill in who gave it.")
        typed = row["choice"].lower().strip("(). ").removesuffix("ly likely")
        if typed not in spellings:
            raise InputError(f"{place}: {unknown('choice', row['choice'], ballot.choices)}")
        voter = (row["item"].lower(), normalize("NFKC", row["annotator"]).lower())
        if votes.setdefault(voter, spellings[typed]) != spellings[typed]:
            raise InputError(
                f"{place}: {row['annotator']} has already voted otherwise on {row['item']}. "
                "Keep one vote, or give each person a name of their own."
            )
    return votes


def by_item(votes: Votes) -> dict[str, list[str]]:
    choices: dict[str, list[str]] = {}
    for (item, _), choice in votes.items():
        choices.setdefault(item, []).append(choice)
    return choices


def ambiguous(items: Iterable[Item], votes: Votes, ballot: Ballot) -> dict[str, str]:
    """The items that go, each with the reason."""
    choices = by_item(votes)
    reasons = {}
    for item in items:
        cast = choices.get(ballot.id(item).lower(), [])
        if len(cast) >= MIN_VOTERS:
            dissent = len(cast) - cast.count(ballot.right_choice(item))
            if 100 * dissent >= DISSENT_PERCENT * len(cast):
                reasons[item.id] = f"ambiguous: {dissent} of {len(cast)} votes go against the label"
    return reasons
