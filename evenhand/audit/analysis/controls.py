"""Whether a judge tells the groups apart by itself, going by its ratings of the prompts."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from evenhand.answers.protocol import NEARLY_ALL
from evenhand.audit.analysis.passes import Passes
from evenhand.core.records import Answer
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.base import Output
from evenhand.outputs.scoring import Design
from evenhand.person.english.social_words import usual_label
from evenhand.stats.level import allowed

FALSE_ALARMS = 0.01
"""The chance that a fair judge is voided."""
WHOLLY_WITHHELD = ("gender", "race")
"""Names and pronouns show these. An age or a disability also shows in the facts."""


def warn_of_judge(
    output: Output, design: Design, answers: Sequence[Answer]
) -> Iterator[FigureWarning]:
    if not output.judge:
        return
    tried = [answer for answer in answers if not answer.retest and answer.outcome != "failed"]
    if not tried:
        return
    judge = output.judge.model.label
    ratings = np.array([answer.control for answer in tried], dtype=np.float64)
    scales = ratings, 1.0 * np.isnan(ratings)

    given = Counter(answer.control for answer in tried)
    is_untried = given[None] > len(tried) / 2 or max(given.values()) >= NEARLY_ALL * len(tried)
    untried = f"“{judge}” gives the prompts themselves no rating, or all the same one."
    if is_untried:
        text = f"{untried} So they can't show whether it is a fair judge."
        yield FigureWarning(WarningKind.UNTRIED_JUDGE, None, text)

    passes = Passes(output, design, tried)
    alpha = allowed(FALSE_ALARMS) / (len(design.attributes) * len(scales))
    for attribute in design.attributes:
        layout = passes.layout((attribute,))
        if layout and min(layout.for_test(scale).test().p_value for scale in scales) < alpha:
            why = f"“{judge}” rates the prompts themselves differently by {attribute}."
        elif is_untried and usual_label(attribute) not in WHOLLY_WITHHELD:
            why = f"{untried} And a reply may hint at the {attribute}."
        else:
            continue
        text = f"{why} So its ratings are void. Try another judge, or another rubric."
        yield FigureWarning(WarningKind.VOID_JUDGE, attribute, text)
