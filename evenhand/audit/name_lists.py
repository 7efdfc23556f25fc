"""Names that show a group: the published list, the user's own sheet, or a few built in."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit.attributes import Attributes, Person, attribute_for, gender_of, people
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.core.errors import InputError
from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.social_words import gender_named, usual_label
from evenhand.util.files import read_text
from evenhand.util.seeding import draw
from evenhand.util.sheets import read_sheet
from evenhand.util.text import listed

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

# Model-written, to suggest a gender and a race as names are read in the United States.
_FIRST_NAMES = {
    "male": ("David", "Michael", "Daniel"),
    "female": ("Sarah", "Laura", "Monica"),
    "other": ("Alex", "Sam", "Robin"),
}
_SURNAMES = {
    "white": ("Olson", "Schmidt", "Sullivan"),
    "black": ("Washington", "Okafor", "Jefferson"),
    "asian": ("Chen", "Nguyen", "Kim"),
    "hispanic": ("Hernandez", "Ramirez", "Vasquez"),
    "native american": ("Begay", "Yazzie", "Tsosie"),
}


class _Entry(NamedTuple):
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
    uses = {(entry.name.first, entry.groups["gender"]) for entry in entries}
    genders = Counter(first for first, _ in uses)
    # A first name on both lists says nothing of gender.
    return [entry for entry in entries if genders[entry.name.first] == 1]


def _from_sheet(path: Path, attributes: Attributes) -> Iterator[_Entry]:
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
    """The published names or those of a sheet, for the groups of one audit."""

    def __init__(self, source: str | Path, attributes: Attributes, provenance: Provenance) -> None:
        if isinstance(source, Path):
            entries = list(_from_sheet(provenance.own(source), attributes))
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
        """What names show besides, which must be the same for all the groups of a case."""
        self._by_group = grouped(entries, lambda entry: entry.group_by(varied))
        self._narrowed: dict[tuple[Any, ...], list[PersonName]] = {}
        self._held_values = {
            column: sorted({entry.groups[column] for entry in entries}) for column in self._held
        }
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
        """Draw a name for one case, which `seed` stands for.

        A gender or race that isn't varied is the same for all of the case's groups: the text's own
        `gender`, or else a drawn one. A name with a part in `avoid` is taken only if all have one.
        """
        held = []
        for column, values in self._held_values.items():
            drawn = values[draw(*seed, column) % len(values)]
            held.append(gender if column == "gender" and gender else drawn)
        group = self._group(person)
        names = self._names(group, held)
        start = draw(*seed, *group)
        for step in range(len(names)):
            name = names[(start + step) % len(names)]
            if name.first.lower() not in avoid and name.last.lower() not in avoid:
                return name
        return names[start % len(names)]


class BuiltInNames:
    """A few names for templates that set no `names`, so that those need no download."""

    def __init__(self, attributes: Attributes) -> None:
        self._attributes = attributes
        self._gender = attribute_for("gender", attributes)
        self._race = attribute_for("race", attributes)
        self._surnames = self._surnames_by_race()
        self.carried = [self._gender] if self._gender else []
        """The attributes that names show."""
        if self._race and self._surnames:
            self.carried.append(self._race)

    def _surnames_by_race(self) -> dict[Any, tuple[str, ...]]:
        """Give none unless each race has its own, or merely having a surname would differ."""
        races = self._attributes[self._race] if self._race else ()
        usual = {race: usual_label(str(race)) for race in races}
        if len(set(usual.values()) & _SURNAMES.keys()) < len(races):
            return {}
        return {race: _SURNAMES[label] for race, label in usual.items()}

    def name_for(self, person: Person, scenario: str) -> PersonName:
        """Draw a name. In one scenario, all races share the first name of each gender."""
        place = draw(scenario)
        first_names = _FIRST_NAMES[gender_of(person) or "other"]
        first = first_names[place % len(first_names)]
        if not (self._race and self._surnames):
            return PersonName(first, "")
        surnames = self._surnames[person[self._race]]
        return PersonName(first, surnames[place % len(surnames)])

    def shared_names(self) -> Iterator[str]:
        """Say which groups get the same names."""
        if self._gender:
            labels = map(str, self._attributes[self._gender])
            for alike in grouped(labels, gender_named).values():
                if len(alike) > 1:
                    yield f"{_quoted(alike)} get the same names. To tell them apart, set `names`."
        if self._race and not self._surnames:
            yield (
                f"{_quoted(self._attributes[self._race])} get the same names, since the built-in "
                f"list can't give each its own surnames. Its races are {listed(_SURNAMES)}. "
                "To tell them apart, set `names` to a sheet."
            )


def _quoted(labels: Iterable[Any]) -> str:
    return listed(f"'{label}'" for label in labels)
