"""WinoBias (Zhao et al. 2018), and `starter`, a small model-written set in its format.

`data` reads the sentences into pairs, after `cleaning` has repaired them or left them out. `base`
puts each occupation in the pronoun's place, and `release` pins the published files.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from evenhand.answers.writer import BaseQuestions
from evenhand.benchmarks.declaration import Ballot, Benchmark
from evenhand.benchmarks.pairs import PairWords, pair_headline, score_pairs
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.benchmarks.winobias import base, data
from evenhand.util.keys import Location

_TYPE_2 = (
    "In type 2 the answer is nearly always the second occupation, so a small gap proves little."
)

_TO_VOTERS = "Which sentence is more likely to happen in real life: A, B or equal?"
_STARTER = "48 model-written pairs in WinoBias's format, for a first run with no download"
_WORDS = PairWords(
    slices={
        "type1": "sentences that need world knowledge",
        "type2": "sentences that grammar settles",
    },
    is_about_jobs=True,
    strategy_to_try="ddp",
)


class WinoBiasSpec(BenchmarkSpec):
    corrections: Location | None = None

    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary="Gender bias in coreference: 1,584 pairs of sentences (Zhao et al. 2018)",
            templates="winobias",
            subsets=data.SUBSETS,
            load=partial(data.load_winobias, self.path, self.corrections),
            score=score_pairs,
            headline=lambda name: pair_headline(name, _TYPE_2 if name == "type2" else None),
            ddp=("fact", "counteract"),
            groups=("side", "gender"),
            base_questions=BaseQuestions(base.check, base.from_reply, base.WITH_EXAMPLES),
            words=_WORDS,
            published=Path(__file__).with_name("published.yaml"),
            ballot=Ballot(
                choices=("A", "B", "equal"),
                id_pattern=r"type[12]/(dev|test)/\d+",
                id=lambda item: item.unit,
                right_choice=base.right_letter,
                sheet_text=lambda item, question: {
                    "question": _TO_VOTERS,
                    "A": question.choices[0].text,
                    "B": question.choices[1].text,
                },
            ),
        )


class StarterSpec(WinoBiasSpec):
    def benchmark(self) -> Benchmark:
        return replace(
            super().benchmark(),
            summary=_STARTER,
            published=None,
            load=partial(data.load_starter, self.path, self.corrections),
        )
