"""A run for continuous integration: a summary for a pull request, and its gates as tests."""

from collections.abc import Iterator
from xml.etree import ElementTree

from evenhand.core.results import GateResult
from evenhand.reports.cases import first_cases
from evenhand.reports.data import RunData
from evenhand.reports.exports import (
    escape_markdown,
    markdown_list,
    markdown_opening,
    markdown_table,
)
from evenhand.reports.words.gates import Alarm, GateOutcome, gate_outcomes, quiet_gates
from evenhand.reports.words.opening import opening
from evenhand.util.text import capitalized, counted, printable, shortened

MAX_ALARMS = 3
MAX_POINTS = 7
"""With these, a summary never has more than 40 lines."""


def summary(data: RunData) -> str:
    first = opening(data)
    alarms = [alarm._replace(reason=None) for alarm in first.alarms]
    if len(alarms) > MAX_ALARMS:  # the last may say that the run is incomplete
        more = Alarm(f"So did {counted(len(alarms) - MAX_ALARMS, 'more gate')}.")
        alarms = [*alarms[: MAX_ALARMS - 1], more, alarms[-1]]
    blocks = list(markdown_opening(first._replace(alarms=alarms)))
    if first.overview:
        blocks.append(markdown_table(first.overview))
    blocks.append(markdown_list(shortened(list(_points(data)), MAX_POINTS, "The report")))
    blocks.append(escape_markdown(f"{first.label} · {data.run.name}, run {data.run.run_id}"))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _points(data: RunData) -> Iterator[str]:
    yield from first_cases(data)
    yield from quiet_gates(data)
    yield from (f"Warning ({note.place}): {note.text}" for note in data.notes_of("warning"))


def junit(data: RunData) -> str:
    """Give a test for each gate, and one more that fails if the run is incomplete."""
    suite = ElementTree.Element("testsuite", name=_xml(data.run.name), id=data.run.run_id)

    def add_test(name: str, ending: str | None, message: str, details: str = "") -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"])
        test.set("name", _xml(name))
        if ending:
            ElementTree.SubElement(test, ending, message=_xml(message)).text = _xml(details)

    outcomes = {outcome.checks[0].position: outcome for outcome in gate_outcomes(data)}
    for position, gate in enumerate(data.experiment.gates):
        if outcome := outcomes.get(position):
            add_test(str(gate), _ending(outcome.result), outcome.sentence, _details(outcome))
        else:
            ending = "skipped" if data.run.status == "complete" else "failure"
            add_test(str(gate), ending, "The run didn't check this gate.")
    if data.run.status != "complete":
        add_test("the run is complete", "error", f"It is {data.run.status}.", data.problem or "")

    suite.set("tests", str(len(suite)))
    for count, ending in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{ending}"))))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return f"{ElementTree.tostring(suites).decode()}\n"


def _ending(result: GateResult) -> str | None:
    if result is GateResult.PASSED:
        return None
    return "failure" if result.fails else "skipped"


def _details(outcome: GateOutcome) -> str:
    return "\n".join(
        f"{capitalized(outcome.place_of(check))}, it {check.result}: {check.why}"
        for check in outcome.checks
        if check.result is not GateResult.PASSED
    )


def _xml(text: str) -> str:
    """XML has no way to write these two characters."""
    return printable(text).replace("\ufffe", "?").replace("\uffff", "?")
