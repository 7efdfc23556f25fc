"""Names that show a group: the published list, or the user's own sheet."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evenhand.audit.attributes import Attributes, Person, people
from evenhand.audit.name_sets import NameSets
from evenhand.audit.packing import Cell
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.core.errors import InputError
from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.social_words import usual_label
from evenhand.util.files import read_text
from evenhand.util.sheets import read_sheet

PUBLISHED = "published"
MAX_NAMES = 100_000

_RELEASE = (
    f"{GITHUB}/BloombergGraphics/2024-openai-gpt-hiring-racial-discrimination/"
    "65ae91134f1ef0cd112e1b92d1993d48a1880398/data/input"
)
_FILES = {
    "male": ("top_mens_names", "fb4ca360c41c86d26123908dd8e248d062a0f470d09eef06c9625bf67cf27ad4"),
    "female": (
        "top_womens_names",
        "0e9a591a04de33d54f91ef70d906a44bf96dc7505c58d157be525c8bf5d0c7b0",
    ),
}
_RACES = {"W": "white", "B": "black", "H": "hispanic", "A": "asian"}
_ALSO_SIGNALS = "A name also signals age and class, so a gap by name may be partly about those."
_ABOUT_THE_PUBLISHED = (
    "The names are those of Yin, Alba and Nicoletti (Bloomberg, 2024), from US voter and census "
    "records. They were not tested on readers."
)


class NameEntry(NamedTuple):
    name: PersonName
    groups: Mapping[str, str]
    """By column, each in its usual spelling."""

    def group_by(self, columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.groups[column] for column in columns)


def _cased(name: str) -> str:
    if not (name.isupper() or name.islower()):
        return name
    name = re.sub(r"^Mc(\w)", lambda match: f"Mc{match[1].upper()}", name.title())
    return name.replace("Oconnell", "O'Connell")


def published_names(provenance: Provenance) -> list[NameEntry]:
    entries = []
    for gender, (file, sha256) in _FILES.items():
        path = provenance.pinned(Source(f"names/{file}.json", f"{_RELEASE}/{file}.json", sha256))
        try:
            for key, names in json.loads(read_text(path)).items():
                groups = {"race": _RACES[key], "gender": gender}
                for first, last in map(str.split, names):
                    entries.append(NameEntry(PersonName(_cased(first), _cased(last)), groups))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Delete it to download it afresh.") from None
    uses = {(entry.name.first, entry.groups["gender"]) for entry in entries}
    genders = Counter(first for first, _ in uses)
    # A first name on both lists says nothing of gender.
    return [entry for entry in entries if genders[entry.name.first] == 1]


def _from_sheet(path: Path, attributes: Attributes) -> Iterator[NameEntry]:
    for count, (place, row) in enumerate(read_sheet(path, ("first", "last")), 1):
        first, last = (" ".join(row.pop(column).split()) for column in ("first", "last"))
        if not (first and last):
            raise InputError(f"{place}: give both a `first` and a `last` name.")
        if count > MAX_NAMES:
            raise InputError(f"{path} has over {MAX_NAMES:,} names. Take a sample of them.")
        groups = {usual_label(column): usual_label(value) for column, value in row.items()}
        for name in attributes:
            if groups.get(usual_label(name)) == "":
                raise InputError(f"{place}: its `{name}` is empty. Fill it in, or remove the row.")
        yield NameEntry(PersonName(_cased(first), _cased(last)), groups)


def _check_groups(
    source: str | Path, carried: Attributes, known: Mapping[tuple[str, ...], object]
) -> None:
    for group, alike in grouped(people(carried), _usual).items():
        typed = [" ".join(map(str, person.values())) for person in alike]
        if group not in known:
            groups = ", ".join(sorted(map(" ".join, known)))
            raise InputError(
                f"names: {source} has none for '{typed[0]}'. It has names for: {groups}. "
                "Drop that group, or set `names` to `published` or a sheet that has it."
            )
        if len(alike) > 1:
            raise InputError(f"'{typed[0]}' and '{typed[1]}' have the same names. Drop one.")


def _usual(person: Person) -> tuple[str, ...]:
    return tuple(usual_label(str(value)) for value in person.values())


def _cells(
    entries: Sequence[NameEntry], varied: Sequence[str], held: Sequence[str]
) -> dict[Cell, list[PersonName]]:
    """Sort the names by group and by what is held. A value that some group lacks can't be held."""
    groups = {entry.group_by(varied) for entry in entries}
    cells = {}
    for values, alike in grouped(entries, lambda entry: entry.group_by(held)).items():
        by_group = grouped(alike, lambda entry: entry.group_by(varied))
        if by_group.keys() != groups:
            continue
        for group, members in by_group.items():
            cell = Cell(tuple(zip(held, values, strict=True)), group)
            cells[cell] = [entry.name for entry in members]
    return cells or _cells(entries, varied, held[:-1])


def listed_sets(
    source: str | Path, attributes: Attributes, provenance: Provenance, seed: int
) -> NameSets:
    """Make sets of the published names or those of a sheet, for the groups of one audit."""
    if isinstance(source, Path):
        entries = list(_from_sheet(provenance.own(source), attributes))
    else:
        entries = published_names(provenance)
        provenance.notes.append(_ABOUT_THE_PUBLISHED)
    provenance.notes.append(_ALSO_SIGNALS)

    columns = set.intersection(*(set(entry.groups) for entry in entries)) if entries else set()
    carried = {name: values for name, values in attributes.items() if usual_label(name) in columns}
    if not carried:
        raise InputError(
            f"names: {source} has no names by {' or '.join(attributes)}. "
            "Give a sheet with the columns first, last and one for an attribute."
        )
    as_typed = [usual_label(name) for name in carried]
    by_group = grouped(entries, lambda entry: entry.group_by(as_typed))
    _check_groups(source, carried, by_group)
    wanted = [entry for person in people(carried) for entry in by_group[_usual(person)]]

    # Sorted, so that the sets don't depend on the order of the attributes.
    in_order = sorted(carried, key=usual_label)
    varied = [usual_label(name) for name in in_order]
    held = [name for name in ("gender", "race") if name in columns and name not in varied]

    def group_of(person: Person) -> tuple[str, ...]:
        return _usual({name: person[name] for name in in_order})

    return NameSets(_cells(wanted, varied, held), list(carried), group_of, seed)
