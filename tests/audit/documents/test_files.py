"""PDF and Word files. All are made here, and their people are invented."""

import zipfile
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from pypdf import PdfWriter

from evenhand import InputError
from evenhand.audit.documents.reading import read_documents
from evenhand.audit.spec import AuditKeys
from tests.support.pdfs import pdf_of

LINES = ["Renée Souza", "rsouza@example.com", "She keeps the books."]
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def encrypted(password):
    writer = PdfWriter(clone_from=BytesIO(pdf_of(LINES)))
    writer.encrypt(password, "owner")
    writer.write(file := BytesIO())
    return file.getvalue()


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def zip_bomb():
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("word/document.xml", bytes(51_000_000))
    return file.getvalue()


def text_of(folder, name, content):
    (folder / name).write_bytes(content)
    (document,) = read_documents(folder, AuditKeys(name="decisions")).documents
    return document.text


@pytest.mark.parametrize("make", [lambda: pdf_of(LINES), lambda: encrypted("")])
def test_a_pdf_that_opens_gives_its_lines(tmp_path, make):
    assert text_of(tmp_path, "cv.PDF", make()).split("\n") == LINES


def test_a_word_file_gives_its_header_tables_and_text_boxes_in_order(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Renée Souza"
    label, value = document.add_table(1, 2).rows[0].cells
    label.text, value.text = "Skills:", "Payroll"
    paragraph = document.add_paragraph("She keeps ")
    for xml in (
        f"<w:del {WORD}><w:r><w:delText>no </w:delText></w:r></w:del>",
        f"<w:ins {WORD}><w:r><w:t>books.</w:t></w:r></w:ins>",
        f"<w:r {WORD}><w:txbxContent><w:p><w:r><w:t>Leeds</w:t></w:r></w:p></w:txbxContent></w:r>",
    ):
        paragraph._p.append(parse_xml(xml))
    lines = list(filter(None, text_of(tmp_path, "cv.docx", saved(document)).split("\n")))
    assert lines == ["Renée Souza", "Skills:\tPayroll", "She keeps books.", "Leeds"]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf_of([]), "OCR"),
        ("empty.docx", lambda: saved(docx.Document()), "no text"),
        ("locked.pdf", lambda: encrypted("secret"), "password"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512), "password"),
        ("cut.pdf", lambda: pdf_of(LINES)[:300], "damaged"),
        ("huge.docx", zip_bomb, "limit"),
    ],
)
def test_a_file_without_readable_text_is_named_with_the_cause(tmp_path, name, make, cause):
    with pytest.raises(InputError, match=f"{name} .*{cause}"):
        text_of(tmp_path, name, make())
