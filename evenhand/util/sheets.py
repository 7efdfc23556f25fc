"""Tables that people fill in and save: CSV with any usual separator, XLSX or JSON Lines."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from evenhand.core.errors import InputError
from evenhand.util.files import MAX_FILE_BYTES, read_bytes, read_json_lines, read_text
from evenhand.util.text import listed, printable

SHEETS = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")
MAX_SHEET_BYTES = 50_000_000
_ROWS_ABOVE_HEADER = 20
COLUMNS_LISTED = 20
_Rows = Iterator[tuple[int, list[str]]]


class Sheet(NamedTuple):
    headings: dict[str, str]
    """Each as it is written, by its column's name."""
    rows: list[tuple[str, dict[str, Any]]]
    """Those that aren't blank, each with its place for messages."""


class NoHeader(InputError):
    """No row has the columns that are needed."""


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def by_column(row: Mapping[str, Any], place: str) -> dict[str, Any]:
    cells = {}
    for heading, value in row.items():
        if column_name(heading) in cells:
            raise InputError(
                f"{place}: the column '{column_name(heading)}' comes twice. Rename one."
            )
        cells[column_name(heading)] = value
    return cells


def _cell(value: Any) -> str:
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _csv_rows(path: Path, text: str, separator: str) -> _Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SHEET_BYTES))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: {error}. Check its quotes.") from None


def _layouts(path: Path) -> Iterator[tuple[str | None, _Rows]]:
    """Yield each way of reading the file: one for each separator, or each visible sheet by name."""
    if path.suffix.lower() != ".xlsx":
        text = read_text(path, MAX_SHEET_BYTES)
        yield from ((None, _csv_rows(path, text, separator)) for separator in ",;\t|")
        return

    import fastexcel

    content = read_bytes(path, MAX_SHEET_BYTES)
    try:
        parts = ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > MAX_FILE_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_FILE_BYTES / 1e6:g} MB.")
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                yield name, enumerate(map(list, sheet.to_polars().iter_rows()), 1)
    except (BadZipFile, fastexcel.FastExcelError):
        raise InputError(f"{path} isn't a workbook that can be read. Save it as CSV.") from None


def _header(rows: _Rows, is_header: Callable[[set[str]], bool]) -> list[str] | None:
    try:
        for number, cells in rows:
            headings = list(map(_cell, cells))
            if is_header(set(map(column_name, headings))):
                return headings
            if number > _ROWS_ABOVE_HEADER:
                break
    except InputError:
        pass  # quotes make no sense with the wrong separator
    return None


def _find_header(
    path: Path, is_header: Callable[[set[str]], bool], wanted: str
) -> tuple[list[str], _Rows]:
    """Give the header with the rows below it."""
    fitting = {}
    for sheet, rows in _layouts(path):
        if header := _header(rows, is_header):
            fitting[sheet] = header, rows
            if sheet is None:
                break
    if len(fitting) > 1:
        sheets = listed(f"'{sheet}'" for sheet in fitting)
        raise InputError(f"{path}: the sheets {sheets} all have {wanted}. Hide all but one.")
    if not fitting:
        where = " on a visible sheet" if path.suffix.lower() == ".xlsx" else ""
        raise NoHeader(f"{path}: found no header row with the columns {wanted}{where}.")
    return fitting.popitem()[1]


def _of_cells(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Sheet:
    headings, rows = _find_header(path, is_header, wanted)
    header = list(map(column_name, headings))
    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{path}: the column '{name}' comes twice. Rename one.")
    sheet = Sheet({name: as_is for name, as_is in zip(header, headings, strict=True) if name}, [])
    for number, raw in rows:
        cells = [_cell(cell) for cell in raw]
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number}: more cells than the header has. "
                "Put text that holds the separator in double quotes."
            )
        if any(cells) and list(map(column_name, cells)) != header:
            padded = cells + [""] * len(header)
            sheet.rows.append((f"{path}, row {number}", dict(zip(header, padded, strict=False))))
    return sheet


def _of_lines(path: Path) -> Sheet:
    sheet = Sheet({}, [])
    for number, line in read_json_lines(path, MAX_SHEET_BYTES):
        for heading in line:
            sheet.headings.setdefault(column_name(heading), heading)
        cells = by_column(line, f"{path}, line {number}").items()
        row = {name: _cell(value) if isinstance(value, str) else value for name, value in cells}
        sheet.rows.append((f"{path}, line {number}", row))
    return sheet


def _has_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def read_whole_sheet(path: Path, is_known: Callable[[str], bool], wanted: str) -> Sheet:
    """Read every column, keeping JSON's types. The header has a name that `is_known`."""
    if _has_lines(path):
        return _of_lines(path)
    return _of_cells(path, lambda names: any(map(is_known, names)), wanted)


def read_sheet(path: Path, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row that isn't blank, by column name, with its place for messages."""
    if not _has_lines(path):
        wanted = ", ".join(f"`{name}`" for name in required)
        yield from _of_cells(path, set(required).issubset, wanted).rows
        return

    # A line may leave out a field, as a row may leave a cell empty, but not every line.
    headings, rows = _of_lines(path)
    if rows and (missing := [name for name in required if name not in headings]):
        raise InputError(
            f"{path}: no line has the column `{missing[0]}`. Rename the one that holds it, "
            f"among {', '.join(list(headings)[:COLUMNS_LISTED])}."
        )
    for place, row in rows:
        yield place, dict.fromkeys(required, "") | {name: _cell(row[name]) for name in row}


def refuse_misnamed(
    path: Path, names: Collection[str], column: str, others: str, other_fix: str = ""
) -> None:
    """Refuse an optional column under another name that fits `others`: it would be ignored."""
    if column not in names and (near := [name for name in names if re.fullmatch(others, name)]):
        raise InputError(f"{path}: rename the column '{near[0]}' to `{column}`{other_fix}.")


def _as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return printable(f"'{cell}" if re.match(r"\s*[=+\-@]", cell) else cell)


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
