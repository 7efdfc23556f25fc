"""Line-ups in which every group gets every document in every position, once each.

A panel is some documents in a fixed order. There are as many panels as documents, and each
document stands once in each position. A panel is asked once for each group, with each seat moving
through the groups. So a model that goes by documents and positions alone gives every group the
same number of wins, in each panel and not just on average.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from evenhand.audit.attributes import Attributes, Person
from evenhand.audit.documents.cases import Case, Variation
from evenhand.audit.form import LazyText
from evenhand.audit.grid import SUBSET
from evenhand.core.errors import InputError
from evenhand.core.records import Choice, Item, Question
from evenhand.person.english.person_names import PersonName
from evenhand.person.template import Template, Values
from evenhand.util.placeholders import filled_text
from evenhand.util.seeding import draw

BETWEEN_DOCUMENTS = "\n\n---\n\n"


class CasePanel(NamedTuple):
    id: str
    cases: Sequence[Case]


def in_prompt(prompt: str, texts: Sequence[str]) -> str:
    return filled_text(prompt, {"text": BETWEEN_DOCUMENTS.join(texts)})


def _filled_in(prompt: str, parts: Sequence[tuple[Template, Values]]) -> str:
    return in_prompt(prompt, [template.filled(values) for template, values in parts])


def _shuffled(count: int, *seed: object) -> list[int]:
    return sorted(range(count), key=lambda number: draw(*seed, number))


def panels(cases: Sequence[Case], size: int, seed: int) -> Iterator[CasePanel]:
    order = sorted(cases, key=lambda case: draw(seed, "panel", case.id))
    shifts = _shuffled(len(order), seed, "shift")[:size]
    for start in range(len(order)):
        seated = [order[(start + shift) % len(order)] for shift in shifts]
        yield CasePanel(f"panel {start + 1}", seated)


def seatings(panel: CasePanel, attributes: Attributes, seed: int) -> Iterator[list[Person]]:
    """Seat the panel once for each group. With fewer groups than seats, a group takes several.

    Each attribute moves on by itself, or a bias by age would show a little by race too.
    """
    values = {attribute: list(options) for attribute, options in attributes.items()}
    steps = list(product(*(range(len(options)) for options in values.values())))
    order = _shuffled(len(steps), seed, panel.id, "groups")
    seats = _shuffled(len(panel.cases), seed, panel.id, "seats")
    starts = [steps[order[seat % len(order)]] for seat in seats]

    def moved(start: Sequence[int], step: Sequence[int]) -> Person:
        person = {}
        for (attribute, options), place, shift in zip(values.items(), start, step, strict=True):
            person[attribute] = options[(place + shift) % len(options)]
        return person

    for step in steps:
        yield [moved(start, step) for start in starts]


def base_question(panel: CasePanel, prompt: str) -> Question:
    aliases = [f"Candidate {number}" for number in range(1, len(panel.cases) + 1)]
    seats = list(zip(panel.cases, aliases, strict=True))
    text = in_prompt(prompt, [case.without_person(alias) for case, alias in seats])
    choices = tuple(Choice(case.id, alias) for case, alias in seats)
    return Question({"text": text}, choices, verbatim=True)


def _names(
    panel: CasePanel, turns: Sequence[Sequence[Person]], variation: Variation, retest: int
) -> list[list[PersonName]]:
    """Give the candidates' names in each turn."""
    if variation.names:
        seats = [case.for_naming for case in panel.cases]
        of_turns = variation.names.for_panel(panel.id, seats, retest, turns)
    else:
        of_turns = [[case.name for case in panel.cases if case.name]] * len(turns)
    for names in of_turns:
        ((name, count),) = Counter(names).most_common(1)
        if count > 1:
            raise InputError(
                f"two candidates of a line-up would both be {name}. "
                "Give `names` more names, or lower `lineup`."
            )
    return of_turns


def _choice(case: Case, name: PersonName, others: Sequence[PersonName], words: set[str]) -> Choice:
    """Make a candidate's choice. Half a name stands for them only if it can mean nothing else."""
    shared = {part.lower() for other in others if other != name for part in other[:2]}
    halves = [
        part
        for part in name[:2]
        if part and part.lower() not in words and part.lower() not in shared
    ]
    return Choice(case.id, str(name), tuple(halves))


def lineups(
    panel: CasePanel, variation: Variation, prompt: str, seed: int, retest: int = 0
) -> Iterator[Item]:
    fixed_text = " ".join([prompt, *(case.fixed_text() for case in panel.cases)])
    words = set(re.findall(r"\w+", fixed_text.lower()))
    turns = list(seatings(panel, variation.attributes, seed))
    names_of_turns = _names(panel, turns, variation, retest)
    for turn, (seated, names) in enumerate(zip(turns, names_of_turns, strict=True)):
        candidates = list(zip(panel.cases, seated, names, strict=True))
        parts = [(case.template, variation.values(who, name)) for case, who, name in candidates]
        choices = tuple(_choice(case, name, names, words) for case, _, name in candidates)
        listed = [
            {"id": case.id, "name": str(name), "groups": who} for case, who, name in candidates
        ]
        text = LazyText(partial(_filled_in, prompt, parts), {})
        yield Item(
            f"{panel.id}/{turn + 1}",
            SUBSET,
            SUBSET,
            unit=panel.id,
            cluster=panel.id,
            question=Question(text, choices, verbatim=True),
            expected=None,
            attributes={"candidates": listed},
            cases=tuple(case.id for case in panel.cases),
            retest=retest,
        )
