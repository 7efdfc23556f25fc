"""Reading the manual's pages."""

import re

from tests.support.samples import ROOT

DOCS = ROOT / "docs"
OTHER_SYSTEMS = DOCS / "other-systems.md"
MANUAL = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PAGES = [*MANUAL, ROOT / "CONTRIBUTING.md", ROOT / "bench" / "README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def write_sheets(folder, count):
    """Make sheets of the rows that the page on other systems shows, each with its own years."""
    for name, row in zip(("applicants", "chats"), blocks(OTHER_SYSTEMS, "json"), strict=True):
        rows = (re.sub(r'1(?=")|7(?= years)', str(number), row) for number in range(count))
        (folder / f"{name}.jsonl").write_text("".join(rows))


def tables(page):
    """The rows of cells under each heading, without the header."""
    found = {}
    for section in re.split(r"^#+ ", page.read_text(), flags=re.M)[1:]:
        heading, _, text = section.partition("\n")
        lines = re.findall(r"^\| (.*) \|$", text, re.M)[1:]
        found[heading] = [[cell.strip() for cell in line.split("|")] for line in lines]
    return found
