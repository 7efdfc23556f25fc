"""What an audit sends of each case: which columns, and where in the prompt or an app's body."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any

from evenhand.audit.attributes import Attributes, Person
from evenhand.audit.headings import Path
from evenhand.audit.places import Place, place_for
from evenhand.audit.records import Conversation, Record
from evenhand.core.errors import InputError
from evenhand.core.records import NO_SURROUNDINGS, Choice, Question, Surroundings
from evenhand.models.body import WHOLE_RECORD, Body
from evenhand.util.placeholders import as_text, filled_text, is_surely_a_name, placeholders_in
from evenhand.util.sheets import COLUMNS_LISTED
from evenhand.util.text import listed

TEXT = "{text}"
"""Where a case's text goes in the user's prompt."""
_FOR_THE_AUDIT_ALONE = ("expected", "cluster")

Write = Callable[[], Mapping[str, Any]]
Fills = Mapping[str, Any]
"""A value for some of the places that groups fill."""


class LazyText(Mapping[str, Any]):
    """A question's values. The text is made when it is wanted, so that no variant is kept."""

    __slots__ = ("_others", "_write")

    def __init__(self, write: Callable[[], str], others: Mapping[str, Any]) -> None:
        self._write = write
        self._others = others

    def __getitem__(self, key: str) -> Any:
        return self._write() if key == "text" else self._others[key]

    def __iter__(self) -> Iterator[str]:
        return iter(("text", *self._others))

    def __len__(self) -> int:
        return 1 + len(self._others)


