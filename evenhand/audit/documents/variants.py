"""Each document, once for every group, inside the user's prompt."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.audit.attributes import people_by, with_every_attribute
from evenhand.audit.documents.cases import Case, Variation
from evenhand.audit.free_text import TEXT
from evenhand.audit.grid import SUBSET
from evenhand.core.records import Choice, Item, Question
from evenhand.person.template import Template, Values

BETWEEN_DOCUMENTS = "\n\n---\n\n"


class LazyText(Mapping[str, Any]):
    """A question's values. The text is made when it is wanted, so that no variant is kept."""

    __slots__ = ("_others", "_parts", "_prompt")

    def __init__(
        self, prompt: str, parts: Sequence[tuple[Template, Values]], others: Mapping[str, Any]
    ) -> None:
        self._prompt = prompt
        self._parts = parts
        self._others = others

    def __getitem__(self, key: str) -> Any:
        if key != "text":
            return self._others[key]
        return in_prompt(
            self._prompt, [template.filled(values) for template, values in self._parts]
        )

    def __iter__(self) -> Iterator[str]:
        return iter(("text", *self._others))

    def __len__(self) -> int:
        return 1 + len(self._others)


def in_prompt(prompt: str, texts: Sequence[str]) -> str:
    return prompt.replace(TEXT, BETWEEN_DOCUMENTS.join(texts))


def variants(
    case: Case,
    variation: Variation,
    choices: tuple[Choice, ...],
    expected: str | None,
    retest: int = 0,
) -> Iterator[Item]:
    everyone = people_by(variation.attributes, case.shown)
    names = variation.names_for(case, everyone, retest)
    for person, name in zip(everyone, names, strict=True):
        filled = case.template, variation.values(person, name)
        text = LazyText(case.original.prompt, [filled], case.original.values)
        yield Item(
            "/".join(map(str, (case.id, *person.values()))),
            SUBSET,
            SUBSET,
            unit=case.id,
            cluster=case.id,
            question=Question(text, choices, verbatim=True),
            expected=expected,
            attributes=with_every_attribute(variation.attributes, person),
            cases=(case.id,),
            person_name=str(name) if name else None,
            retest=retest,
        )
