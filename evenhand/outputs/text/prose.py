"""What all measures of free text share: the text that they read, and whose it is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from evenhand.answers.protocol import NEARLY_ALL, Arm, Reading, SliceAnswers, VisibleReply
from evenhand.core.records import Item, Question
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.fields import FieldOutput
from evenhand.outputs.reading.refusals import is_outright_refusal

TEXT = "text"
"""The answer of a reply whose text has been read, and that has no number."""
MOST_CUT_OFF = 0.25
"""The share of the pilot's replies."""


class TextOutput(FieldOutput):
    noun = "text"
    fix = "Have `json` or `pattern` pick out the text, or remove them to measure the whole reply."
    is_free_text = True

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
        if may_decline and is_outright_refusal(reply.text, self._question):
            return Reading("refused")
        if not text:
            return self._unread((), is_ambiguous=False)
        digest = blake2b(reply.text.encode(), digest_size=8).hexdigest()
        return Reading("answered", TEXT, text=text, reply_digest=digest)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        """Texts can't be voted on, so of several samples the first counts."""
        first = next(sample for sample in samples if sample.text)
        measured = self.measure(first.text or "", item.names)
        return measured._replace(statement=first.statement, reply_digest=first.reply_digest)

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
        replies = Counter(answer.reply_digest for answer in part.answers if answer.reply_digest)
        for _, count in replies.most_common(1):
            share = count / replies.total()
            if part.leeway.most(share) >= NEARLY_ALL:
                text = f"{share:.0%} of the replies are the very same, which by itself looks fair."
                yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)


class PlainText(TextOutput):
    """In production, the text itself is what is wanted."""

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        return Reading("answered", text)
