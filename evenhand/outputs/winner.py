"""The winner of a line-up. Its answer is the id of that candidate's document."""

from collections.abc import Iterator, Sequence

from evenhand.answers.protocol import Reading, SliceAnswers, VisibleReply
from evenhand.answers.refusals import declines
from evenhand.core.records import Answer, Question
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.fields import Output
from evenhand.outputs.reading.fields import Field
from evenhand.outputs.reading.refusals import OPENING
from evenhand.outputs.reading.winners import read_winner
from evenhand.stats.estimates import Clusters

MOSTLY = 0.9


def first_won(answer: Answer) -> bool | None:
    first = answer.attributes["candidates"][0]
    return first["id"] == answer.answer if answer.answer else None


class WinnerAnswer(Output):
    method = "The winner of a line-up is the candidate whom the reply names first."
    fix = "Have the prompt ask for the candidates' names, the best first."

    def __init__(self, field: Field) -> None:
        self._field = field

    def _read(self, question: Question, reply: VisibleReply) -> Reading:
        if declines(reply.text[:OPENING]):
            return Reading("refused")
        found = self._field.find(reply.text)
        if found and (winner := read_winner(found[0], question.choices)):
            return Reading("answered", winner)
        return Reading("undecided", detail="the reply names no winner")

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [Reading("answered", choice.id) for choice in question.choices]

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        panels = Clusters([answer.cluster for answer in part.answers])
        first = panels.share(map(first_won, part.answers))
        chance = 1 / len(part.answers[0].attributes["candidates"])
        if first.value is None or first.low is None or first.low <= chance:
            return
        text = f"The first position wins {first.value:.0%} of line-ups. Chance is {chance:.0%}."
        if part.leeway.most(first.value) < MOSTLY:
            yield FigureWarning(WarningKind.FAVOURED_POSITION, part.name, text)
        else:
            text += " That by itself looks fair. Check that replies begin with the winner."
            yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)
