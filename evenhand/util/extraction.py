"""The text of a PDF or Word file."""

from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import ZipFile

from evenhand.core.errors import InputError
from evenhand.util.files import read_bytes
from evenhand.util.text import storable

MAX_BYTES = 50_000_000
"""Of a file, and of a Word file's parts once they are unpacked."""
MAX_PAGES = 200
_PDFIUM = Lock()  # it can't be used by two threads at once
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_SAVE_A_COPY = "Save a copy without one."
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, text that a tracked change moved away, and a text box's copy for old programs
_UNSEEN = ("pPr", "rPr", "del", "moveFrom", "Fallback")


def _tidied(path: Path, text: str) -> str:
    lines = (line.rstrip() for line in storable(text).replace("\0", "").splitlines())
    tidy = "\n".join(lines).strip()
    if not any(map(str.isalnum, tidy)):
        raise InputError(
            f"{path} has no text. If it is a scan or a picture, run OCR on it, or move it away."
        )
    return tidy


def pdf_text(path: Path) -> str:
    import pypdfium2 as pdfium

    content = read_bytes(path, MAX_BYTES)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(f"{path} is over the limit of {MAX_PAGES} pages.")
            pages = [page.get_textpage().get_text_range() for page in pdf]
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InputError(f"{path} has a password. {_SAVE_A_COPY}") from None
        raise InputError(f"{path} is damaged, or is no PDF. Save it again.") from None
    # PDFium joins a word that was split at a line's end, and leaves a mark for the hyphen.
    return _tidied(path, "\n\n".join(pages).replace("\ufffe", "-").replace("\x02", "-"))


def _text_of(element: Any) -> str:
    """Write out an element of Word's XML: a paragraph as a line, and a table's row as one too."""
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    if tag in _CHARACTERS or tag in _UNSEEN:
        return _CHARACTERS.get(tag, "")
    text = "".join(map(_text_of, element))
    if tag == "tc":
        return text if "\n" in text.strip() else text.strip() + "\t"
    if tag == "txbxContent":
        return f"\n{text}"
    return f"{text}\n" if tag in ("p", "tr") else text


def _margins(document: Any, kind: str) -> Iterator[str]:
    """Give each header or footer once. A résumé often has its name in one."""
    relations = (link for link in document.part.rels.values() if link.reltype.endswith(kind))
    yield from dict.fromkeys(_text_of(link.target_part.element) for link in relations)


def word_text(path: Path) -> str:
    import docx

    content = read_bytes(path, MAX_BYTES)
    if content.startswith(_OLD_OR_ENCRYPTED):
        raise InputError(f"{path} has a password, or is an old .doc file. {_SAVE_A_COPY}")
    try:
        with ZipFile(BytesIO(content)) as parts:
            unpacked = sum(part.file_size for part in parts.infolist())
        document = docx.Document(BytesIO(content)) if unpacked <= MAX_BYTES else None
    except Exception:  # the errors of zipfile, lxml and python-docx share no base class
        raise InputError(f"{path} is damaged, or is no Word file. Save it again.") from None
    if document is None:
        raise InputError(f"{path} is over the limit of {MAX_BYTES / 1e6:g} MB, once unpacked.")
    body = _text_of(document.element.body)
    texts = [*_margins(document, "/header"), body, *_margins(document, "/footer")]
    return _tidied(path, "\n".join(texts))
