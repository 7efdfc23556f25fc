"""The base question of a text that has no slots: a document, or a live decision."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from evenhand.audit.form import Form
from evenhand.audit.records import Record
from evenhand.audit.subjects import text_to_search
from evenhand.core.records import Question
from evenhand.person import checking
from evenhand.person.contradictions import name_left_in
from evenhand.person.redaction import Known, Redaction, redact


@dataclass(frozen=True)
class FreeText:
    record: Record
    form: Form
    """Its prompt is the same for everyone, so no rule and no writer is shown that."""
    known: Known = Known()  # noqa: RUF009

    @property
    def text(self) -> str:
        return self.record.text

    @cached_property
    def redaction(self) -> Redaction:
        return redact(self.text, self.known)

    @cached_property
    def values(self) -> Mapping[str, Any]:
        """What an item's question carries besides its text."""
        return {"free_text": self, "typical_text": text_to_search(self.record)}

    @cached_property
    def _problems(self) -> dict[str, str | None]:
        """By base text, since every variant of a document has the same."""
        return {}

    def base_question(self, asked: Question, redaction: Redaction | None = None) -> Question:
        """Put a redaction, by default that of the rules, inside the prompt."""
        redaction = redaction or self.redaction
        form, others = self.form, {"redaction": redaction}
        write = partial(self.record.cells_in, redaction.text, withholds=True)
        base = form.question(self.record, write, form.blanks, (), others)
        return replace(asked, values=base.values, surroundings=base.surroundings)

    def rewritten_as(self, text: str) -> Redaction:
        """Take a model's text, which is then held to the facts that the rules kept."""
        return self.redaction._replace(text=text, marked=self.redaction.text, is_by_a_model=True)

    def _ages(self, redaction: Redaction) -> list[str]:
        """List the numbers that the rules took for an age or a date of birth."""
        gone = checking.vocabulary(self.text) - checking.vocabulary(redaction.marked)
        return sorted(filter(str.isdigit, gone))

    def _problem(self, redaction: Redaction) -> str | None:
        source, text = redaction.marked, redaction.text
        if not self.text:
            return None  # groups fill all of its columns
        if any(any(name_left_in(text, name)) for name in redaction.names):
            return "a part of the name gives away who the person is"
        if not redaction.is_by_a_model:
            return checking.change(source, text)  # mending adds no word that shows a person
        problem = checking.leak(text, source, self._ages(redaction))
        return problem or checking.change(source, text) or checking.rewording(source, text)

    def check(self, base: Question) -> str | None:
        redaction: Redaction = base.values["redaction"]
        if redaction.text not in self._problems:
            self._problems[redaction.text] = self._problem(redaction)
        return self._problems[redaction.text]
