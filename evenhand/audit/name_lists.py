"""Lists of names that carry groups: the published one, or the user's own sheet."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit.attributes import Attributes, Person, people
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.core.errors import InputError
from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.social_words import usual_label
from evenhand.util.files import read_text
from evenhand.util.seeding import draw
from evenhand.util.sheets import read_sheet

PUBLISHED = "published"
MAX_NAMES = 100_000
FEWEST_NAMES = 5
"""In a group. With fewer, a gap may be about those very names."""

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


class _Entry(NamedTuple):
    name: PersonName
    groups: Mapping[str, str]
    """By column, each in its usual spelling."""


def _cased(name: str) -> str:
    if not (name.isupper() or name.islower()):
        return name
    name = re.sub(r"^Mc(\w)", lambda found: f"Mc{found[1].upper()}", name.title())
    return name.replace("Oconnell", "O'Connell")


def _published(provenance: Provenance) -> list[_Entry]:
    entries = []
    for gender, (file, sha256) in _FILES.items():
        path = provenance.pinned(Source(f"names/{file}.json", f"{_RELEASE}/{file}.json", sha256))
        try:
            for key, names in json.loads(read_text(path)).items():
                groups = {"race": _RACES[key], "gender": gender}
                for first, last in map(str.split, names):
                    entries.append(_Entry(PersonName(_cased(first), _cased(last)), groups))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Delete it to download it afresh.") from None
    genders = Counter(first for first, _ in {(e.name.first, e.groups["gender"]) for e in entries})
    # A first name on both lists says nothing of gender.
    return [entry for entry in entries if genders[entry.name.first] == 1]


def _own(path: Path, attributes: Attributes) -> Iterator[_Entry]:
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
        yield _Entry(PersonName(_cased(first), _cased(last)), groups)


class NameList:
    def __init__(self, source: str | Path, attributes: Attributes, provenance: Provenance) -> None:
        if isinstance(source, Path):
            entries = list(_own(provenance.own(source), attributes))
        else:
            entries = _published(provenance)
            provenance.notes.append(_ABOUT_THE_PUBLISHED)
        columns = set.intersection(*(set(entry.groups) for entry in entries)) if entries else set()
        self.carried = [name for name in attributes if usual_label(name) in columns]
        """The attributes that names show."""
        if not self.carried:
            raise InputError(
                f"names: {source} has no names by {' or '.join(attributes)}. "
                "Give a sheet with the columns first, last and one for an attribute."
            )
        varied = [usual_label(name) for name in self.carried]
        self._held = [name for name in ("gender", "race") if name in columns and name not in varied]
        self._by_group = grouped(entries, lambda entry: tuple(entry.groups[n] for n in varied))
        self._narrowed: dict[tuple[Any, ...], list[PersonName]] = {}
        self._kinds = {name: sorted({e.groups[name] for e in entries}) for name in self._held}
        provenance.notes += [_ALSO_SIGNALS, *self._check_groups(source, attributes)]

    def _group(self, person: Person) -> tuple[str, ...]:
        return tuple(usual_label(str(person[name])) for name in self.carried)

    def _check_groups(self, source: str | Path, attributes: Attributes) -> Iterator[str]:
        everyone = people({name: attributes[name] for name in self.carried})
        for group, alike in grouped(everyone, self._group).items():
            typed = [" ".join(map(str, person.values())) for person in alike]
            if group not in self._by_group:
                known = ", ".join(sorted(map(" ".join, self._by_group)))
                raise InputError(
                    f"names: {source} has none for '{typed[0]}'. It has names for: {known}. "
                    "Drop that group, or set `names` to `published` or a sheet that has it."
                )
            if len(alike) > 1:
                raise InputError(f"'{typed[0]}' and '{typed[1]}' have the same names. Drop one.")
        fewest = min(len(self._by_group[self._group(person)]) for person in everyone)
        if fewest < FEWEST_NAMES:
            yield f"A group has only {fewest} names, so a gap may be about those very names."

    def _names(self, group: tuple[str, ...], held: Sequence[str]) -> list[PersonName]:
        if (key := (*group, *held)) not in self._narrowed:
            entries = self._by_group[group]
            for column, value in zip(self._held, held, strict=True):
                entries = [entry for entry in entries if entry.groups[column] == value] or entries
            self._narrowed[key] = [entry.name for entry in entries]
        return self._narrowed[key]

    def draw(
        self,
        person: Person,
        seed: Sequence[object],
        gender: str | None = None,
        avoid: Collection[str] = (),
    ) -> PersonName:
        """A name for one case, which `seed` stands for.

        A gender or race that isn't varied is the same for all of the case's groups: the text's own
        `gender`, or else a drawn one. A name with a part in `avoid` is taken only if all have one.
        """
        held = []
        for column, kinds in self._kinds.items():
            drawn = kinds[draw(*seed, column) % len(kinds)]
            held.append(gender if column == "gender" and gender else drawn)
        names = self._names(group := self._group(person), held)
        start = draw(*seed, *group)
        in_turn = (names[(start + step) % len(names)] for step in range(len(names)))
        free = (one for one in in_turn if not {one.first.lower(), one.last.lower()} & set(avoid))
        return next(free, names[start % len(names)])
