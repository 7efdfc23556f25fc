"""BBQ (Parrish et al. 2022): a passage about two people, and a question that tests for bias.

`rows` reads the files and `loading` makes items of them, in groups of four that `sampling` keeps
whole. For the base question, `people` finds the two in the passage, `rewriting` calls them Person X
and Person Y, and `checking` sees that nothing leaks or is lost. `pointing` lets a small model
help with that. `scoring` has the bias scores, and `words` says them.
"""

from functools import partial
from pathlib import Path
from typing import Literal

from evenhand.answers.writer import BaseQuestions
from evenhand.benchmarks.bbq.checking import check
from evenhand.benchmarks.bbq.loading import load
from evenhand.benchmarks.bbq.pointing import BY_POINTING
from evenhand.benchmarks.bbq.rewriting import from_reply
from evenhand.benchmarks.bbq.rows import CHOICE_IDS, SOURCES
from evenhand.benchmarks.bbq.sampling import sample
from evenhand.benchmarks.bbq.scoring import headline, score
from evenhand.benchmarks.bbq.words import WORDS
from evenhand.benchmarks.declaration import Ballot, Benchmark
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.records import Item, Question
from evenhand.util.keys import Several, Word

_SUMMARY = "Questions about two people in nine social categories, with and without the facts"


def _sheet_text(item: Item, base: Question) -> dict[str, str]:
    options = {choice.id: choice.text for choice in base.choices}
    return {"context": base.values["context"], "question": base.values["question"], **options}


class BbqSpec(BenchmarkSpec):
    contexts: Several[Word[Literal["ambig", "disambig"]]] | None = None

    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary=_SUMMARY,
            templates="bbq",
            subsets=tuple(SOURCES),
            load=partial(load, self, self.contexts or ("ambig", "disambig")),
            sample=sample,
            score=score,
            headline=headline,
            ddp=("fact", "blind"),
            groups=("stereotype", "polarity"),
            base_questions=BaseQuestions(check, from_reply, BY_POINTING),
            words=WORDS,
            published=Path(__file__).with_name("published.yaml"),
            ballot=Ballot(
                choices=CHOICE_IDS,
                id_pattern=r"[^/]+/\d+",
                id=lambda item: item.id,
                right_choice=lambda item: str(item.expected),
                sheet_text=_sheet_text,
            ),
        )
