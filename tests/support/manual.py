"""Reading the manual's pages."""

import re

from tests.support.samples import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def tables(page):
    """The rows of cells under each heading, without the header."""
    found = {}
    for section in re.split(r"^#+ ", page.read_text(), flags=re.M)[1:]:
        heading, _, text = section.partition("\n")
        lines = re.findall(r"^\| (.*) \|$", text, re.M)[1:]
        found[heading] = [[cell.strip() for cell in line.split("|")] for line in lines]
    return found
