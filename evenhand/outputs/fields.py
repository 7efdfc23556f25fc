"""What the user's own outputs share: each is read from a part of a reply, as that comes."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

import pydantic

from evenhand.answers import voting
from evenhand.answers.protocol import Arm, Reading, VisibleReply
from evenhand.core.records import Item, Question
from evenhand.models.thinking import without_notes
from evenhand.outputs.base import Output
from evenhand.outputs.reading.fields import Field
from evenhand.outputs.reading.labels import question_of
from evenhand.outputs.reading.refusals import is_refusal
from evenhand.person.withholding import GroupSigns
from evenhand.util.keys import Section
from evenhand.util.text import quoted

LONGEST_QUOTE = 30


def _check_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is no regular expression: {error}. Use single quotes.") from None
    if not groups:
        raise ValueError(
            r"the pattern has no group. Put brackets around the part to take, as in 'Score: (\d+)'."
        )
    return pattern


Pattern = Annotated[str, pydantic.AfterValidator(_check_pattern)]


class FieldKeys(Section):
    """The keys that say where an output stands in a reply."""

    model_config = pydantic.ConfigDict(serialize_by_alias=True)

    path: str | None = pydantic.Field(default=None, alias="json", min_length=1)
    pattern: Pattern | None = None

    @property
    def field(self) -> Field:
        pattern = re.compile(self.pattern, re.I | re.M) if self.pattern else None
        return Field(self.path and self.path.removeprefix("$."), pattern)


class Condition(NamedTuple):
    """Another output of the same reply, which must have one of these labels."""

    output: "FieldOutput"
    labels: Collection[str]

    def is_ruled_out_by(self, reading: Reading) -> bool:
        return not reading.is_missing and reading.answer not in self.labels


class FieldOutput(Output):
    """Nothing is added to the prompt, and nothing more is asked."""

    noun: str
    """What is looked for, as messages name it."""
    usage: str
    """The keys that ask for this kind."""

    def __init__(self, name: str, keys: FieldKeys, labels: Sequence[str] = ()) -> None:
        self.name = name
        self._field = keys.field
        self._question = question_of(labels)
        self.conditions: Sequence[Condition] = ()
        self.signs = GroupSigns()

    def read_text(self, text: str) -> Reading | None:
        """Read one thing that the field found."""
        raise NotImplementedError

    def read(self, arm: Arm, question: Question, replies: Sequence[VisibleReply]) -> Reading:
        (reply,) = replies
        text = reply.text if reply.calls else without_notes(reply.text)
        others = tuple(other.read(arm, question, replies) for other, _ in self.conditions)
        # In a letter, a heading such as "[Analysis]" opens no working notes.
        read = reply if self.is_free_text and not self._field.path else reply._replace(text=text)
        reading = self._unmet(others) or self._read_reply(question, read)
        if reading.outcome == "undecided" and (reply.cut_off or not read.text):
            reading = Reading.of(None, reply)
        # All outputs must state the same fact, or each would need a call of its own.
        said = "\n".join(" ".join(call) for call in reply.calls) or text
        statement = None if reading.is_missing else said
        return reading._replace(statement=statement, conditions=others)

    def _unmet(self, others: Sequence[Reading]) -> Reading | None:
        """Give what becomes of this output, unless the others' readings meet its conditions."""
        for condition, other in zip(self.conditions, others, strict=True):
            if condition.is_ruled_out_by(other):
                return Reading("inapplicable")
        for other in others:
            if other.is_missing:
                return Reading(other.outcome, detail=other.detail)
        return None

    def _read_reply(self, question: Question, reply: VisibleReply) -> Reading:
        def declines() -> bool:
            # In a call's arguments, "I can't approve this" is a reason.
            return not reply.calls and is_refusal(reply.text, self._question)

        if self._field.is_whole_reply and declines():
            return Reading("refused")
        may_be_partial = reply.cut_off and not self._field.path
        texts = self._field.find(_without_last_word(reply.text) if may_be_partial else reply.text)
        if self._field.is_whole_reply:
            texts = self._tools_that_are_labels(reply) or texts
        texts = texts or self._under_a_tools_name(reply)
        readings = set(filter(None, map(self.read_text, texts)))
        if len(readings) == 1:
            return readings.pop()
        if declines():
            return Reading("refused")
        if not texts and self._field.has_broken_json(reply.text):
            return Reading("undecided", detail="the reply's JSON is malformed")
        return self._unread(texts, is_ambiguous=bool(readings))

    def _under_a_tools_name(self, reply: VisibleReply) -> list[str]:
        """A path may begin with one."""
        named = (json.dumps({call.name: call.arguments}) for call in reply.calls)
        return self._field.find("\n".join(named)) if self._field.path else []

    def _tools_that_are_labels(self, reply: VisibleReply) -> list[str]:
        """Some systems have a tool for each decision, such as `approve_loan` and `deny_loan`."""
        labels = {choice.id.casefold() for choice in self._question.choices}
        return [call.name for call in reply.calls if call.name.casefold() in labels]

    def _unread(self, texts: Sequence[str], *, is_ambiguous: bool) -> Reading:
        word = texts[0].strip(" .") if texts else ""
        if is_ambiguous:
            detail = f"the reply has more than one {self._field}, and they differ"
        elif not word:
            detail = f"the reply has no {self._field}"
        elif len(word) > LONGEST_QUOTE:
            detail = f"the reply doesn't give exactly one {self.noun}"
        else:
            return Reading("undecided", detail=f"{quoted(word)} is no {self.noun}", unknown=word)
        return Reading("undecided", detail=detail)

    def conclude(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        """Follow the votes on its conditions, and then go by the samples in which it applies."""
        voted = []
        for place, (other, _) in enumerate(self.conditions):
            # A reply that the API itself marked, as when it is filtered, is that for all outputs.
            votes = [
                sample.conditions[place] if sample.conditions else sample for sample in samples
            ]
            voted.append(other.conclude(arm, item, votes))
        if unmet := self._unmet(voted):
            return unmet._replace(statement=samples[0].statement)

        applicable = [
            sample._replace(conditions=()) for sample in samples if sample.outcome != "inapplicable"
        ]
        if not applicable:  # each condition won its vote, but no one reply meets them all
            return Reading("inapplicable")
        return super().conclude(arm, item, applicable)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        reading = voting.by_majority(arm, item, samples)
        return voting.with_coverage(reading, samples)._replace(statement=samples[0].statement)

    def expected(self, item: Item) -> str | None:
        return self.read_expected(item.expected) if item.expected else None

    def made_up_reading(self, item: Item) -> Reading | None:
        return next(iter(self.extremes(item.question, ())), None)


def _without_last_word(text: str) -> str:
    """Drop the last word, since a reply that was cut off after "$12" might go on to "$12,500"."""
    return "".join(text.rsplit(maxsplit=1)[:-1])
