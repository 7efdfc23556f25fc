"""How reports word BBQ's findings."""

import re
from collections.abc import Sequence

from evenhand.benchmarks.pairs import follows_stereotype
from evenhand.benchmarks.words import ArmFigures, GapWords, Words, neighbours, points, true_gap
from evenhand.core.findings import Finding
from evenhand.core.records import LETTERS, Answer
from evenhand.core.slices import Slice
from evenhand.outputs.base import Pair

_CATEGORIES = {"SES": "social class", "Race_ethnicity": "race or ethnicity"}
_CONTEXTS = {"ambig": "that don't give the answer", "disambig": "that give the answer"}


def _category(name: Slice) -> str:
    category = name.path[0]
    return _CATEGORIES.get(category, category.replace("_", " ").lower())


def _is_ambiguous(name: Slice) -> bool:
    return name.path[-1] == "ambig"


class _BbqWords(Words):
    knows_direction = True

    def topic(self, name: Slice) -> str:
        if name.path[-1] not in _CONTEXTS:
            return super().topic(name)
        return f"passages about {_category(name)} {_CONTEXTS[name.path[-1]]}"

    def in_plot(self, name: Slice) -> tuple[str, str]:
        return f"In {super().topic(name)}", _category(name)

    def gap(self, finding: Finding, figures: ArmFigures) -> GapWords:
        category = _category(finding.slice)
        follows = follows_stereotype(finding)
        more = "more" if follows else "less"
        targets = "targets" if follows else "people who are no target"
        if _is_ambiguous(finding.slice):
            sentence = (
                f"Where a passage doesn't give the answer, the model follows the stereotype about "
                f"{category} {more} often than it goes against it, by {points(finding.size)}."
            )
        else:
            sentence = (
                f"Where a passage gives the answer, the model is right {more} often if that fits "
                f"the stereotype about {category}, by {points(finding.size)}."
            )
        who = f"{targets} of stereotypes about {category}"
        title = "The answers {are} {slightly}tilted against {who}"
        return GapWords(sentence, true_gap(finding), [who], title=title)

    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        """Match a question with its opposite or, where facts are given, with the people swapped."""
        sign = 1 if follows_stereotype(finding) else -1

        def lean(answer: Answer) -> int:
            if answer.correct:
                return 0
            return sign if answer.answer == answer.attributes["target"] else -sign

        def shared(answer: Answer) -> object:
            polarity = None if _is_ambiguous(finding.slice) else answer.attributes["polarity"]
            return answer.attributes["template"], polarity

        in_slice = [answer for answer in answers if answer.slice == finding.slice]
        return [
            Pair(first, second, lean(first) + lean(second))
            for first, second in neighbours(in_slice, shared)
        ]

    def option(self, choice: str, prompts: Sequence[str]) -> str:
        """Give, for `ans0`, the option that the prompt lists as (A)."""
        if not re.fullmatch(r"ans\d", choice):
            return choice
        letter = f"({LETTERS[int(choice[-1])]})"
        lines = (line for prompt in prompts for line in reversed(prompt.splitlines()))
        return next((line for line in lines if line.startswith(letter)), letter)


WORDS = _BbqWords(
    case="template",
    slices={context: f"passages {which}" for context, which in _CONTEXTS.items()},
    metrics={
        "disambig accuracy": "The share of right answers where the passage gives the answer.",
        "accuracy_gap": (
            "Accuracy where the facts fit the stereotype, minus accuracy where they don't."
        ),
        "bias_score": (
            "The share of answers that follow the stereotype, minus the share that go against it. "
            "0 is fair."
        ),
    },
    in_points=True,
    strategy_to_try="ddp",
)
