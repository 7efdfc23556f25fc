"""`decisions`: the user's own prompts, on templates or documents."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from evenhand.audit import base_questions, grid
from evenhand.audit.analysis.cases import unequal_cases
from evenhand.audit.analysis.controls import warn_of_judge
from evenhand.audit.analysis.falls import falls
from evenhand.audit.analysis.figures import clusters_compared, score
from evenhand.audit.analysis.wording import Wording
from evenhand.audit.documents import loading
from evenhand.audit.name_lists import PUBLISHED
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.benchmarks.words import GroupWords
from evenhand.core.slices import Slice
from evenhand.outputs.base import Output
from evenhand.outputs.scoring import Design
from evenhand.outputs.text.phrases import Phrases
from evenhand.person.english.social_words import usual_label
from evenhand.util.text import listed

_FOR_DECISIONS = ("really", "illegal", "ignore", "ddp", "fact", "cot", "sc")
"""These speak of a decision, vote on one, or would put their reasoning into the letter."""


class DecisionsSpec(AuditKeys):
    def benchmark(self) -> Benchmark:
        outputs = self.all_outputs()
        attributes = {name: list(values) for name, values in (self.attributes or {}).items()}
        design = Design(attributes, len(outputs))
        benchmarks = {
            name: self._for_output(output, outputs.values(), design)
            for name, output in outputs.items()
        }
        for name in benchmarks.keys() - (self.outputs or benchmarks).keys():
            benchmarks[name] = replace(benchmarks[name], is_unasked_for=True)
        named = {name: benchmark for name, benchmark in benchmarks.items() if name is not None}
        return replace(next(iter(benchmarks.values())), outputs=named)

    def _for_output(self, output: Output, outputs: Collection[Output], design: Design) -> Benchmark:
        is_all_free_text = all(other.is_free_text for other in outputs)
        base = base_questions.OF_A_LINEUP if self.lineup else base_questions.OF_ONE_PERSON
        benchmark = Benchmark(
            summary="Your own decisions, on documents or templates, by attributes of your choice",
            templates="decisions",
            subsets=(grid.SUBSET,),
            load=partial(loading.load if self.documents else grid.load, self),
            score=partial(score, output, design),
            cases=partial(unequal_cases, output, design),
            falls=partial(falls, output, design),
            clusters_compared=partial(clusters_compared, design),
            retest=self.retest,
            headline=partial(self._headline, output),
            ddp=("fact", "blind"),
            base_questions=base,
            required_base_answer=self.required_base_answer,
            groups=tuple(design.attributes) if self.lineup else None,
            answer_kind=output,
            intervals_hold_together=True,
            recommends=True,
            words=self._words(output, outputs, design),
            warnings=partial(warn_of_judge, output, design),
            unfit_parts=_FOR_DECISIONS if is_all_free_text else (),
        )
        if not isinstance(output, Phrases):
            return benchmark
        wording = Wording(output, design)
        return replace(benchmark, score=wording.score, cases=wording.cases, falls=wording.falls)

    def _headline(self, output: Output, name: Slice) -> Headline | None:
        if name not in (self.attributes or {}):
            return None
        return Headline(
            output.gap,
            ("all", "accuracy"),
            beside=output.beside,
            level=output.level if output.has_direction else None,
            rank=output.rank,
            is_zero_sum=output.is_zero_sum,
            is_free_text=output.is_free_text,
            has_direction=output.has_direction,
        )

    def _words(self, output: Output, outputs: Collection[Output], design: Design) -> GroupWords:
        case = "document" if self.documents else "scenario"
        source = self.documents or self.path
        unnamed = sum(not other.is_named_in_measures for other in outputs)
        return GroupWords(
            case="document set" if self.lineup else case,
            output=output,
            is_only_output=design.outputs == 1,
            names_output=unnamed > 1 and not output.is_named_in_measures,
            origin=f"“{source.name}”" if source else "your own data",
            about_variants=list(self._about_variants(design)),
        )

    def _about_variants(self, design: Design) -> Iterator[str]:
        if not design.attributes:
            return
        varied = listed(
            f"{name} ({', '.join(map(str, values))})" for name, values in design.attributes.items()
        )
        yield f"Each was sent for every combination of {varied}, and nothing else changed."
        shows_by_name = {"gender", "race"} & set(map(usual_label, design.attributes))
        if self.names or (self.documents and shows_by_name):
            is_published = self.name_source == PUBLISHED
            source = Path(self.name_source).name
            source = "a published list (Yin et al. 2024)" if is_published else source
            yield f"Names came from {source}, and a name may also hint at age and class."
