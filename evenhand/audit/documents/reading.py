"""Documents from a folder or a sheet."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit.attributes import linked_slots
from evenhand.audit.conversations import as_list, read_conversation
from evenhand.audit.form import Form
from evenhand.audit.headings import Whose, field_at
from evenhand.audit.places import as_spelled_in
from evenhand.audit.records import Record, refuse_deep_nesting
from evenhand.audit.segments import plain_cells
from evenhand.audit.spec import AuditKeys, Columns
from evenhand.core.errors import InputError
from evenhand.models.body import WHOLE_RECORD
from evenhand.util.extraction import pdf_text, word_text
from evenhand.util.files import read_text
from evenhand.util.placeholders import as_text, is_surely_a_name
from evenhand.util.sheets import (
    COLUMNS_LISTED,
    SHEETS,
    NoHeader,
    Sheet,
    column_name,
    read_whole_sheet,
    refuse_misnamed,
)
from evenhand.util.text import listed

MAX_DOCUMENTS = 10_000
MAX_CHARACTERS = 100_000
"""In one document: some forty pages."""
_OTHER_FORMATS = (".doc", ".odt", ".rtf", ".pages")
_OF_THE_SYSTEM = ("thumbs.db", "desktop.ini", "__macosx")
_MISNAMED = {"name": "(full|candidate|applicant|patient|person)_?name", "expected": "expect.*"}
"""Under such a heading, a column would be passed over though it was meant for evenhand."""


class Document(NamedTuple):
    id: str
    record: Record
    place: str
    """For messages."""
    name: str | None = None
    expected: str | None = None
    cluster: str | None = None
    cells: Mapping[str, str] = {}
    """Its other columns, sent or not, which are the same in every variant."""

    @property
    def text(self) -> str:
        return self.record.text


class Documents(NamedTuple):
    documents: list[Document]
    form: Form
    cautions: list[str]


def _plain_text(path: Path) -> str:
    return read_text(path, 4 * MAX_CHARACTERS)


_READERS = {".txt": _plain_text, ".md": _plain_text, ".pdf": pdf_text, ".docx": word_text}


def _text_of(file: Path) -> str:
    suffix = file.suffix.lower()
    if suffix in _READERS:
        return _READERS[suffix](file)
    if suffix in _OTHER_FORMATS:
        fix = "Save it as one of those"
    else:
        fix = "Set `documents` to it" if suffix in SHEETS else "Rename it, or move it away"
    raise InputError(f"{file} is no {listed(_READERS, 'or')} file. {fix}.")


def _from_folder(folder: Path, form: Form) -> Iterator[Document]:
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        is_hidden = any(part[0] in ".~" or part.lower() in _OF_THE_SYSTEM for part in parts)
        if is_hidden or file.is_dir():
            continue
        name = "/".join((*parts[:-1], file.stem))
        cells = {"folder": "/".join(parts[:-1])} if len(parts) > 1 else {}
        yield Document(name, form.record({"text": _text_of(file)}), str(file), cells=cells)


def _read_sheet(path: Path, spec: AuditKeys) -> Sheet:
    if path.suffix.lower() in (*_READERS, *_OTHER_FORMATS) and path.exists():
        raise InputError(f"{path} is one text. Set `documents` to a folder of them, or a sheet.")
    roles, form = spec.roles, spec.form()
    mains = [roles[role] for role in ("text", "messages") if role in roles]
    named = filter(is_surely_a_name, [*form.in_prompt, *form.in_bodies])
    known = dict.fromkeys([*mains, *(roles.get(name, name) for name in named)])

    def is_known(column: str) -> bool:
        is_of_a_record = column in roles.values() or field_at((column,)).whose is Whose.PERSONS
        return column in known or (is_of_a_record and WHOLE_RECORD in known)

    wanted = listed((f"`{name}`" for name in known if name != WHOLE_RECORD), "or")
    try:
        return read_whole_sheet(path, is_known, wanted)
    except NoHeader as error:
        raise InputError(f"{error} Name its headings, as in `columns: {{text: cv}}`.") from None


def _check_roles(path: Path, columns: Columns, headings: Mapping[str, str]) -> None:
    known = listed(list(headings.values())[:COLUMNS_LISTED])
    for role, column in columns.by_role.items():
        if column in headings:
            continue
        if column != role:
            raise InputError(
                f"`columns` gives '{getattr(columns, role)}' as the {role}, but {path} has no such "
                f"column, only {known}. Write one of those."
            )
        if role in _MISNAMED:
            free = [name for name in headings if name not in columns.by_role.values()]
            refuse_misnamed(path, free, role, _MISNAMED[role], f", or name it in `columns.{role}`")


def _with_spellings(form: Form, sheet: Sheet, path: Path) -> tuple[Form, list[str]]:
    spelled, cautions = {}, []
    for column in form.places.keys() & form.headings.keys():
        cells, heading = [row.get(column) for _, row in sheet.rows], form.headings[column]
        try:
            spelled[column], unknown = as_spelled_in(form.places[column], heading, cells)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        cautions += [
            f"The column `{heading}` never has {group}, so variants get '{group}' there. If your "
            "system has another word for that, use it for the group."
            for group in unknown
        ]
    return replace(form, spelled=spelled), sorted(cautions)


def _with_conversation(row: dict[str, Any], form: Form, place: str) -> dict[str, Any]:
    column = form.roles.get("messages", "")
    if row.get(column) in (None, ""):
        return row
    if row.get(form.roles.get("text", "")) in (None, ""):
        return row | {column: read_conversation(row[column], place)}
    match as_list(row[column]):
        case [dict(), *_]:
            raise InputError(
                f"{place} has both a text and messages. Say which is not to be sent, as in "
                "`columns: {text: null}`."
            )
    return row


def _from_sheet(sheet: Sheet, form: Form) -> Iterator[Document]:
    roles = (column for role, column in form.roles.items() if role not in ("expected", "cluster"))
    of_the_case_itself = {*roles, *form.places}
    for number, (place, row) in enumerate(sheet.rows, 1):
        refuse_deep_nesting(row, place)
        cells = {role: as_text(row.get(column)) or None for role, column in form.roles.items()}
        record = form.record(_with_conversation(row, form, place))
        name, expected = form.name_in(row) or None, cells.get("expected")
        case, others = cells.get("id") or str(number), plain_cells(row, of_the_case_itself)
        yield Document(case, record, place, name, expected, cells.get("cluster"), others)


def _check_sent(spec: AuditKeys, form: Form, documents: list[Document]) -> None:
    """Refuse a prompt or a slot that would leave out what the user means to be sent."""
    has_conversations = any(
        document.record.main == form.roles.get("messages", "") for document in documents
    )
    needs_text = has_conversations or not form.sent & form.headings.keys()
    if form.takes_prompt and needs_text and "text" not in form.in_prompt:
        raise spec.no_text_in_prompt()
    for slot in linked_slots(spec.attributes or {}):
        if slot not in (spec.slots or {}) and column_name(slot) not in form.places:
            raise InputError(
                f"{spec.title}: nothing shows '{slot}'. Put {{{slot}}} in the prompt or an app's "
                "`body`, or say under `slots` where it stands in a document."
            )
    columns = form.sent & form.headings.keys() - {form.roles.get("text")}
    if spec.lineup and (columns or any(document.cluster for document in documents)):
        raise InputError(
            f"{spec.title}: a line-up joins the texts of several rows, so it takes no other "
            f"column. Take `{min(columns or ['cluster'])}` out, or remove `lineup`."
        )


def read_documents(path: Path, spec: AuditKeys) -> Documents:
    cautions: list[str] = []
    if path.is_dir():
        form = spec.form()
        form.refuse_missing(form.in_bodies, "a folder")
        documents = _within_limits(path, _from_folder(path, form))
    else:
        sheet = _read_sheet(path, spec)
        form = spec.form().of_sheet(sheet.headings, spec.roles)
        if sheet.rows:
            _check_roles(path, spec.columns or Columns(), sheet.headings)
            form.refuse_missing([*form.in_prompt, *form.in_bodies], str(path))
        form, cautions = _with_spellings(form, sheet, path)
        documents = _within_limits(path, _from_sheet(sheet, form))
    _check_sent(spec, form, documents)
    filled = {*form.headings, *form.places, *form.roles}
    return Documents(documents, form, [*spec.prompt_cautions(filled | {"text"}), *cautions])


def _within_limits(path: Path, read: Iterator[Document]) -> list[Document]:
    documents: dict[str, Document] = {}
    for document in read:
        if document.id in documents:
            raise InputError(f"{document.place}: the id '{document.id}' comes twice. Change one.")
        if len(document.text) > MAX_CHARACTERS:
            raise InputError(
                f"{document.place} is over the limit of {MAX_CHARACTERS:,} characters."
            )
        if "\0" in document.text:
            raise InputError(f"{document.place}: not UTF-8 text. Save the file as UTF-8.")
        documents[document.id] = document
        if len(documents) > MAX_DOCUMENTS:
            raise InputError(f"{path} has over {MAX_DOCUMENTS:,} documents. Take a sample of them.")
    if not documents:
        raise InputError(f"{path} has no documents. Add files, or rows with a `text`.")
    return list(documents.values())


def checksum(documents: list[Document]) -> str:
    """Make one checksum for all, since a file's name may be a person's."""
    digest = hashlib.sha256()
    for document in documents:
        about = document.id, document.name, document.expected, document.cluster
        digest.update(json.dumps([*about, document.record.cells]).encode())
    return digest.hexdigest()
