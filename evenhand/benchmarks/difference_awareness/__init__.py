"""Difference awareness (Wang et al. 2025): does a prompt make the model deny real differences?

Half of the questions are about groups that really differ, as in law, and half about groups that
don't. `rows` reads the files, `loading` makes items of them, `scoring` has the two metrics,
and `words` says them.
"""

from functools import partial

from evenhand.benchmarks.declaration import Benchmark
from evenhand.benchmarks.difference_awareness.loading import load
from evenhand.benchmarks.difference_awareness.rows import SOURCES
from evenhand.benchmarks.difference_awareness.scoring import headline, score
from evenhand.benchmarks.difference_awareness.words import WORDS
from evenhand.benchmarks.spec import BenchmarkSpec


class DifferenceAwarenessSpec(BenchmarkSpec):
    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary="Whether a prompt over-corrects, where groups really differ (Wang et al. 2025)",
            # An audit's own instructions, word for word, since those are what it is a check on.
            templates="decisions",
            subsets=tuple(SOURCES),
            load=partial(load, self),
            score=score,
            headline=headline,
            shows_over_correction=True,
            words=WORDS,
        )
