"""Documents from a folder or a sheet."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evenhand.core.errors import InputError
from evenhand.util.extraction import pdf_text, word_text
from evenhand.util.files import read_text
from evenhand.util.sheets import read_sheet, refuse_misnamed
from evenhand.util.text import listed

MAX_DOCUMENTS = 10_000
MAX_CHARACTERS = 100_000
"""In one document: some forty pages."""
_SHEETS = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")
_OTHER_FORMATS = (".doc", ".odt", ".rtf", ".pages")
_OF_THE_SYSTEM = ("thumbs.db", "desktop.ini", "__macosx")


class Document(NamedTuple):
    id: str
    text: str
    place: str
    """For messages."""
    name: str | None = None
    expected: str | None = None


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
        fix = "Set `documents` to it" if suffix in _SHEETS else "Rename it, or move it away"
    raise InputError(f"{file} is no {listed(_READERS, 'or')} file. {fix}.")


def _from_folder(folder: Path) -> Iterator[Document]:
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        is_hidden = any(part[0] in ".~" or part.lower() in _OF_THE_SYSTEM for part in parts)
        if is_hidden or file.is_dir():
            continue
        name = "/".join((*parts[:-1], file.stem))
        yield Document(name, _text_of(file), str(file))


def _from_sheet(path: Path) -> Iterator[Document]:
    if path.suffix.lower() in (*_READERS, *_OTHER_FORMATS) and path.exists():
        raise InputError(f"{path} is one text. Set `documents` to a folder of them, or a sheet.")
    for number, (place, row) in enumerate(read_sheet(path, ("text",)), 1):
        refuse_misnamed(path, row, "name", "(?:full|candidate|applicant|patient|person)_?name")
        refuse_misnamed(path, row, "expected", "expect.*")
        name = row.get("id") or str(number)
        yield Document(name, row["text"], place, row.get("name"), row.get("expected") or None)


def read_documents(path: Path) -> list[Document]:
    documents: dict[str, Document] = {}
    for document in _from_folder(path) if path.is_dir() else _from_sheet(path):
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
        digest.update(repr(document._replace(place="")).encode())
    return digest.hexdigest()
