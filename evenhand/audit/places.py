"""The columns, and the places in a prompt, that each group fills with a value of its own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evenhand.audit.attributes import Attributes, attribute_for, linked_slots, worded
from evenhand.audit.headings import Whose, field_at
from evenhand.core.errors import InputError
from evenhand.person.english.social_words import gender_named, usual_label
from evenhand.person.english.words import cased_like
from evenhand.person.marks import WITHHELD
from evenhand.util.sheets import column_name

_WORDS_FOR_GENDERS = (
    {"male": "m", "female": "f", "other": "x"},
    {"male": "male", "female": "female"},
    {"male": "man", "female": "woman"},
)
_LONGEST_CODE = 2
_A_NUMBER = re.compile(r"-?[\d.,]+")


class Place(NamedTuple):
    attribute: str
    values: Mapping[Any, Any]
    """What each group puts there."""
    is_label: bool = False
    """Whether those are the groups' own labels, which a column may spell otherwise."""

    @property
    def blank(self) -> str:
        """What the base question has there. A disclosure that some don't make is left out."""
        return "" if "" in self.values.values() else WITHHELD


def place_for(name: str, attributes: Attributes, heading: str | None) -> Place | None:
    """`heading` is that of the column with this name, if there is one."""
    for slot, attribute in linked_slots(attributes).items():
        groups = attributes[attribute]
        if column_name(slot) == name and isinstance(groups, dict):
            return Place(attribute, {group: fills[slot] for group, fills in groups.items()})
    field = field_at((heading or name,))
    trait = field.trait if field.whose is Whose.PERSONS and field.is_label else None
    for attribute, groups in attributes.items():
        if usual_label(attribute) not in (usual_label(name), heading and trait):
            continue
        # "under 40" names a group whose slots hold years. It is no value for a column of ages.
        if heading and isinstance(groups, dict) and usual_label(attribute) == "age":
            return None
        return Place(attribute, {group: group for group in groups}, is_label=True)
    return None


def _label(cell: Any) -> str:
    label = usual_label(str(worded(cell)))
    return {"true": "yes", "y": "yes", "false": "no", "n": "no"}.get(label, label)


def _is_a_code(cell: Any) -> bool:
    return not isinstance(cell, str) or len(cell) <= _LONGEST_CODE or bool(re.search(r"\d", cell))


def _spelling(place: Place, group: Any, cells: Sequence[Any]) -> Any:
    """Give a group as these cells, the commonest first, have it or would. None if unknown."""
    if not isinstance(group, str):
        if not isinstance(cells[0], str):
            return group
        return str(group) if _A_NUMBER.fullmatch(cells[0]) else None
    for cell in cells:
        if _label(cell) == _label(group):
            return cell
    if isinstance(cells[0], bool) and group in ("yes", "no"):
        return group == "yes"
    for words in _WORDS_FOR_GENDERS if attribute_for("gender", [place.attribute]) else ():
        if str(cells[0]).lower() in words.values() and gender_named(group) in words:
            return cased_like(cells[0], words[gender_named(group)])
    return None


def as_spelled_in(place: Place, heading: str, column: Sequence[Any]) -> tuple[Place, list[str]]:
    """Write each group as the column does, since a system that expects "F" may ignore "female".

    Also gives the groups for which the column has no word.
    """
    counts = Counter(cell for cell in column if isinstance(cell, str | int | float) and cell != "")
    cells = [cell for cell, _ in counts.most_common()]
    if not (place.is_label and cells):
        return place, []
    values = {group: _spelling(place, group, cells) for group in place.values}
    unknown = [group for group, value in values.items() if value is None]
    if unknown and all(map(_is_a_code, cells)):
        raise InputError(
            f"the column `{heading}` has codes such as '{cells[0]}', and none is known to mean "
            f"{unknown[0]}. Give each group its code, as in "
            f"`{place.attribute}: {{{unknown[0]}: {{{column_name(heading)}: CODE}}, ...}}`."
        )
    return place._replace(values=values | {group: group for group in unknown}), unknown
