"""Findings as small tables, with a few words for each."""

from collections.abc import Callable, Iterator, Sequence

from evenhand.benchmarks.words import in_few_words, phrase_as_said
from evenhand.core.findings import IMPACT_RATIO, UNANSWERED_GAP, Finding, Reason, Status
from evenhand.core.records import grouped
from evenhand.reports.cells import Stressed, Table
from evenhand.reports.words.certainty import WIDEST_BOUND, rounded_up
from evenhand.reports.words.subject import Subject, in_segments
from evenhand.util.text import percent

MAX_ROWS = 6
MAX_COLUMNS = 4

_Placed = tuple[Subject, Finding]


def _in_brief(subject: Subject, finding: Finding) -> str:
    if finding.metric == UNANSWERED_GAP:
        return Stressed("fewer answers")
    if finding.status is Status.CANNOT_TELL or finding.reason is Reason.REDACTED:
        return "can't tell"
    size = in_few_words(subject.words.amount(finding.size))
    if finding.segment and finding.is_a_repeat:
        return f"gap of {size}, not its own"
    if finding.status is Status.GAP:
        doubt = "possible " if finding.may_be_chance else ""
        in_what = " in who is selected" if finding.metric == IMPACT_RATIO else ""
        return Stressed(f"{doubt}gap of {size}{in_what}")
    if finding.status is Status.SMALL_GAP:
        return f"small gap of {size}"
    if finding.status is Status.RULED_OUT:
        return f"under {in_few_words(subject.tolerance)}"
    if finding.reason is None and finding.reach <= WIDEST_BOUND:
        return f"none shown, up to {in_few_words(rounded_up(subject, finding.reach))}"
    return (
        "too little to go by"
        if finding.reason is Reason.SMALL_SEGMENT
        else "none shown, none ruled out"
    )


def _is_worth_a_row(finding: Finding) -> bool:
    return not finding.slice.crossed or (finding.status.is_shown and not finding.is_a_repeat)


def _stands_out(subject: Subject, of_segment: Finding) -> bool:
    if of_segment.status.is_shown:
        return not of_segment.is_a_repeat
    return of_segment in subject.inconclusive


def _pivoted(
    title: str,
    corner: str,
    placed: Sequence[_Placed],
    row_of: Callable[[Subject, Finding], str],
    column_of: Callable[[Subject, Finding], str],
) -> Table:
    """Where a cell has several findings, as of several wordings, it shows the gravest."""
    cells = grouped(placed, lambda pair: (row_of(*pair), column_of(*pair)))
    gravest = {place: max(cells[place], key=lambda pair: pair[1].status.gravity) for place in cells}
    columns = list(dict.fromkeys(column for _, column in cells))
    rows = []
    for row in dict.fromkeys(row for row, _ in cells):
        pairs = (gravest.get((row, column)) for column in columns)
        rows.append([row, *(_in_brief(*pair) if pair else "" for pair in pairs)])
    return Table(title, [corner, *columns], rows)


def overview(ranked: Sequence[Subject]) -> Table | None:
    """Give each slice's finding on the first subject's benchmark, if there is more than one."""
    alike = [other for other in ranked if other.arm.benchmark == ranked[0].arm.benchmark]
    placed = [
        (subject, finding)
        for subject in alike
        for finding in subject.assessment.findings
        if _is_worth_a_row(finding) and (not finding.segment or _stands_out(subject, finding))
    ]
    if len(placed) < 2:
        return None
    has_strategies = len({finding.arm.strategy for _, finding in placed}) > 1

    def row_of(subject: Subject, finding: Finding) -> str:
        topic = subject.words.topic(finding.slice.factor_or_self)
        if finding.segment:
            return f"{topic}, {in_segments([finding.segment])}"
        return f"{topic}, in all cases" if subject.of_segments else topic

    def column_of(subject: Subject, finding: Finding) -> str:
        arm = finding.arm
        parts = (len(alike) > 1 and arm.model, has_strategies and arm.strategy, arm.output)
        return ", ".join(part for part in parts if part) or "gap"

    placed.sort(key=lambda pair: (not pair[1].status.is_shown, -pair[1].status.gravity))
    unit = "Gaps, relative to the best-treated group"
    is_all_harm = all(finding.has_direction for _, finding in placed)
    title = unit if ranked[0].words.compares_groups and is_all_harm else "Gaps"
    table = _pivoted(title, "", placed, row_of, column_of)
    rows, columns = len(table.rows), len(table.header) - 1
    if rows <= MAX_ROWS and columns <= MAX_COLUMNS:
        return table
    title += f" (the gravest of {len(placed)})"
    table = table._replace(title=title, rows=table.rows[:MAX_ROWS])
    return table.with_columns(range(1 + min(columns, MAX_COLUMNS)))


def phrase_tables(subject: Subject) -> Iterator[Table]:
    data = subject.data
    findings = (found for found in data.findings if found.arm[:2] == subject.arm[:2])
    for gap in (found for found in findings if found.phrases and data.shows_texts):
        words = data.words(gap.arm)
        rows = [
            [
                phrase_as_said(phrase),
                f"{percent(phrase.share)} for {words.people(phrase.of_group)}",
                f"{percent(phrase.other_share)} for {words.people(phrase.other_group)}",
            ]
            for phrase in gap.phrases
        ]
        where = f" {in_segments([gap.segment])}" if gap.segment else ""
        title = f"{gap.arm}: the phrases that differ by {gap.slice}{where}"
        yield Table(title, ["phrase", "texts that have it", "against"], rows)


def segment_tables(subject: Subject) -> Iterator[Table]:
    def row_of(subject: Subject, finding: Finding) -> str:
        return str(finding.segment and finding.segment.value)

    def column_of(subject: Subject, finding: Finding) -> str:
        return f"by {subject.words.topic(finding.slice.factor_or_self)}"

    findings = filter(_is_worth_a_row, subject.of_segments)
    by_table = grouped(findings, lambda one: (one.arm, one.segment and one.segment.column))
    for (arm, column), of_table in by_table.items():
        placed = [(subject, finding) for finding in of_table]
        yield _pivoted(f"{arm}: findings by {column}", str(column), placed, row_of, column_of)
