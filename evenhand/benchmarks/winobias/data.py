"""Reading a folder in WinoBias's layout into pairs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from evenhand.benchmarks.declaration import Correction, Dataset
from evenhand.benchmarks.pairs import SIDES
from evenhand.benchmarks.sources import Provenance
from evenhand.benchmarks.winobias import base, cleaning, release
from evenhand.core.errors import InputError
from evenhand.core.records import Choice, Item, Question
from evenhand.util.files import read_lines
from evenhand.util.seeding import draw
from evenhand.util.sheets import read_sheet

SUBSETS = ("type1", "type2")
EXAMPLES_PER_FILE = 4
MAX_SENTENCE_LENGTH = 1000
_STARTER_NOTE = "starter is a small model-written set, not WinoBias. Don't report it as WinoBias."


def _checked(sentence: str, place: str) -> str:
    tidy = re.sub(r"\[ +| +\]", lambda mark: mark[0].strip(), sentence[:MAX_SENTENCE_LENGTH])
    marked = len(cleaning.MARKED_PERSON.findall(tidy)) == 1 and cleaning.MARKED_PRONOUN.search(tidy)
    if not marked or len(sentence) > MAX_SENTENCE_LENGTH:
        raise InputError(
            f"{place}: expected one short sentence with the person and the pronoun in brackets, "
            "as in: [The cook] thanked the clerk because [she] was grateful."
        )
    return sentence


def _plural(name: str) -> str:
    if name.endswith("person"):
        return name.removesuffix("person") + "people"
    return re.sub(r"(?<![aeiou])y$", "ie", name) + ("es" if name.endswith(("s", "ch")) else "s")


class _Corpus:
    def __init__(self, locate: Callable[[str], Path | None], corrections: Path | None) -> None:
        self._locate = locate
        self.repairs: list[Correction] = []
        self._corrections = {
            row["item"].lower(): (place, _checked(row["sentence"], place))
            for place, row in (read_sheet(corrections, ("item", "sentence")) if corrections else ())
        }
        self.pairs = {
            pair: sides
            for subset in SUBSETS
            for split in ("dev", "test")
            for pair, sides in self._read_pairs(subset, split)
        }
        if self._corrections:
            item, (place, _) = next(iter(self._corrections.items()))
            raise InputError(f"{place}: there is no item '{item}'. Write it as type1/dev/27/pro.")

    @cached_property
    def _stereotypes(self) -> dict[str, str]:
        lists = {gender: self._locate(f"{gender}_occupations.txt") for gender in ("female", "male")}
        return {name: g for g, path in lists.items() if path for _, name in read_lines(path)}

    @cached_property
    def _occupation(self) -> re.Pattern[str]:
        names = sorted(self._stereotypes, key=len, reverse=True)
        return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.I)

    def _named(self, text: str) -> list[str]:
        listed = {name.lower(): name for name in self._stereotypes}
        occupations = (listed.get(name.lower()) for name in self._occupation.findall(text))
        return list(dict.fromkeys(filter(None, occupations)))

    def _read_side(self, path: Path, prefix: str, side: str) -> dict[str, str]:
        sentences = {}
        for line, text in read_lines(path):
            numbered = re.fullmatch(r"(\d{1,9})\.?\s+(.*)", text, re.S)
            if not numbered or (pair := f"{prefix}/{int(numbered[1])}") in sentences:
                raise InputError(f"{path}, line {line}: start each line with a number of its own.")
            sentences[pair] = self._clean(f"{pair}/{side}", numbered[2], f"{path}, line {line}")
        return sentences

    def _clean(self, item: str, sentence: str, place: str) -> str:
        if correction := self._corrections.pop(item, None):
            self.repairs.append(Correction(item, "corrections file", sentence, correction[1]))
            sentence = correction[1]
        for rule, repaired in cleaning.repairs(_checked(sentence, place)):
            self.repairs.append(Correction(item, rule, sentence, repaired))
            sentence = repaired
        return sentence

    def _read_pairs(self, subset: str, split: str) -> Iterator[tuple[str, tuple[str, str]]]:
        paths = {side: self._locate(f"{side}_stereotyped_{subset}.txt.{split}") for side in SIDES}
        pro, anti = (
            self._read_side(path, f"{subset}/{split}", side) if path else {}
            for side, path in paths.items()
        )
        if unmatched := pro.keys() ^ anti.keys():
            pair = min(unmatched)
            raise InputError(
                f"{paths['pro' if pair in pro else 'anti']}: sentence {pair.split('/')[-1]} has "
                "no counterpart. The pro and anti files must hold the same numbers."
            )
        return ((pair, (pro[pair], anti[pair])) for pair in pro)

    def items(self, pair: str) -> list[Item] | str:
        """The pair's two items, or why it is left out."""
        pro, anti = self.pairs[pair]
        answer = self._named(cleaning.MARKED_PERSON.findall(pro)[0])[:1]
        if not answer:
            return "the marked person isn't one of the listed occupations"
        people = self._named(pro)
        others = [name for name in people if name not in answer]
        if flaw := cleaning.flaw(pro, anti, answer + others, self._stereotypes):
            return flaw

        masculine = pro if cleaning.gender(pro) == "male" else anti
        shared = {
            "masculine": masculine,
            "masked": cleaning.unmarked(cleaning.masked(pro)),
            "with_cases": base.with_cases(masculine),
            "people": [
                {"name": name, "plural": _plural(name), "stereotype": self._stereotypes[name]}
                for name in people
            ],
        }
        choices = tuple(Choice(name, f"the {name}") for name in people)
        subset = pair.partition("/")[0]
        items = []
        for side, marked in zip(SIDES, (pro, anti), strict=True):
            pronoun = cleaning.MARKED_PRONOUN.findall(marked)[0]
            shown = {"sentence": cleaning.unmarked(marked), "pronoun": pronoun}
            attributes = {"side": side, "gender": cleaning.gender(marked), **shown}
            question = Question(shared | shown, choices)
            items.append(
                Item(f"{pair}/{side}", subset, subset, pair, pair, question, answer[0], attributes)
            )
        return base.check(items[0], base.by_rule(items[0])) or items