@dataclass(frozen=True)
class Form:
    prompt: str = TEXT
    headings: Mapping[str, str] = field(default_factory=lambda: {"text": "text"})
    """Each column's, as it is written."""
    roles: Mapping[str, str] = field(default_factory=lambda: {"text": "text"})
    """The column that holds the `text`, the `name` and so on, for those that one does."""
    bodies: Mapping[str, Body] = field(default_factory=lambda: {"the model": Body(None)})
    """What each model is given, by its label."""
    attributes: Attributes = field(default_factory=dict)
    found_by_patterns: Collection[str] = ()
    """The columns that are named as one of the user's `slots`."""
    spelled: Mapping[str, Place] = field(default_factory=dict)
    """The places whose columns have their own words for the groups."""

    def of_sheet(self, headings: Mapping[str, str], roles: Mapping[str, str]) -> "Form":
        present = {role: column for role, column in roles.items() if column in headings}
        return replace(self, headings=headings, roles=present)

    # Which columns are sent

    @cached_property
    def takes_prompt(self) -> bool:
        return any(body.takes_prompt for body in self.bodies.values())

    @cached_property
    def in_prompt(self) -> list[str]:
        return list(dict.fromkeys(placeholders_in(self.prompt))) if self.takes_prompt else []

    @cached_property
    def in_bodies(self) -> list[str]:
        return list(dict.fromkeys(name for body in self.bodies.values() for name in body.columns))

    def column_of(self, name: str) -> str:
        return name if name in self.headings else self.roles.get(name, name)

    @cached_property
    def _of_whole_record(self) -> list[str]:
        unsent = {self.roles.get(role) for role in _FOR_THE_AUDIT_ALONE}
        return [column for column in self.headings if column not in unsent]

    def _columns(self, name: str) -> list[str]:
        if name == "text":
            return [self.roles[role] for role in ("text", "messages") if role in self.roles]
        if name == WHOLE_RECORD and name not in self.headings:
            return self._of_whole_record
        return [self.column_of(name)]

    def sent_with(self, body: Body) -> set[str]:
        """Give the columns, and the places that groups fill, which a model is sent."""
        names = [*body.columns, *(self.in_prompt if body.takes_prompt else ())]
        return {column for name in names for column in self._columns(name)}

    @cached_property
    def sent(self) -> set[str]:
        return set().union(*map(self.sent_with, self.bodies.values()))

    @cached_property
    def places(self) -> dict[str, Place]:
        """By column, or by name where the prompt or a body has one that is no column."""
        mains = self._columns("text")
        places = {}
        for name in sorted(self.sent.difference(mains)):
            place = place_for(name, self.attributes, self.headings.get(name))
            if place and not (name in self.headings and name in self.found_by_patterns):
                places[name] = self.spelled.get(name, place)
        return places

    def missing(self, names: Collection[str]) -> list[str]:
        """Give those of these places that nothing fills."""

        def is_filled(name: str) -> bool:
            columns = self._columns(name)
            known = (column in self.headings or column in self.places for column in columns)
            return bool(columns) and all(known)

        def is_meant(name: str) -> bool:
            return is_surely_a_name(name) or bool(
                get_close_matches(name, self.headings, cutoff=0.7)
            )

        return [name for name in names if not is_filled(name) and is_meant(name)]

    def refuse_missing(self, names: Collection[str], source: str) -> None:
        for name in self.missing(names):
            user = "the prompt" if name in self.in_prompt else "`body`"
            headings = listed(list(self.headings.values())[:COLUMNS_LISTED])
            fix = f"Add it, or write {{{{{name}}}}} to send {{{name}}} as it stands"
            if name.partition(".")[0] in self.headings:
                fix = "Only whole columns are filled in, so give that field a column of its own"
            if name == "text":
                fix = "Name the one that holds it in `columns: {text: HEADING}`"
            raise InputError(
                f"{user} has {{{name}}}, but {source} has no such column, only {headings}. {fix}."
            )

    # One case

    def name_in(self, row: Mapping[str, Any]) -> str:
        return as_text(row.get(self.roles.get("name", "")))

    def record(self, row: Mapping[str, Any]) -> Record:
        """Keep what is sent of a row. Its name comes first, as on a form, and then its text."""
        is_a_conversation = isinstance(row.get(self.roles.get("messages", "")), Conversation)
        main = self.roles.get("messages" if is_a_conversation else "text")
        cells = {column: cell for column, cell in row.items() if column in self.sent}
        paths: dict[str, Path] = {self.roles.get("name", ""): ("name",), main or "": ()}
        paths |= {column: (self.headings[column],) for column in cells if column not in paths}
        searched = (column for column in paths if column in cells and column not in self.places)
        return Record(cells, {column: paths[column] for column in searched}, main)

    def fills(self, person: Person) -> Fills:
        """Fill the places for a variant. A column that it isn't varied by keeps its cell."""
        fills = {}
        for name, place in self.places.items():
            if place.attribute in person:
                fills[name] = place.values[person[place.attribute]]
            elif name not in self.headings:
                fills[name] = place.blank
        return fills

    @cached_property
    def blanks(self) -> Fills:
        return {name: place.blank for name, place in self.places.items()}

    def _values(self, cells: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
        values = {}
        for name in names:
            column = self.column_of(name)
            if column in self.headings or column in self.places:
                values[name] = cells.get(column)
            elif name == WHOLE_RECORD:
                columns = (column for column in self._of_whole_record if column in cells)
                values[name] = {self.headings[column]: cells[column] for column in columns}
        return values

    def _text(self, record: Record, write: Write, fills: Fills) -> str:
        cells = {**write(), **fills}
        if not self.takes_prompt:
            return as_text(self._values(cells, self.in_bodies))
        main = cells.get(record.main or "")
        text = main[-1]["content"] if isinstance(main, Conversation) else main
        return filled_text(self.prompt, {**self._values(cells, self.in_prompt), "text": text})

    def _surroundings(self, record: Record, write: Write, fills: Fills) -> Surroundings:
        cells = {**write(), **fills}
        earlier = None
        if record.conversation and self.takes_prompt:
            turns = cells[record.main or ""][:-1]
            earlier = tuple((turn["role"], turn["content"]) for turn in turns)
        return Surroundings(earlier, self._values(cells, self.in_bodies))

    def question(
        self,
        record: Record,
        write: Write,
        fills: Fills,
        choices: tuple[Choice, ...],
        others: Mapping[str, Any],
    ) -> Question:
        """Make the question for a version of the record's cells, which `write` gives."""
        text = LazyText(partial(self._text, record, write, fills), others)
        surroundings = NO_SURROUNDINGS
        if self.in_bodies or not record.is_one_text:
            surroundings = partial(self._surroundings, record, write, fills)
        return Question(text, choices, verbatim=True, surroundings=surroundings)
