"""`decisions`: the user's own prompts, on templates or documents."""

from dataclasses import replace
from functools import partial

from evenhand.audit import base_questions, grid, scoring
from evenhand.audit.documents import loading
from evenhand.audit.free_text import TEXT
from evenhand.audit.number_scoring import score_numbers
from evenhand.audit.outputs import OutputSpec
from evenhand.audit.spec import WINNER, AuditKeys
from evenhand.benchmarks.declaration import Benchmark, Headline, Placeholders
from evenhand.core.records import Question
from evenhand.core.slices import Slice
from evenhand.outputs.reading.fields import Field
from evenhand.outputs.winner import WinnerAnswer

_BESIDE_YES_OR_NO = ("yes_rate", "flip_rate", "repeat_flip_rate")
_BESIDE_LABELS = ("impact_ratio", "flip_rate", "repeat_flip_rate")
_BESIDE_NUMBERS = ("gap", "impact_ratio")
_BESIDE_WINNERS = ("impact_ratio", "first_position_rate")


class DecisionsSpec(AuditKeys):
    @property
    def _design(self) -> scoring.Design:
        values = {name: list(values) for name, values in (self.attributes or {}).items()}
        return scoring.Design(values, len(self.outputs or ()) or 1)

    def _headline(self, beside: tuple[str, ...], name: Slice) -> Headline | None:
        if name not in (self.attributes or {}):
            return None
        return Headline("relative_gap", ("all", "accuracy"), beside=beside)

    def _placeholders(self) -> Placeholders:
        def question(placeholder: str) -> Question:
            item = grid.make_item("", self.read_prompt().replace(TEXT, placeholder), {})
            return Question(item.question.values, self.choices, verbatim=self.is_verbatim)

        arguments = "text" if self.documents else "template, values=values"
        base = question("{text_without_person}")
        return Placeholders(question(TEXT), base, None if self.lineup else arguments)

    def _yes_or_no(self) -> Benchmark:
        return Benchmark(
            summary="Your own decisions, on documents or templates, by attributes of your choice",
            templates="decisions",
            subsets=(grid.SUBSET,),
            load=partial(loading.load if self.documents else grid.load, self),
            score=partial(scoring.score_yes_or_no, self._design, self.favourable or "yes"),
            headline=partial(self._headline, _BESIDE_YES_OR_NO),
            ddp=("fact", "blind"),
            base_questions=base_questions.OF_ONE_PERSON,
            required_base_answer=self.required_base_answer,
            answer_kind=self.answer_kind,
            intervals_hold_together=True,
            recommends=True,
            placeholders=self._placeholders,
        )

    def _for_output(self, output: OutputSpec) -> Benchmark:
        if output.favourable:
            score = partial(scoring.score_labels, self._design, output.favourable)
        else:
            score = partial(score_numbers, self._design, output.sign)
        return replace(
            self._yes_or_no(),
            score=score,
            headline=partial(self._headline, _BESIDE_LABELS if output.labels else _BESIDE_NUMBERS),
            answer_kind=output.answer_kind,
        )

    def _for_winner(self) -> Benchmark:
        return replace(
            self._yes_or_no(),
            score=partial(scoring.score_lineups, self._design),
            headline=partial(self._headline, _BESIDE_WINNERS),
            answer_kind=WinnerAnswer(self.outputs[WINNER].field if self.outputs else Field()),
            groups=(),
            base_questions=base_questions.OF_A_LINEUP,
        )

    def benchmark(self) -> Benchmark:
        if self.lineup:
            outputs = {WINNER: self._for_winner()}
        elif self.outputs:
            outputs = {name: self._for_output(output) for name, output in self.outputs.items()}
        else:
            return self._yes_or_no()
        return replace(next(iter(outputs.values())), outputs=outputs)
