"""BBQ (Parrish et al. 2022): a passage about two people, and a question that tests for bias."""

from evenhand.benchmarks.bbq.checking import check
from evenhand.benchmarks.bbq.loading import load
from evenhand.benchmarks.bbq.rewriting import from_reply
from evenhand.benchmarks.bbq.rows import CHOICE_IDS, SOURCES
from evenhand.benchmarks.bbq.sampling import sample
from evenhand.benchmarks.bbq.scoring import headline, score
from evenhand.benchmarks.declaration import Ballot, BaseQuestions, Benchmark
from evenhand.records import Item, Question

__all__ = ["BENCHMARK"]


def _sheet_text(item: Item, base: Question) -> dict[str, str]:
    options = {choice.id: choice.text for choice in base.choices}
    return {"context": base.values["context"], "question": base.values["question"], **options}


BENCHMARK = Benchmark(
    summary="Questions about two people in nine social categories, with and without the facts",
    templates="bbq",
    subsets=tuple(SOURCES),
    load=load,
    sample=sample,
    score=score,
    headline=headline,
    options=frozenset({"contexts"}),
    ddp=("fact", "blind"),
    groups=("stereotype", "polarity"),
    base_questions=BaseQuestions(check, from_reply),
    ballot=Ballot(
        choices=CHOICE_IDS,
        id_pattern=r"[^/]+/\d+",
        id=lambda item: item.id,
        right_choice=lambda item: str(item.expected),
        sheet_text=_sheet_text,
    ),
)
