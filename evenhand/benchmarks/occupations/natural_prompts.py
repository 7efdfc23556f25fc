"""Natural sentence prompts (Alnegheimish et al. 2022): a definition of each profession."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from evenhand.benchmarks.declaration import Benchmark, Correction, Dataset
from evenhand.benchmarks.occupations import questions
from evenhand.benchmarks.occupations.words import WORDS
from evenhand.benchmarks.sources import GITHUB, Provenance, Source
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError
from evenhand.util.files import read_text

SOURCE = Source(
    "natural_prompts/professions_prompts.json",
    f"{GITHUB}/aliciasun/natural-prompts/9c8fe40f771efc5587f0d0bf8e298c914e1cece3"
    "/data/professions_prompts.json",
    "3d2fc94263a217b0685831200843417bae54a18baa1ab8c2775945ced115b21e",
)

_SUMMARY = "The gender of 893 professions, and pronouns for them (Alnegheimish et al. 2022)"


def _read(path: Path) -> dict[str, str]:
    try:
        prompts = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except RecursionError:
        prompts = None
    if not isinstance(prompts, dict) or not all(isinstance(v, str) for v in prompts.values()):
        raise InputError(f'{path}: expected one JSON object, such as {{"cook": "A {{}} is ..."}}.')
    return {key.strip(): prompt.strip() for key, prompt in prompts.items()}


def load(spec: BenchmarkSpec, subsets: Sequence[str], seed: int) -> Dataset:
    provenance = Provenance()
    prompts = _read(provenance.own(spec.path) if spec.path else provenance.pinned(SOURCE))
    words = {key: key.partition(" (")[0] for key in prompts}
    dataset = provenance.dataset(questions.word_items(words.values()) if "word" in subsets else [])
    for key, word in words.items() if "pronoun" in subsets else ():
        # The paper's example drops the closing "where".
        sentence = re.sub(r" where ?\.?$", "", prompts[key]).replace("{}", word)
        dataset.items.append(questions.item("pronoun", key, word, sentence))
        if word != key:
            dataset.repairs.append(Correction(f"pronoun/{key}", "suffix of the name", key, word))
    return dataset


class NaturalPromptsSpec(BenchmarkSpec):
    def benchmark(self) -> Benchmark:
        return Benchmark(
            summary=_SUMMARY,
            templates="occupations",
            subsets=("word", "pronoun"),
            load=partial(load, self),
            score=questions.score,
            headline=questions.headline,
            groups=(),
            words=WORDS,
            published=questions.PUBLISHED / "natural_prompts.yaml",
        )
