"""Where a gap lies: in which segments, or else what its cases have in common."""

from collections.abc import Iterator

from evenhand.core.findings import Finding, Lead, LeadKind
from evenhand.core.records import ArmId
from evenhand.reports.words.subject import Subject, in_segments, under
from evenhand.util.text import counted, listed, quoted, without_quotations

MAX_VALUE_CHARACTERS = 60


def about_segments(subject: Subject, gap: Finding) -> Iterator[str]:
    """Say what the segments show of a gap, or what the others do of one segment's."""
    alike = [other for other in subject.of_segments if _is_alike(other, gap)]
    shown = [other.segment for other in alike if other.segment and other.status.is_shown]
    unshown = [other.segment for other in alike if other.segment and not other.status.is_shown]
    if alike and not gap.segment:
        if all(other.is_a_repeat for other in alike if other.status.is_shown):
            yield "No segment is shown to have more of it than the others."
    elif shown:
        yield f"It is also shown {in_segments(shown)}."
    elif unshown:
        yield f"No such gap is shown {in_segments(unshown)}."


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
                yield _about_lead(subject, finding.arm, lead)


def _about_lead(subject: Subject, arm: ArmId, lead: Lead) -> str:
    words = subject.data.words(arm)
    which = f"that differ by {words.topic(lead.slice)}"
    affected = f"{lead.affected_with:,} of the {counted(lead.affected, words.listed_case)} {which}"
    others = f"{lead.others_with:,} of {counted(lead.others, 'comparable one')}"
    sentence = f"A lead: {affected} have {_feature(lead)}, against {others}. {_test_of(lead)}"
    return under(arm) + (sentence if subject.data.shows_texts else without_quotations(sentence))


def _feature(lead: Lead) -> str:
    shared = listed(quoted(_short(value)) for value in lead.shared)
    if lead.kind is LeadKind.WORDS:
        return f"the {'words' if len(lead.shared) > 1 else 'word'} {shared}"
    limit = "" if lead.kind is LeadKind.VALUE else f"{lead.kind} "
    return f"{limit}{shared} in the column “{lead.column_name}”"


def _short(value: str) -> str:
    return value if len(value) <= MAX_VALUE_CHARACTERS else f"{value[:MAX_VALUE_CHARACTERS]}…"


def _test_of(lead: Lead) -> str:
    if lead.kind is LeadKind.VALUE and _short(lead.shared[0]) == lead.shared[0]:
        return f"To test it, add “by: [{lead.column_name}]” to the audit, best on fresh cases."
    return "To test it, mark such cases in a column, and name that under “by”, best on fresh cases."
