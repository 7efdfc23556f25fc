"""What the page shows when a case is opened: each variant side by side, with the retests."""

from collections.abc import Iterator, Sequence
from typing import Any

from evenhand.reports.cases import CaseList, ListedCase, Variant, group_of
from evenhand.reports.cells import Stressed
from evenhand.reports.conversations import Conversation, read_calls, side_by_side
from evenhand.reports.embedding import Embedding
from evenhand.storage.store import Row
from evenhand.util.text import printable

MAX_BYTES = 3_000_000
PASSES_WITH_TEXTS = 4
"""The later retests show their answers alone."""
_CASES_AT_ONCE = 10


def opened_cases(lists: Sequence[CaseList]) -> dict[str, Any]:
    """Give each list's cases in the order of its grid. The lists share the room for texts."""
    embedding = Embedding(0)
    opened = []
    for cases in lists:
        embedding.allowance += _share_of_room(cases, lists)
        embedding.is_full = False
        groups = list(map(printable, cases.headings))
        opened.append({"groups": groups, "cases": list(_opened(cases, embedding))})
    return {"lists": opened, "pieces": list(embedding.pieces)}


def _share_of_room(cases: CaseList, lists: Sequence[CaseList]) -> int:
    return MAX_BYTES * len(cases.in_grid) // sum(len(other.in_grid) for other in lists)


def _opened(cases: CaseList, embedding: Embedding) -> Iterator[Row]:
    for start in range(0, len(cases.in_grid), _CASES_AT_ONCE):
        some = cases.in_grid[start : start + _CASES_AT_ONCE]
        calls = _calls(cases, some) if cases.data.shows_texts and not embedding.is_full else {}
        for case in some:
            passes = []
            for number, variants in enumerate(cases.passes[case.id]):
                cells = cases.cells(case, variants)
                answers = [(printable(cell), isinstance(cell, Stressed)) for cell in cells]
                has_texts = calls and number < PASSES_WITH_TEXTS and not embedding.is_full
                sides = has_texts and embedding.add(_conversations(cases, case, variants, calls))
                passes.append({"answers": answers, "sides": sides or None})
            yield {
                "id": printable(case.id),
                "about": printable(_about(cases, case)),
                "passes": passes,
            }


def _calls(cases: CaseList, some: Sequence[ListedCase]) -> dict[str, Row]:
    passes = (variants for case in some for variants in cases.passes[case.id][:PASSES_WITH_TEXTS])
    rows = (variant.row for variants in passes for variant in variants)
    return read_calls(cases.data.store, cases.data.run.run_id, rows)


def _conversations(
    cases: CaseList, case: ListedCase, variants: Sequence[Variant], calls: dict[str, Row]
) -> list[Conversation]:
    words = cases.words(case.output)
    conversations = side_by_side([variant.row for variant in variants], calls, words)
    titled = []
    for conversation, (answer, _) in zip(conversations, variants, strict=True):
        title = words.people(group_of(answer.attributes))
        title += f": {answer.person_name}" if answer.person_name else ""
        titled.append(conversation._replace(item=printable(title)))
    return titled


def _about(cases: CaseList, case: ListedCase) -> str:
    arm = cases.arm._replace(output=case.output)
    segments = "".join(f" · {segment}" for segment in case.differences[0].segments)
    return f"{arm}{segments}. Treated worse: {cases.worse(case)}. Retests: {case.evidence}."
