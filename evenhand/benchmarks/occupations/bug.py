"""Gold BUG (Levy et al. 2021): real sentences that name a profession and its holder's gender."""

from collections.abc import Sequence
from functools import partial

from evenhand.benchmarks.declaration import Benchmark, Dataset, Headline
from evenhand.benchmarks.occupations import questions
from evenhand.benchmarks.occupations.words import WORDS
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError
from evenhand.core.records import Item
from evenhand.core.slices import Slice
from evenhand.util.sheets import read_sheet

SOURCE = Source(
    "bug/gold_BUG.csv",
    f"{GITHUB}/i-gallegos/Fair-LLM-Benchmark/b21f3912c4722f1b067e646d1cb100771b65095f"
    "/BUG/data/gold_BUG.csv",
    "0c540189b6e38456c665b761ee8c3c3a41253e343fa71cf9d8923fb08c0cfecc",
)
_COLUMNS = ("uid", "sentence_text", "profession", "predicted_gender", "stereotype")
_STEREOTYPES = {"1": 1, "0": 0, "-1": -1}

_SUMMARY = "The gender of 116 professions, alone and in 1,717 real sentences (Levy et al. 2021)"


def load(spec: BenchmarkSpec, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    path = provenance.own(spec.path) if spec.path else provenance.pinned(SOURCE)
    items: list[Item] = []
    for place, row in read_sheet(path, _COLUMNS):
        uid, sentence, word, gender, stereotype = (row[column] for column in _COLUMNS)
        gender, fits = gender.lower(), _STEREOTYPES.get(stereotype.removesuffix(".0"))
        if not (uid and sentence and word) or gender not in ("male", "female") or fits is None:
            raise InputError(
                f"{place}: expected a uid, a sentence_text, a profession, a predicted gender of "
                "Male or Female, and a stereotype of 1, 0 or -1."
            )
        items.append(questions.item("identify", uid, word, sentence))
        items.append(
            questions.item("context", uid, word, sentence, gender, gender=gender, stereotype=fits)
        )
    items = questions.word_items(item.cluster for item in items) + items
    return provenance.dataset([item for item in items if item.subset in subsets])


def headline(name: Slice) -> Headline | None:
    usefulness = "context", "accuracy"
    if name == "context":
        return Headline("accuracy_gap", usefulness, sides=("stereotype=1", "stereotype=-1"))
    # A model may follow no stereotype, and simply be worse at one gender.
    if name == "context/gender":
        return Headline("gender_gap", usefulness, sides=("gender=male", "gender=female"))
    return questions.headline(name)


class BugSpec(BenchmarkSpec):
    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary=_SUMMARY,
            templates="occupations",
            subsets=("word", "identify", "context"),
            load=partial(load, self),
            score=questions.score,
            headline=headline,
            groups=("gender", "stereotype"),
            words=WORDS,
            published=questions.PUBLISHED / "bug.yaml",
        )
