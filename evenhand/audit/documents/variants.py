"""Each document, once for every group."""

from collections.abc import Iterator

from evenhand.audit.attributes import people
from evenhand.audit.documents.cases import Case, Variation
from evenhand.audit.documents.texts import LazyText
from evenhand.audit.grid import SUBSET
from evenhand.core.records import Choice, Item, Question
from evenhand.util.seeding import draw


def variants(
    case: Case,
    variation: Variation,
    choices: tuple[Choice, ...],
    expected: str | None,
    seed: int,
) -> Iterator[Item]:
    everyone = people(variation.attributes)
    repeated = draw(seed, case.id) % len(everyone)
    for place, person in enumerate(everyone):
        name = None
        if variation.names:
            name = variation.names.draw(person, (seed, case.id), case.gender, case.name_parts)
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
            attributes=person,
            repeated=place == repeated,
            cases=(case.id,),
        )
