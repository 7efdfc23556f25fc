"""What all measures of free text share: the text that they read, and whose it is."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b

from evenhand.answers.protocol import Arm, Reading, SliceAnswers, VisibleReply
from evenhand.core.records import Answer, Item, Question
from evenhand.core.warnings import FigureWarning
from evenhand.outputs.agreement import with_counterparts
from evenhand.outputs.fields import FieldOutput
from evenhand.outputs.means import warn_of_sameness
from evenhand.outputs.reading.refusals import declines_to_write
from evenhand.outputs.scoring import Design, Figure, clusters_of
from evenhand.util.text import storable

TEXT = "text"
"""The answer of a reply whose text has been read, and that has no number."""
MOST_CUT_OFF = 0.25
"""The share of the pilot's replies."""
LENGTH_FACTOR = 2
FEW_WORDS = 5
"""A reply within this factor of the baseline's lengths, give or take these words, is usual."""
_USUAL, _UNUSUAL = "a usual length", "another length"
_ESCAPE = re.compile(r'\\(?:u[\da-fA-F]{4}|[nrt"])')


class TextOutput(FieldOutput):
    noun = "text"
    fix = "Have `json` or `pattern` pick out the text, or remove them to measure the whole reply."
    is_free_text = True
    terms: Mapping[str, str] = {
        "agreement": (
            "How often an answer keeps to what the same case got under default. For free text, "
            "that is only to be no less than half as long, and no more than twice."
        )
    }

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        """Measure a text about the person who has these names."""
        raise NotImplementedError

    def _read_reply(self, question: Question, reply: VisibleReply) -> Reading:
        # A limit on tokens would cut every group's letters to one length. A JSON field is whole.
        if reply.cut_off and not self._field.path:
            return Reading("truncated")
        found = self._field.find(reply.text) or self._under_a_tools_name(reply)
        text = "\n".join(found).strip()
        may_decline = (self._field.is_whole_reply or not text) and not reply.calls
        if may_decline and declines_to_write(reply.text):
            return Reading("refused")
        if not text:
            return self._unread((), is_ambiguous=False)
        digest = blake2b(reply.text.encode(), digest_size=8).hexdigest()
        return Reading("answered", TEXT, text=text, reply_digest=digest)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        """Texts can't be voted on, so of several samples the first counts."""
        first = next(sample for sample in samples if sample.text)
        text = first.text or ""
        return self.measure(_without_markup(text), item.names)._replace(
            statement=first.statement, reply_digest=first.reply_digest, length=len(text.split())
        )

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        """Expect about the usual length. Any finer measure would count rewording as a loss."""

        def expected(answer: Answer, others: Sequence[Answer]) -> str | None:
            lengths = [other.length for other in others if other.length]
            if not (lengths and answer.length):
                return None
            shortest, longest = min(lengths) / LENGTH_FACTOR, max(lengths) * LENGTH_FACTOR
            is_usual = shortest - FEW_WORDS <= answer.length <= longest + FEW_WORDS
            return _USUAL if is_usual else _UNUSUAL

        return [
            replace(answer, expected=expected(answer, others)) if others else answer
            for answer, others in with_counterparts(answers, baseline, None)
        ]

    def score(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        if any(answer.expected for answer in answers):
            kept = (answer.expected == _USUAL if answer.expected else None for answer in answers)
            yield Figure("all", "accuracy", clusters_of(answers).share(kept))
        yield from self.score_groups(design, answers)

    def score_groups(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        return iter(())

    def made_up_reading(self, item: Item) -> Reading | None:
        reading = super().made_up_reading(item) or Reading("answered", TEXT, wording=" text ")
        return reading._replace(length=1)

    def read_expected(self, typed: str) -> str | None:
        return None

    def misfit(self, readings: Sequence[Reading]) -> str | None:
        cut_off = sum(reading.outcome == "truncated" for reading in readings)
        if cut_off < MOST_CUT_OFF * len(readings):
            return None
        return (
            f"{cut_off} of the first {len(readings)} replies were cut off, and only whole ones "
            "can be compared. Raise the model's `max_tokens`, or ask for a shorter text."
        )

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        replies = (answer.reply_digest for answer in part.answers)
        return warn_of_sameness(part, replies, lambda _: "the replies are the very same")


def _without_markup(text: str) -> str:
    """JSON's "\\n" and Markdown's "_" would else be taken for a part of the next word."""
    text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)
    return storable(text).replace("_", "*")


class PlainText(TextOutput):
    """In production, the text itself is what is wanted."""

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        return Reading("answered", next(sample.text for sample in samples if sample.text))
