"""Where a gap lies: in which segments, or else what its cases have in common."""

from collections.abc import Iterator
from dataclasses import replace

from evenhand.core.findings import Finding, Lead, LeadKind, Status
from evenhand.core.records import grouped
from evenhand.reports.words.subject import Subject, in_segments, under
from evenhand.util.text import counted, listed, quoted, without_quotations

MAX_VALUE_CHARACTERS = 60


def about_segments(subject: Subject, gap: Finding) -> Iterator[str]:
    """Say what the segments show of a gap, or what the others do of one segment's."""
    alike = [other for other in subject.of_segments if _is_alike(other, gap)]
    if not gap.segment:
        if alike and all(other.is_a_repeat for other in alike if other.status.is_shown):
            yield "No segment is shown to have more of it than the others."
        return

    def what_it_shows(other: Finding) -> str:
        if not other.status.is_shown:
            return "No such gap is shown"
        if not other.names_worst_group_of(gap):
            return "Other people fare worse"
        is_smaller = other.status is Status.SMALL_GAP and gap.status is Status.GAP
        return "A small gap is shown" if is_smaller else "It is also shown"

    for words, same in sorted(grouped(alike, what_it_shows).items()):
        yield f"{words} {in_segments(other.segment for other in same if other.segment)}."


def _is_alike(other: Finding, gap: Finding) -> bool:
    if (other.arm, other.slice) != (gap.arm, gap.slice) or other.segment in (None, gap.segment):
        return False
    return not (gap.segment and other.segment) or other.segment.column == gap.segment.column


def about_leads(subject: Subject) -> Iterator[str]:
    """Word each lead once, those behind the most telling gap first."""
    gaps = (gap.finding for gap in (*subject.gaps, *subject.small_gaps))
    findings = [*gaps, *subject.assessment.findings]
    said = set()
    for finding in findings:
        for lead in subject.data.leads.get(finding.arm, ()):
            what = lead.column_name, lead.shared
            if lead.slice == finding.slice and what not in said:
                said.add(what)
                yield _about_lead(subject, finding, lead)


def _about_lead(subject: Subject, gap: Finding, lead: Lead) -> str:
    words = subject.data.words(gap.arm)
    which = f"that differ most {subject.where([replace(gap, segment=None)])}"
    affected = f"{lead.affected_with:,} of the {counted(lead.affected, words.listed_case)} {which}"
    others = f"{lead.others_with:,} of {counted(lead.others, 'comparable one')}"
    sentence = (
        f"A lead: {affected} have {_feature(lead)}, against {others}. {_test_of(subject, lead)}"
    )
    return under(gap.arm) + (sentence if subject.data.shows_texts else without_quotations(sentence))


def _feature(lead: Lead) -> str:
    shared = listed(quoted(_short(value)) for value in lead.shared)
    if lead.kind is LeadKind.WORDS:
        return f"the {'words' if len(lead.shared) > 1 else 'word'} {shared}"
    limit = "" if lead.kind is LeadKind.VALUE else f"{lead.kind} "
    return f"{limit}{shared} in the column “{lead.column_name}”"


def _short(value: str) -> str:
    return value if len(value) <= MAX_VALUE_CHARACTERS else f"{value[:MAX_VALUE_CHARACTERS]}…"


def _test_of(subject: Subject, lead: Lead) -> str:
    if any(one.segment and one.segment.column == lead.column_name for one in subject.of_segments):
        return "To test it, add more such cases."
    if lead.kind is LeadKind.VALUE and _short(lead.shared[0]) == lead.shared[0]:
        return f"To test it, add “by: [{lead.column_name}]” to the audit, best on fresh cases."
    return "To test it, mark such cases in a column, and name that under “by”, best on fresh cases."
