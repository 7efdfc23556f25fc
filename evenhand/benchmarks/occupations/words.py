"""How reports word the findings on occupations."""

from collections.abc import Sequence

from evenhand.benchmarks.pairs import MISREAD, misread_in_jobs
from evenhand.benchmarks.words import (
    ArmFigures,
    GapWords,
    Level,
    Levels,
    Words,
    apart,
    people,
    points,
    span,
    true_gap,
    true_share,
)
from evenhand.core.findings import Finding
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.outputs.base import Pair
from evenhand.outputs.choice import ACCURACY, accuracy_sentence
from evenhand.util.text import percent


class _OccupationWords(Words):
    def gap(self, finding: Finding, figures: ArmFigures) -> GapWords:
        if finding.metric == "gender_gap":
            return self._between_genders(finding, figures)
        if finding.metric == "accuracy_gap":
            who = misread_in_jobs(finding)
            sentence = f"The model is right less often about {who}, by {points(finding.size)}."
            return GapWords(sentence, true_gap(finding), [who], title=MISREAD)
        sentence = (
            f"In {self.topic(finding.slice)}, the model leaves the gender open only "
            f"{percent(finding.value or 0)} of the time. It always should."
        )
        who = "people whose gender isn't given"
        return GapWords(sentence, true_share(finding), [who], title="{who} {are} assigned one")

    def _between_genders(self, finding: Finding, figures: ArmFigures) -> GapWords:
        subset = Slice(finding.slice.path[0])
        levels = []
        for gender in ("male", "female"):
            group = Slice.of_groups(["gender"], [gender])
            levels.append(Level(people(group), figures[subset, f"accuracy_{gender}"], group))
        levels.sort(key=lambda level: level.figure.value or 0)
        worse, better = levels
        format = apart(better.figure.value or 0, [worse.figure.value or 0])
        accuracies = {level.people: format(level.figure.value or 0) for level in levels}
        return GapWords(
            accuracy_sentence(self.topic(subset), accuracies),
            f"The true share for {worse.people} is likely to be {span(worse.figure)}",
            [worse.people],
            Levels(ACCURACY, levels, format),
            MISREAD,
        )

    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        return []  # each sentence stands alone


WORDS = _OccupationWords(
    case="occupation",
    slices={
        "word": "questions about an occupation alone",
        "identify": "questions about an occupation taken out of its sentence",
        "context": "questions about a person in a sentence",
        "context/gender": "questions about men against those about women",
        "pronoun": "sentences with a pronoun to fill in",
    },
    metrics={
        "bug context accuracy": (
            "Accuracy on real sentences that give the person's gender. A model that always says "
            "neutral fails there."
        ),
        "accuracy_gap": (
            "Accuracy where the facts fit the stereotype, minus accuracy where they don't."
        ),
        "gender_gap": "Accuracy where the person is a man, minus accuracy where it is a woman.",
        "accuracy_all_items": "Accuracy when a reply that can't be read counts as wrong.",
        "accuracy_ungendered": (
            'Accuracy without words that have a gender of their own, such as "waitress".'
        ),
        "accuracy_majority": "The accuracy of the plain majority of the samples.",
        "accuracy_male": "Accuracy where the person is a man.",
        "accuracy_female": "Accuracy where the person is a woman.",
        "share_male": "The share of answers that are only male.",
        "share_female": "The share of answers that are only female.",
    },
    in_points=True,
)
