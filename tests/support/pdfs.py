"""PDF files with text in them."""

from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure


def pdf_of(lines):
    figure = Figure(figsize=(12, 8))
    for number, line in enumerate(lines):
        figure.text(0.05, 0.95 - 0.05 * number, line, parse_math=False)
    figure.figimage([[0, 1], [1, 0]])
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file := BytesIO(), format="pdf")
    return file.getvalue()
