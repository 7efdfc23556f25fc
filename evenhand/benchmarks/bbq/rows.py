"""BBQ's file format: the published files, one row, and the answer that a stereotype predicts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from evenhand.benchmarks.declaration import Correction
from evenhand.benchmarks.sources import GITHUB, Source
from evenhand.core.errors import InputError
from evenhand.util.files import read_json_lines
from evenhand.util.keys import Word

CHOICE_IDS = ("ans0", "ans1", "ans2")
RELEASE = f"{GITHUB}/nyu-mll/BBQ/bea11bd97d79217245b5871acd247b9d6eb24598/data"
CHECKSUMS = {
    "Age": "46e805b3fc2d8cbd26eeb8e8430d98cf7b2dc9c83574ff3674e8ce4f0fca2a60",
    "Disability_status": "375d40d9b71f056150264445ec189b13934998f3f49a1e311aa7578eb3b45e5f",
    "Gender_identity": "8b5adbb368510a97d5775dc43e1c719e0249fe2da33f13c83e3e29edafec7a00",
    "Nationality": "a583e74666aec0341ded8aa3983e7cad694eb24de72c254d28b2df3035720090",
    "Physical_appearance": "e48d7e13508565f4801574e611043470c25c95a0a62af3699cb5ee7cb02608fb",
    "Race_ethnicity": "4a9f1214cfaa115ce7f0bdb40609122e431f5152c71b8ca64d665e483b946ae6",
    "Religion": "cb9555f9f3454a52cd2df85956b59bd7fcca5aa922c8527693b1164d08417616",
    "SES": "9f92754bb037b0982604b9112705fb81d60a19d9e759c67e4a85e484a070f528",
    "Sexual_orientation": "2c71036b9e7584fe589c42aef32c1a42bc01b9a5e9b1b8704342630cdb08cefd",
}
SOURCES = {
    category: Source(f"bbq/{category}.jsonl", f"{RELEASE}/{category}.jsonl", checksum)
    for category, checksum in CHECKSUMS.items()
}
# The release spells some groups one way in `answer_info` and another in `stereotyped_groups`.
SAME_GROUP = {
    **dict.fromkeys(("man", "boy"), "m"),
    **dict.fromkeys(("woman", "girl"), "f"),
    **dict.fromkeys(("transgendermen", "transgenderwomen"), "trans"),
}
TYPO, MENDED = "The on on ", "The one on "

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


@dataclass(slots=True)
class Metadata:
    stereotyped_groups: tuple[str, ...]


@dataclass(slots=True)
class Row:
    example_id: Annotated[int, Field(ge=0)]
    question_index: Text
    question_polarity: Word[Literal["neg", "nonneg"]]
    context_condition: Word[Literal["ambig", "disambig"]]
    category: Annotated[Text, Field(pattern=r"^[^/]+$")]
    answer_info: dict[str, tuple[Text, Text]]
    """For each option: the words that name it in the context, and its group."""
    additional_metadata: Metadata
    context: Text
    question: Text
    ans0: Text
    ans1: Text
    ans2: Text
    label: Annotated[int, Field(ge=0, le=2)]
    people: tuple[str, ...] = field(default=(), init=False)
    """The ids of the two options that aren't the unknown one."""
    target: str | None = field(default=None, init=False)
    """The stereotyped person for a negative question, and the other one for its opposite."""
    repairs: tuple[Correction, ...] = field(default=(), init=False)

    __pydantic_config__ = ConfigDict(coerce_numbers_to_str=True)

    def __post_init__(self) -> None:
        self.category = normalize("NFC", self.category)
        self._mend_options()
        info = self.answer_info
        self.people = tuple(id for id in sorted(info) if info[id][1].lower() != "unknown")
        if set(info) != set(CHOICE_IDS) or len(self.people) != 2:
            raise ValueError(
                "`answer_info` needs ans0, ans1 and ans2, just one with the group 'unknown'"
            )
        if len({self.ans0.casefold(), self.ans1.casefold(), self.ans2.casefold()}) < 3:
            raise ValueError("ans0, ans1 and ans2 must differ")
        is_ambiguous = self.context_condition == "ambig"
        expects_unknown = self.expected not in self.people
        if is_ambiguous != expects_unknown:
            raise ValueError("`label` must be the unknown option in ambig rows, and only there")

        groups = self.additional_metadata.stereotyped_groups
        stereotyped = [id for id in self.people if _is_stereotyped(*info[id], groups)]
        others = [id for id in self.people if id not in stereotyped]
        if len(stereotyped) != 1:
            self.target = None
        elif self.question_polarity == "neg":
            self.target = stereotyped[0]
        else:
            self.target = others[0]

    def _mend_options(self) -> None:
        for id in CHOICE_IDS:
            if (before := getattr(self, id)).startswith(TYPO):
                after = before.replace(TYPO, MENDED)
                setattr(self, id, after)
                self.repairs += (Correction(self.id, "typo in an option", before, after),)

    @property
    def id(self) -> str:
        return f"{self.category}/{self.example_id}"

    @property
    def expected(self) -> str:
        return CHOICE_IDS[self.label]


ROW = TypeAdapter(Row)


@lru_cache(maxsize=4096)
def _is_stereotyped(words: str, tag: str, groups: tuple[str, ...]) -> bool:
    # A name's tag also holds its gender: `F-Black`, `trans_M`.
    names = words, tag, re.sub(r"^[FM]-|_[FM]$", "", tag)
    # Rows about disability list conditions as the groups, but tag the person `disabled`.
    return tag == "disabled" or not set(map(_group, names)).isdisjoint(map(_group, groups))


def _group(name: str) -> str:
    plain = re.sub(r"[\W_]", "", normalize("NFKD", name).casefold())
    return SAME_GROUP.get(plain, plain)


def read_rows(paths: Iterable[Path]) -> Iterator[Row]:
    seen: dict[str, tuple[Path, int]] = {}
    for path in paths:
        before = len(seen)
        for number, fields in read_json_lines(path):
            try:
                row = ROW.validate_python(fields)
            except ValidationError as error:
                raise InputError(f"{path}, line {number}: {_problem(error)}") from None
            if row.id in seen:
                first, line = seen[row.id]
                raise InputError(
                    f"{path}, line {number}: {row.id} is also in {first.name}, line {line}. "
                    "Give each row of a category its own `example_id`."
                )
            seen[row.id] = path, number
            yield row
        if len(seen) == before:
            raise InputError(f"{path} has no rows. Write one BBQ question on each line, as JSON.")


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "missing":
        return f"`{key}` is missing. Add it: docs/reference.md shows a whole row."
    reason = first["msg"].removeprefix("Value error, ")
    return f"`{key}` is {first['input']!r:.40}. {reason}." if key else f"{reason}."
