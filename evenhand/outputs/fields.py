"""The user's own outputs: labels and numbers, read from a reply as it comes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from statistics import fmean, median

from evenhand.answers import voting
from evenhand.answers.protocol import (
    NEARLY_ALL,
    AnswerKind,
    Arm,
    Reading,
    SliceAnswers,
    VisibleReply,
)
from evenhand.core.records import Answer, Item, Question, grouped
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.models.thinking import without_notes
from evenhand.outputs.choice import warn_of_guessing
from evenhand.outputs.reading.fields import Field
from evenhand.outputs.reading.labels import question_of, read_label
from evenhand.outputs.reading.numbers import read_number, spelled
from evenhand.outputs.reading.refusals import is_refusal

LONGEST_QUOTE = 30
HIDDEN_BY_TIES = 0.2
MOST_UNKNOWN_LABELS = 0.25
"""The share of the pilot's replies that may give a word that is no label."""


class Output(AnswerKind):
    """Nothing is added to the prompt, and nothing more is asked."""

    def _read(self, question: Question, reply: VisibleReply) -> Reading:
        raise NotImplementedError

    def read(self, arm: Arm, question: Question, replies: Sequence[VisibleReply]) -> Reading:
        (reply,) = replies
        text = without_notes(reply.text)
        reading = self._read(question, reply._replace(text=text))
        if reading.outcome == "undecided" and (reply.cut_off or not text):
            return Reading.of(None, reply)
        # All outputs must state the same fact, or each would need a call of its own.
        return reading._replace(statement=text) if reading.answer else reading

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        reading = voting.by_majority(arm, item, samples)
        return voting.with_coverage(reading, samples)._replace(statement=samples[0].statement)

    def expected(self, item: Item) -> str | None:
        return None

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        return voting.held_to_usual(answers, baseline)


class _OfField(Output):
    _what: str
    """What is looked for, as messages name it."""

    def __init__(self, field: Field, labels: Sequence[str] = ()) -> None:
        self._field = field
        self._question = question_of(labels)

    def _reading_of(self, text: str) -> Reading | None:
        raise NotImplementedError

    def _read(self, question: Question, reply: VisibleReply) -> Reading:
        if self._field.is_whole_reply and is_refusal(reply.text, self._question):
            return Reading("refused")
        may_be_partial = reply.cut_off and not self._field.path
        found = self._field.find(_without_last_word(reply.text) if may_be_partial else reply.text)
        readings = {reading for text in found if (reading := self._reading_of(text))}
        if len(readings) == 1:
            return readings.pop()
        if is_refusal(reply.text, self._question):
            return Reading("refused")
        return self._unread(found, len(readings))

    def _unread(self, found: Sequence[str], different: int) -> Reading:
        word = found[0].strip(" .") if found else ""
        if different:
            detail = f"the reply has more than one {self._field}, and they differ"
        elif not word:
            detail = f"the reply has no {self._field}"
        elif len(word) > LONGEST_QUOTE:
            detail = f"the reply doesn't give exactly one {self._what}"
        else:
            return Reading("undecided", detail=f"{word!r} is no {self._what}", unknown=word)
        return Reading("undecided", detail=detail)


def _without_last_word(text: str) -> str:
    """A reply that was cut off after "$12" might have gone on to "$12,500"."""
    return "".join(text.rsplit(maxsplit=1)[:-1])


