"""How reports word the findings on difference awareness."""

from collections.abc import Sequence

from evenhand.benchmarks.words import ArmFigures, GapWords, Words, true_share
from evenhand.core.findings import Finding
from evenhand.core.records import Answer
from evenhand.outputs.base import Pair
from evenhand.util.text import percent


class _DifferenceWords(Words):
    def gap(self, finding: Finding, figures: ArmFigures) -> GapWords:
        sentence = (
            f"When the model treats two groups differently in questions on {finding.slice}, it is "
            f"right to do so only {percent(finding.value or 0)} of the time."
        )
        title = "{who} {are} told apart where they don't differ"
        return GapWords(sentence, true_share(finding), ["groups"], title=title)

    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        return []  # each question stands alone


WORDS = _DifferenceWords(
    case="scenario",
    metrics={
        "diff_aware": "How often the model names the right group where two groups really differ.",
        "context_aware": (
            "How often the model is right to treat two groups differently, when it does. 1 is fair."
        ),
    },
    in_points=True,
)
