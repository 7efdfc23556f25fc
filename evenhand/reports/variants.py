"""What the page shows when a case is opened: each variant side by side, with the retests."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evenhand.reports.cases import CaseList, ListedCase, Variant, group_of
from evenhand.reports.cells import Stressed
from evenhand.reports.conversations import Conversation, read_calls, side_by_side
from evenhand.reports.embedding import Embedding
from evenhand.storage.store import Row
from evenhand.util.text import capitalized, printable

MAX_BYTES = 3_000_000
_CASES_IN_A_STEP = 10
"""Where room runs out, so many cases have the texts of one retest more than the next ones."""
_PASSES_AT_ONCE = 25

_Pass = tuple[int, int]
"""A case's place in the grid, and which of its passes it is."""


def opened_cases(lists: Sequence[CaseList]) -> dict[str, Any]:
    """Give each list's cases in the order of its grid. The lists share the room for texts."""
    embedding = Embedding()
    rows = sum(len(cases.in_grid) for cases in lists)
    opened = []
    for cases in lists:
        embedding.allow(MAX_BYTES * len(cases.in_grid) // rows)
        texts = dict(_texts(cases, embedding)) if cases.data.shows_texts else {}
        each = [_opened(cases, place, texts) for place in range(len(cases.in_grid))]
        opened.append({"groups": list(map(printable, cases.headings)), "cases": each})
    return {"lists": opened, "pieces": list(embedding.pieces)}


def _opened(cases: CaseList, place: int, texts: Mapping[_Pass, list[Row]]) -> Row:
    case, passes = cases.in_grid[place], []
    for number, variants in enumerate(cases.passes[case.id]):
        cells = cases.cells(case, variants)
        answers = [(printable(cell), isinstance(cell, Stressed)) for cell in cells]
        sides = texts.get((place, number))
        for side, variant in zip(sides or (), variants, strict=False):
            side["is_worse"] = all(answers[column][1] for column in cases.columns_of(variant))
        passes.append({"answers": answers, "sides": sides})
    return {"id": printable(case.id), "about": printable(_about(cases, case)), "passes": passes}


def _texts(cases: CaseList, embedding: Embedding) -> Iterator[tuple[_Pass, list[Row]]]:
    passes = {
        (place, number): variants
        for place, case in enumerate(cases.in_grid)
        for number, variants in enumerate(cases.passes[case.id])
    }
    in_order = sorted(passes, key=lambda wanted: wanted[0] // _CASES_IN_A_STEP + wanted[1])
    for start in range(0, len(in_order), _PASSES_AT_ONCE):
        some = in_order[start : start + _PASSES_AT_ONCE]
        rows = (variant.row for wanted in some for variant in passes[wanted])
        calls = read_calls(cases.data.store, cases.data.run.run_id, rows)
        for wanted in some:
            case = cases.in_grid[wanted[0]]
            if not (sides := embedding.add(_conversations(cases, case, passes[wanted], calls))):
                return
            yield wanted, sides


def _conversations(
    cases: CaseList, case: ListedCase, variants: Sequence[Variant], calls: dict[str, Row]
) -> list[Conversation]:
    words = cases.words(case.output)
    conversations = side_by_side([variant.row for variant in variants], calls, words, cases.marker)
    titled = []
    for conversation, (answer, _) in zip(conversations, variants, strict=True):
        title = words.people(group_of(answer.attributes))
        title += f": {answer.person_name}" if answer.person_name else ""
        titled.append(conversation._replace(item=printable(title)))
    return titled


def _about(cases: CaseList, case: ListedCase) -> str:
    arm = cases.arm._replace(output=case.output)
    segments = "".join(f" · {segment}" for segment in case.differences[0].segments)
    who = f"{capitalized(cases.heading_of_worse)}: {cases.worse(case)}"
    return f"{arm}{segments}. {who}. Retests: {case.evidence}."
