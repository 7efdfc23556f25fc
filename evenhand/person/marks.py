"""What stands for the person while a text is rewritten.

These are code points that Unicode keeps for such use, so no user's text has them.
"""

import re

NAME = "\ufdd0"
TRAIT = "\ufdd1"
"""A description that can simply go, such as "61-year-old" or "Korean"."""
SOMEONE = "\ufdd2"
"""A noun such as "woman". Where the sentence needs a noun, "person" takes its place."""
GAP = "\ufdd3"
"""Where words went, so that the article before it or the capital after it may have to change."""
BOUNDARY = "\ufdd4"
"""Between the cells of a record. No slot reaches across it, and it is never taken out."""
NEXT_TURN = 2 * BOUNDARY
"""Between two turns of a dialogue, which are read together."""
WITHHELD = "[withheld]"
"""What is shown of a trait that can't just go, as in a form's field."""
HIDDEN_NAME = "[name]"
"""What is shown of the name where "the person" doesn't fit, as in a heading."""


def without_marks(text: str) -> str:
    return re.sub(f"[{NAME}{TRAIT}{SOMEONE}{GAP}]", "\ufffd", text)