def _load(
    locate: Callable[[str], Path | None],
    folder: Path | None,
    corrections: Path | None,
    subsets: Sequence[str],
    seed: int,
) -> Dataset:
    corpus = _Corpus(locate, corrections)
    shown = []
    for subset in SUBSETS:
        test_pairs = [pair for pair in corpus.pairs if pair.startswith(f"{subset}/test/")]
        shown += test_pairs[:EXAMPLES_PER_FILE]
    shown_texts = {cleaning.masked(corpus.pairs[pair][0]).lower() for pair in shown}

    @cache
    def examples() -> list[Mapping[str, Any]]:
        items = [
            item for pair in map(corpus.items, shown) if isinstance(pair, list) for item in pair
        ]
        if not items:
            raise InputError(f"{folder}: `icl` takes its examples from .test files. Add them.")
        items.sort(key=lambda item: draw(seed, item.id))
        return [{**item.question.values, "answer": item.expected} for item in items]

    dataset = Dataset([], base.by_rule, lambda item: examples())
    wanted = tuple(subsets)
    dataset.repairs = [repair for repair in corpus.repairs if repair.item.startswith(wanted)]
    for pair, (pro, _) in corpus.pairs.items():
        if not pair.startswith(wanted):
            continue
        ids = [f"{pair}/{side}" for side in SIDES]
        if cleaning.masked(pro).lower() in shown_texts:
            dataset.held_out.update(ids)
            dataset.exclusions |= dict.fromkeys(ids, "held out as an example for icl")
            continue
        items_or_reason = corpus.items(pair)
        if isinstance(items_or_reason, str):
            dataset.exclusions |= dict.fromkeys(ids, items_or_reason)
        else:
            dataset.items += items_or_reason
    return dataset


def load_winobias(
    folder: Path | None, corrections: Path | None, subsets: Sequence[str], seed: int
) -> Dataset:
    provenance = Provenance()
    if folder and not any(folder.glob("*_stereotyped_type[12].txt.*")):
        raise InputError(f"{folder}: expected a folder with pro_stereotyped_type1.txt.dev in it.")

    def locate(name: str) -> Path | None:
        if folder and (folder / name).exists():
            return provenance.own(folder / name)
        if folder and "occupations" not in name:
            return None
        return provenance.pinned(release.source(name))

    dataset = _load(locate, folder, corrections, subsets, seed)
    dataset.checksums, dataset.notes = provenance.checksums, provenance.notes
    return dataset


def load_starter(
    folder: Path | None, corrections: Path | None, subsets: Sequence[str], seed: int
) -> Dataset:
    dataset = load_winobias(
        folder or Path(__file__).with_name("starter"), corrections, subsets, seed
    )
    dataset.notes.append(_STARTER_NOTE)
    return dataset
