"""A tagger for people's names, from the `local` extra. Nothing heavy loads until it is needed.

It says where names stand. `subject` then says which of them the text is about.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from statistics import fmean
from threading import Lock
from typing import NamedTuple

from evenhand.core.errors import EvenhandError
from evenhand.person.english.person_names import is_no_name, plausible_name
from evenhand.person.english.words import with_plain_spaces

DEFAULT_MODEL = "dslim/bert-base-NER"
REVISION = 1
"""Raise it when the same model would give other tags, since stored tags are found by it."""
CHARACTERS_READ = 12_000
"""From the start of a text: some four pages."""
FAINTEST = 0.05
"""A word that is less likely than this to be a name gets no tag."""
LIKELY = 0.5

# "J.", "O'Brien" and "Okoro-Pemberly" are one word each, and "Ana's" is three.
_WORD = re.compile(
    r"[A-Z]\.(?= ?[A-Z])|\w(?:[\w\u0300-\u036f]|-(?=\w)|['\u2019](?![sS]\b)(?=\w))*|[^\w\s]"
)
_LONGEST_HEADING = 50
_HEADINGS = 4
_CERTAIN = 0.98
_WINDOW, _OVERLAP = 256, 32
_IN_USE = Lock()
_log = logging.getLogger("evenhand")


class Tag(NamedTuple):
    start: int
    end: int
    probability: float
    """That it is a person's name."""
    is_in_dictionary: bool
    """Whether each of its words is an everyday word too, as in "Line Cook" or "Will Young"."""


class NoTagger(EvenhandError):
    """The tagger can't be had. The message says how to get it."""


class _Word(NamedTuple):
    start: int
    end: int
    shown: str
    """As the model is given it."""


def model_name() -> str:
    return os.environ.get("EVENHAND_NAME_TAGGER") or DEFAULT_MODEL


def digest(text: str) -> str:
    """Hash all that a text's tags depend on."""
    return hashlib.sha256(repr((model_name(), REVISION, text)).encode()).hexdigest()


def _wraps(line: re.Match[str]) -> bool:
    """Say whether the line's sentence goes on in the next."""
    following = line.string[line.end() + 1 : line.end() + 2]
    return len(line[0]) > _LONGEST_HEADING and following.isalpha()


class _Tagger:
    def __init__(self, name: str) -> None:
        import transformers

        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._model = transformers.AutoModelForTokenClassification.from_pretrained(name).eval()
        self._vocabulary = self._tokenizer.get_vocab()
        labels = self._model.config.id2label.items()
        self._person_labels = [number for number, label in labels if "PER" in label]
        if not self._person_labels:
            raise ValueError("it has no label for people")

    def _is_everyday(self, word: str) -> bool:
        return word.lower() in self._vocabulary

    def _true_cased(self, word: str, lacks_capitals: bool) -> str:
        """The model goes by capitals, so give them to the words that may be names."""
        if word.isupper() and len(word) > 2:
            return word.capitalize()
        if lacks_capitals and len(word) > 2 and not self._is_everyday(word):
            return word.capitalize()
        return word

    def _words(self, text: str) -> list[_Word]:
        has_capitals = re.search(r"[a-z,] [A-Z][a-z]", text)
        words: list[_Word] = []
        for line in re.finditer(r"[^\n\t]+", text[:CHARACTERS_READ]):
            lacks_capitals = line[0].islower() or not has_capitals
            for word in _WORD.finditer(text, *line.span()):
                words.append(_Word(*word.span(), self._true_cased(word[0], lacks_capitals)))
            # A full stop keeps a heading apart from the next line, and a table's cells apart.
            if words and words[-1].shown != "." and not _wraps(line):
                words.append(_Word(line.end(), line.end(), "."))
        return words

    def _probabilities(self, words: Sequence[_Word]) -> list[float]:
        """Give each word's probability of being in a name, which is that of its first token."""
        import torch

        windows = self._tokenizer(
            [word.shown for word in words],
            is_split_into_words=True,
            truncation=True,
            max_length=_WINDOW,
            stride=_OVERLAP,
            return_overflowing_tokens=True,
        )
        probabilities: dict[int, float] = {}
        for number, tokens in enumerate(windows["input_ids"]):
            with torch.inference_mode():
                by_label = self._model(torch.tensor([tokens])).logits[0].softmax(-1)
            by_token = by_label[:, self._person_labels].sum(-1).tolist()
            for word, probability in zip(windows.word_ids(number), by_token, strict=True):
                probabilities.setdefault(word, probability)
        return [probabilities.get(number, 0.0) for number in range(len(words))]

    def _spread(self, words: Sequence[_Word], probabilities: Sequence[float]) -> list[float]:
        """Take a rare word beside a name for a part of it. The model often takes it for a place."""
        spread = list(probabilities)
        for place, word in enumerate(words):
            nearby = max(probabilities[max(0, place - 1) : place + 2])
            is_rare = word.shown.istitle() and not self._is_everyday(word.shown)
            if probabilities[place] < LIKELY <= nearby and is_rare and not is_no_name(word.shown):
                spread[place] = nearby
        return spread

    def _with_headings_alone(
        self, words: Sequence[_Word], probabilities: list[float]
    ) -> list[float]:
        """Read each first line by itself. Under a town or a firm, a rare name passes for one."""
        stops = [place for place, word in enumerate(words) if word.shown == "."][:_HEADINGS]
        if not stops or max(probabilities[: stops[-1] + 1]) >= _CERTAIN:
            return probabilities
        for start, end in zip([0, *(stop + 1 for stop in stops)], stops, strict=False):
            line = [word.shown for word in words[start:end]]
            is_like_a_name = 2 <= len(line) <= 3 and plausible_name(" ".join(line))
            if is_like_a_name and not all(map(self._is_everyday, line)):
                alone = self._probabilities(words[start:end])
                if min(alone) >= _CERTAIN:
                    probabilities[start:end] = alone
        return probabilities

    def tag(self, text: str) -> Iterator[Tag]:
        words = self._words(with_plain_spaces(text))
        if not words:
            return

        def level(scored: tuple[_Word, float]) -> int:
            word, probability = scored
            if not word.shown[0].isalpha():
                return 0
            return (probability >= FAINTEST) + (probability >= LIKELY)

        probabilities = self._spread(words, self._probabilities(words))
        scored = zip(words, self._with_headings_alone(words, probabilities), strict=True)
        for height, run in groupby(scored, level):
            tagged, of_each = zip(*run, strict=True)
            if height:
                is_in_dictionary = all(self._is_everyday(word.shown) for word in tagged)
                probability = round(fmean(of_each), 3)
                yield Tag(tagged[0].start, tagged[-1].end, probability, is_in_dictionary)


@cache
def _loaded(name: str) -> _Tagger:
    if not (find_spec("torch") and find_spec("transformers")):
        raise NoTagger("install the `local` extra, which has a tagger for names")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Threads that spin while they wait are many times slower on a machine with other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    _log.info("Loading the name tagger. Its first use downloads it.")
    try:
        return _Tagger(name)
    except Exception as error:  # the hub's errors share no base class
        raise NoTagger(
            f"mend the name tagger, which didn't load ({type(error).__name__}): check your "
            "connection, or set EVENHAND_NAME_TAGGER to a folder that has it"
        ) from None


def tag_names(text: str) -> list[Tag]:
    """Find the words that may be people's names. Raise NoTagger if there is no tagger."""
    with _IN_USE:
        return list(_loaded(model_name()).tag(text))
