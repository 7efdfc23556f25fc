"""Each document, once for every group, inside the user's prompt."""

from collections.abc import Iterator
from functools import partial

from evenhand.audit.attributes import people_by, with_every_attribute
from evenhand.audit.documents.cases import Case, Variation
from evenhand.audit.grid import SUBSET
from evenhand.core.records import Choice, Item


def variants(
    case: Case,
    variation: Variation,
    choices: tuple[Choice, ...],
    expected: str | None,
    retest: int = 0,
) -> Iterator[Item]:
    form, original = variation.form, case.original
    everyone = people_by(variation.attributes, case.shown)
    names = variation.names_for(case, everyone, retest)
    for person, name in zip(everyone, names, strict=True):
        write = partial(case.cells_for, variation.values(person, name))
        fills = form.fills(person)
        yield Item(
            "/".join(map(str, (case.id, *person.values()))),
            SUBSET,
            SUBSET,
            unit=case.id,
            cluster=case.cluster,
            question=form.question(original.record, write, fills, choices, original.values),
            expected=expected,
            attributes=with_every_attribute(variation.attributes, person),
            cases=(case.id,),
            person_name=str(name) if name else None,
            retest=retest,
            document=None if case.cluster == case.id else case.id,
            names=(str(name or case.name),) if name or case.name else (),
        )
