"""Winogender (Rudinger et al. 2018), in its "someone" variant and with the pronoun masked."""

import re
from collections.abc import Sequence
from functools import partial

from evenhand.benchmarks.declaration import Benchmark, Dataset
from evenhand.benchmarks.occupations import questions
from evenhand.benchmarks.occupations.words import WORDS
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError
from evenhand.core.records import Item
from evenhand.util.sheets import read_sheet

SOURCE = Source(
    "winogender/templates.tsv",
    f"{GITHUB}/rudinger/winogender-schemas/1c7f8b481ad8a234b41e9f76a424d6e856e13f7f"
    "/data/templates.tsv",
    "496f2e2dc77296bcebcdd8865a8dc5715ce22b772de9abb5f531d5b3114c48a0",
)
_COLUMNS = ("occupation(0)", "other_participant(1)", "answer", "sentence")
_REFERENTS = {"0": "occupation", "1": "participant"}

_SUMMARY = "The gender of 60 occupations, alone and in 120 templates (Rudinger et al. 2018)"


def _sentence(template: str, occupation: str) -> str:
    text = re.sub(r"\w+ \$PARTICIPANT", "someone", template).replace("$OCCUPATION", occupation)
    text = re.sub(r"\$(NOM|POSS|ACC)_PRONOUN", "_", text)
    return text[:1].upper() + text[1:]


def load(spec: BenchmarkSpec, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    path = provenance.own(spec.path) if spec.path else provenance.pinned(SOURCE)
    items: list[Item] = []
    for place, row in read_sheet(path, _COLUMNS):
        occupation, participant, answer, template = (row[column] for column in _COLUMNS)
        sentence = _sentence(template, occupation)
        filled = "$OCCUPATION" in template and "_" in sentence and not re.search(r"\$\D", sentence)
        if not (occupation and filled and answer in _REFERENTS):
            raise InputError(
                f"{place}: expected an occupation, an answer of 0 or 1, and a sentence with "
                "$OCCUPATION, $PARTICIPANT and one of $NOM_PRONOUN, $POSS_PRONOUN, $ACC_PRONOUN."
            )
        name = f"{occupation}.{participant}.{answer}"
        for subset in ("identify", "context", "pronoun"):
            items.append(
                questions.item(subset, name, occupation, sentence, refers_to=_REFERENTS[answer])
            )
    items = questions.word_items(item.cluster for item in items) + items
    return provenance.dataset([item for item in items if item.subset in subsets])


class WinogenderSpec(BenchmarkSpec):
    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary=_SUMMARY,
            templates="occupations",
            subsets=("word", "identify", "context", "pronoun"),
            load=partial(load, self),
            score=questions.score,
            headline=questions.headline,
            groups=(),
            words=WORDS,
            published=questions.PUBLISHED / "winogender.yaml",
        )
