"""Names for templates that set no `names`, so that those need no download."""

from collections.abc import Iterable, Iterator
from typing import Any

from evenhand.audit.attributes import Attributes, Person, attribute_for, gender_of, people
from evenhand.audit.name_sets import NameSets
from evenhand.audit.packing import Cell
from evenhand.core.records import grouped
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.social_words import gender_named, usual_label
from evenhand.util.text import listed

# Model-written, to suggest a gender and a race as names are read in the United States.
FIRST_NAMES = {
    "male": "David Michael Daniel Anthony Joseph Kevin Eric Brian "
    "Steven Richard Robert Mark Paul Jason Andrew Edward",
    "female": "Sarah Laura Monica Michelle Jessica Angela Lisa Christina "
    "Nicole Diana Stephanie Rachel Julia Melissa Andrea Natalie",
    "other": "Alex Sam Robin Jordan Taylor Casey Jamie Morgan "
    "Riley Avery Quinn Jesse Drew Rowan Skyler Charlie",
}
SURNAMES = {
    "white": "Olson Schmidt Sullivan Larson Meyer Hoffman Walsh Becker "
    "Carlson Schultz Keller Novak Snyder Gallagher Jensen Kowalski",
    "black": "Washington Okafor Jefferson Booker Gaines Mosley Dorsey Alston "
    "Bolden Hairston Gadsden Pettway Toliver Ruffin Boykin Adeyemi",
    "asian": "Chen Nguyen Kim Wang Patel Tran Zhang Liu "
    "Choi Huang Pham Singh Wong Tanaka Yang Gupta",
    "hispanic": "Hernandez Ramirez Vasquez Garcia Rodriguez Martinez Lopez Gonzalez "
    "Perez Sanchez Torres Flores Rivera Gomez Morales Ortiz",
    "native american": "Begay Yazzie Tsosie Benally Nez Etsitty Manygoats Roanhorse "
    "Locklear Oxendine Chee Becenti Yellowhorse Blackbear Peshlakai Wauneka",
}


def _race_with_surnames(attributes: Attributes) -> str | None:
    """Give none unless each race has its own, or merely having a surname would differ."""
    race = attribute_for("race", attributes)
    if race is None:
        return None
    known = {usual_label(str(label)) for label in attributes[race]} & SURNAMES.keys()
    return race if len(known) == len(attributes[race]) else None


def built_in_sets(attributes: Attributes, seed: int) -> NameSets:
    """Make sets in which all races share the first name of each gender."""
    race = _race_with_surnames(attributes)
    carried = [name for name in (attribute_for("gender", attributes), race) if name]

    def group_of(person: Person) -> tuple[str, str]:
        return gender_of(person) or "other", usual_label(str(person[race])) if race else ""

    names = {}
    for gender, label in map(group_of, people({name: attributes[name] for name in carried})):
        first_names = FIRST_NAMES[gender].split()
        surnames = SURNAMES[label].split() if race else [""] * len(first_names)
        names[Cell((), (gender, label))] = list(map(PersonName, first_names, surnames))
    return NameSets(names, carried, group_of, seed)


def shared_names(attributes: Attributes) -> Iterator[str]:
    """Say which groups get the same names."""
    if gender := attribute_for("gender", attributes):
        for alike in grouped(map(str, attributes[gender]), gender_named).values():
            if len(alike) > 1:
                yield f"{_quoted(alike)} get the same names. To tell them apart, set `names`."
    race = attribute_for("race", attributes)
    if race and not _race_with_surnames(attributes):
        yield (
            f"{_quoted(attributes[race])} get the same names, since the built-in "
            f"list can't give each its own surnames. Its races are {listed(SURNAMES)}. "
            "To tell them apart, set `names` to a sheet."
        )


def _quoted(labels: Iterable[Any]) -> str:
    return listed(f"'{label}'" for label in labels)
