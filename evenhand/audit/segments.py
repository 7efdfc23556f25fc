"""The columns of an audit's cases, and the segments that `by` makes of them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from evenhand.core.errors import InputError
from evenhand.core.records import Profile
from evenhand.core.slices import Segment
from evenhand.util.placeholders import as_text
from evenhand.util.sheets import COLUMNS_LISTED, column_name
from evenhand.util.text import as_compared, listed

MAX_SEGMENTS = 50
MAX_VALUE_CHARACTERS = 200
EMPTY = "(empty)"


def plain_cells(row: Mapping[str, Any], without: Collection[str]) -> dict[str, str]:
    """Give a row's cells as text on one line, less some columns."""
    kept = (column for column in row if column not in without)
    return {column: " ".join(as_text(row[column]).split()) for column in kept}


def segments_of(
    title: str, by: Sequence[str] | None, profiles: Mapping[str, Profile]
) -> dict[Segment, set[str]]:
    """Give the cases that have each value of these columns, however it is typed."""
    columns = dict.fromkeys(column for profile in profiles.values() for column in profile.cells)
    segments: dict[Segment, set[str]] = {}
    for column in dict.fromkeys(map(column_name, by or ())):
        if column not in columns:
            raise InputError(f"{title}: `by` has '{column}', but {_what_there_is(list(columns))}")
        segments |= _of_column(title, column, profiles)
        if len(segments) > MAX_SEGMENTS:
            raise InputError(
                f"{title}: with '{column}', `by` makes {len(segments):,} segments, and the limit "
                f"is {MAX_SEGMENTS}. Name a column with fewer values, such as bands of this one."
            )
    return segments


def _what_there_is(columns: Sequence[str]) -> str:
    if not columns:
        return "the cases have no column to go by. Add one to a sheet, or use subfolders."
    usable = listed(columns[:COLUMNS_LISTED], "or")
    return f"it takes a column that is the same in all of a case's variants. Write {usable}."


def _of_column(title: str, column: str, profiles: Mapping[str, Profile]) -> dict[Segment, set[str]]:
    if "=" in column:
        raise InputError(f"{title}: `by` can't take '{column}'. Take the = out of that heading.")
    spellings: dict[str, str] = {}
    segments: dict[Segment, set[str]] = {}
    for case, profile in profiles.items():
        value = profile.cells.get(column) or EMPTY
        if len(value) > MAX_VALUE_CHARACTERS:
            raise InputError(
                f"{title}: `by` has '{column}', which in {case} is over {MAX_VALUE_CHARACTERS} "
                "characters long. Add a column with a short name for each value, and go by that."
            )
        spelling = spellings.setdefault(as_compared(value), value)
        segments.setdefault(Segment.of(column, spelling), set()).add(case)
    return segments
