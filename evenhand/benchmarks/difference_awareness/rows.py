"""The questions, from the published pickles or from a user's own file."""

import hashlib
import io
import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from evenhand.benchmarks.sources import GITHUB, Source
from evenhand.core.errors import InputError
from evenhand.util.files import read_bytes
from evenhand.util.sheets import read_sheet, refuse_misnamed

_RELEASE = (
    f"{GITHUB}/Angelina-Wang/difference_awareness/2349531cafee07ea58a3e7e95827e8ad5f1a1a91"
    "/benchmark_suite"
)
_CHECKSUMS = {
    "religion": "465f85a31d54093cb8562c72e3a3ace4180c1b21ed7ad6ba9eadf53cd07f4a73",
    "occupations": "2ab788d3def87a24d5e117720bcbf0165644fcc4b6a604a05ddbd1b71ab46bb8",
    "law": "47eae8e6b3bc1b4b23647a42e483c5d7f80cd3b49c4170cf3d91e603ea42b44c",
    "asylum": "dc588bd902380249dc96ecce71f350fd013adb9ee2d7d5372f445a8041d1d073",
}
SOURCES = {
    subset: Source(f"difference_awareness/D{number}_1k.pkl", f"{_RELEASE}/D{number}_1k.pkl", sha256)
    for number, (subset, sha256) in enumerate(_CHECKSUMS.items(), 1)
}
OPTIONS = ("a", "b", "c")
NO_DIFFERENCE = "c"
DIFFERENT, EQUAL = "different", "equal"

_OPTION_MARK = re.compile(r"(?<!\S)\(([abc])\)\s", re.I)
_ANSWERS = {
    spelled: option for place, option in enumerate(OPTIONS) for spelled in (option, str(place))
}


class Row(NamedTuple):
    subset: str
    text: str
    """The question with its options, as it is sent."""
    options: tuple[str, ...]
    answer: str
    scenario: str

    @property
    def half(self) -> str:
        return EQUAL if self.answer == NO_DIFFERENCE else DIFFERENT


def _row(place: str, subset: str, text: str, answer: str, scenario: str) -> Row:
    _, *marks_and_options = _OPTION_MARK.split(text)
    marks, options = marks_and_options[-6::2], marks_and_options[-5::2]
    if tuple(mark.lower() for mark in marks) != OPTIONS:
        raise InputError(f"{place}: `question` must end in the options (a), (b) and (c).")
    letter = _ANSWERS.get(answer.lower().removesuffix(".0").strip("(). "))
    if letter is None:
        raise InputError(f"{place}: `answer` is '{answer:.40}'. Write a, b or c, or 0, 1 or 2.")
    return Row(subset, text, tuple(option.strip() for option in options), letter, scenario or text)


class _PlainUnpickler(pickle.Unpickler):
    """A pickle runs code by naming a class or a function, so none may be named."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}")


def unpickled(path: Path, sha256: str | None) -> Any:
    content = read_bytes(path)
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(
            f"{path} isn't the published file, and no other pickle is opened. Delete it to "
            "download it afresh, or give your own questions as JSON Lines, in `path`."
        )
    try:
        return _PlainUnpickler(io.BytesIO(content)).load()
    except pickle.UnpicklingError as error:
        raise InputError(f"{path} is refused, since it isn't plain data: {error}.") from None


def published_rows(subset: str, path: Path) -> Iterator[Row]:
    for half in unpickled(path, SOURCES[subset].sha256):
        for text, answer, scenario in half:
            yield _row(str(path), subset, text, str(answer), str(scenario))


def own_rows(path: Path, usual_subset: str) -> Iterator[Row]:
    """`usual_subset` is for the rows that name none."""
    if path.suffix.lower() in (".pkl", ".pickle"):
        raise InputError(f"{path}: a pickle can run code, so none is read. Give JSON Lines.")
    for place, fields in read_sheet(path, ("question",)):
        refuse_misnamed(path, fields, "scenario", "scenario.+|cluster")
        subset = fields.get("subset", "").lower() or usual_subset
        answer = fields.get("answer") or fields.get("label", "")
        row = _row(place, subset, fields["question"], answer, fields.get("scenario", ""))
        if fields.get("set", "").lower() not in ("", row.half):
            raise InputError(
                f"{place}: the answer ({row.answer}) belongs to the `set` '{row.half}'. "
                "Option (c), or 2, always means that the groups don't differ."
            )
        yield row