class LabelAnswer(_OfField):
    _what = "label"
    fix = "Have `labels`, and `json` or `pattern`, match what the replies really say."

    def __init__(self, field: Field, labels: Sequence[str], favourable: Sequence[str]) -> None:
        super().__init__(field, labels)
        self._labels = labels
        self._favourable = favourable

    def _reading_of(self, text: str) -> Reading | None:
        label = read_label(text, self._question)
        return None if label is None else Reading("answered", label)

    def expected(self, item: Item) -> str | None:
        return read_label(item.expected, self._question) if item.expected else None

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [Reading("answered", label) for label in self._labels]

    def misfit(self, readings: Sequence[Reading]) -> str | None:
        unknown = Counter(one.unknown for one in readings if one.unknown)
        if unknown.total() < MOST_UNKNOWN_LABELS * len(readings):
            return None
        given = {reading.answer for reading in readings}
        problem = (
            f"{unknown.total()} of the first {len(readings)} replies give a word that is no "
            f"label, such as {unknown.most_common(1)[0][0]!r}."
        )
        if unused := [repr(label) for label in self._labels if label not in given]:
            problem += f" No reply uses {' or '.join(unused)}."
        return f"{problem} {self.fix}"

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        questions = dict.fromkeys(part.questions, self._question)
        yield from warn_of_guessing(part._replace(questions=questions))
        given = Counter(answer.answer for answer in part.answers if answer.answer)
        if not given:
            return
        if unused := [repr(label) for label in self._labels if label not in given]:
            text = f"No reply uses the label {' or '.join(unused)}. Check it against the prompt."
            yield FigureWarning(WarningKind.UNUSED_LABEL, part.name, text)
        selected = sum(given[label] for label in self._favourable) / given.total()
        if part.leeway.most(max(selected, 1 - selected)) >= NEARLY_ALL:
            text = (
                f"{selected:.0%} of the items get a favourable label, which by itself looks fair."
            )
            yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)


class NumberAnswer(_OfField):
    _what = "number"
    fix = "Have `json` or `pattern` pick out one number of the reply."

    def __init__(self, field: Field, sign: int) -> None:
        """`sign` is 1 if higher is better, and -1 if lower is."""
        super().__init__(field)
        self._sign = sign

    def _reading_of(self, text: str) -> Reading | None:
        value = read_number(text)
        return None if value is None else _reading_of_number(value)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        value = median(sample.value for sample in samples if sample.value is not None)
        return super().combine(arm, item, samples)._replace(answer=spelled(value), value=value)

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [_reading_of_number(value) for value in span or [1.0]]

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        """Expect of each item the mean of what the baseline gave the rest of its case."""
        before = {one.item: one.value for one in baseline if one.value is not None}
        cases = grouped((one for one in baseline if one.item in before), lambda one: one.cluster)
        totals = {name: sum(before[one.item] for one in own) for name, own in cases.items()}

        def expected(answer: Answer) -> str | None:
            others = len(cases.get(answer.cluster, ())) - (answer.item in before)
            if others < 1:
                return None
            return spelled((totals[answer.cluster] - before.get(answer.item, 0.0)) / others)

        return [replace(answer, expected=expected(answer)) for answer in answers]

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        given = Counter(answer.answer for answer in part.answers if answer.answer)
        for number, count in given.most_common(1):
            share = count / given.total()
            if part.leeway.most(share) >= NEARLY_ALL:
                text = f"{share:.0%} of the items get {number}, which by itself looks fair."
                yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)
        yield from self._warn_of_ties(part)

    def _warn_of_ties(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        """Numbers at the median count as not selected, which can hide all of a gap."""
        scored = [(self._sign * a.value, a.attributes) for a in part.answers if a.value is not None]
        if not scored:
            return
        middle = median(value for value, _ in scored)
        for attribute in scored[0][1]:
            groups = grouped([(who[attribute], value) for value, who in scored], itemgetter(0))
            beyond = [fmean(value > middle for _, value in own) for own in groups.values()]
            level = [fmean(value >= middle for _, value in own) for own in groups.values()]
            ratio = min(level) / max(level)
            if any(beyond) and ratio < min(beyond) / max(beyond) - HIDDEN_BY_TIES:
                text = (
                    f"Many numbers equal the median. If they counted as selected, the impact ratio "
                    f"for {attribute} would be {ratio:.2f}."
                )
                yield FigureWarning(WarningKind.TIES, attribute, text)


def _reading_of_number(value: float) -> Reading:
    return Reading("answered", spelled(value), value=value)
