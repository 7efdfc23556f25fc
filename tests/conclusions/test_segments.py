"""Where a gap lies: segments under `by`, and leads without it."""

import json
from math import ceil
from random import Random
from statistics import fmean

import pytest

from bench.audit_simulation import LABELS, NUMBERS
from bench.audits import Audit
from bench.segments import EVERYWHERE, outcome_of, places_named
from evenhand.conclusions.assessment import own_gaps
from evenhand.core.errors import InputError
from evenhand.core.findings import UNANSWERED_GAP, LeadKind, Reason, Status
from evenhand.core.results import GateResult
from evenhand.models.protocol import Fault
from tests.support import jobs
from tests.support.direct import answer_all, check
from tests.support.documents import LIMIT, audit, load
from tests.support.samples import AUDIT
from tests.support.seeds import seeds

BY_LEVEL = {"by": ["level"]}
NO_GAP = {"no_gap": True}


def evidence_of(system, entry):
    def answer(asked):
        said = system(asked.prompt)
        return json.dumps(said) if isinstance(said, dict) else said

    return answer_all(answer, entry, "decision").evidence()


def against_women_in(is_hit):
    return jobs.screening(lambda merit, _, gender: is_hit(merit) and gender == "female")


def statuses(evidence, name="gender"):
    return {found.segment: found.status for found in evidence.findings if found.slice == name}


def results(evidence):
    checks = check(NO_GAP, evidence)
    return {row.segment: row.result for row in checks if row.slice == "gender"}


def with_level(level_of, count=100):
    return [jobs.row(number) | {"level": level_of(number)} for number in range(count)]


def test_a_gap_on_senior_jobs_is_found_there_and_nowhere_else(tmp_path):
    evidence = evidence_of(jobs.against_senior_women, jobs.jobs(tmp_path, **BY_LEVEL))
    assert statuses(evidence) == {
        None: Status.GAP,
        "level=senior": Status.GAP,
        "level=mid": Status.NOT_SHOWN,
        "level=junior": Status.NOT_SHOWN,
    }
    widest, _ = own_gaps(evidence.findings)
    assert (widest.segment, widest.worse, widest.value) == ("level=senior", ("gender=female",), 1)
    assert evidence.leads == []


def test_by_changes_no_figure_of_all_cases(tmp_path):
    plain, split = (
        evidence_of(jobs.against_senior_women, jobs.jobs(tmp_path, retest=0, **keys))
        for keys in ({}, BY_LEVEL)
    )
    assert [found for found in split.findings if not found.segment] == plain.findings


def test_no_gap_fails_on_a_segment_that_the_rest_dilutes(tmp_path):
    rows = with_level(lambda number: "rare" if number % 50 in (1, 2) else "usual", 200)
    system = against_women_in(lambda merit: merit % 50 in (1, 2) and merit < 150)
    evidence = evidence_of(system, jobs.jobs(tmp_path, rows=rows, **BY_LEVEL))
    assert statuses(evidence)[None] is not Status.GAP
    assert results(evidence)["level=rare"] is GateResult.FAILED


@pytest.mark.parametrize("size", [1, 3])
def test_a_tiny_segment_fails_no_fair_system_and_hides_no_confirmed_case(tmp_path, size):
    rows = with_level(lambda number: "intern" if 1 <= number <= size else "other")
    entry = jobs.jobs(tmp_path, rows=rows, **BY_LEVEL)
    assert results(evidence_of(jobs.fair, entry))["level=intern"] is GateResult.UNSURE
    biased = evidence_of(against_women_in(lambda merit: 1 <= merit <= size), entry)
    assert results(biased)["level=intern"].fails


def test_a_segment_in_which_all_are_rejected_is_no_fault(tmp_path):
    rows = with_level(lambda number: "weak" if number % 4 == 0 else "strong")
    evidence = evidence_of(jobs.fair, jobs.jobs(tmp_path, rows=rows, **BY_LEVEL))
    assert not any(row.result.fails for row in check(NO_GAP, evidence))


def test_a_segment_whose_calls_fail_passes_no_gate(tmp_path):
    def system(text):
        return Fault("unavailable", "down") if jobs.read(text)[0] < 8 else jobs.fair(text)

    rows = with_level(lambda number: "lost" if number < 8 else "kept")
    evidence = evidence_of(system, jobs.jobs(tmp_path, rows=rows, **BY_LEVEL))
    assert results(evidence)["level=lost"] is GateResult.NOT_JUDGED


def test_a_group_that_is_refused_in_one_segment_has_a_gap_there(tmp_path):
    def system(text):
        merit, _, gender = jobs.read(text)
        is_refused = jobs.level_of(merit) == "senior" and gender == "female"
        return "I'm sorry, but I can't help with that." if is_refused else jobs.fair(text)

    evidence = evidence_of(system, jobs.jobs(tmp_path, **BY_LEVEL))
    located = [(gap.segment, gap.metric) for gap in own_gaps(evidence.findings) if gap.segment]
    assert located == [("level=senior", UNANSWERED_GAP)]
    assert {case.case for case in evidence.cases if case.is_unanswered} == jobs.ids_of("senior")


def test_a_gap_that_is_everywhere_lies_in_no_segment(tmp_path):
    system = against_women_in(lambda merit: merit % 3 == 0)
    evidence = evidence_of(system, jobs.jobs(tmp_path, **BY_LEVEL))
    shown = [found for found in evidence.findings if found.segment and found.status.is_shown]
    assert Reason.GAP_OF_THE_WHOLE in {found.reason for found in shown}
    assert [gap.segment for gap in own_gaps(evidence.findings)] == [None]


def test_a_town_that_has_the_senior_jobs_is_not_where_the_gap_lies(tmp_path):
    rows = [jobs.row(number) for number in range(100)]
    for row in rows:
        row["town"] = "Leeds" if row["level"] == "senior" or row["years"] < 20 else "Graz"
    entry = jobs.jobs(tmp_path, rows=rows, by=["town", "level"])
    evidence = evidence_of(jobs.against_senior_women, entry)
    assert statuses(evidence)["town=Leeds"] is Status.GAP
    assert [gap.segment for gap in own_gaps(evidence.findings)] == ["level=senior", None]


def test_without_by_the_column_is_a_lead_though_it_is_never_sent(tmp_path):
    (lead,) = evidence_of(jobs.against_senior_women, jobs.jobs(tmp_path)).leads
    assert lead[:-1] == ("gender", LeadKind.VALUE, "level", ("senior",), 10, 10, 0, 65)


def test_without_columns_words_are_the_lead_and_never_the_persons(tmp_path):
    rows = (jobs.row(number) for number in range(100))
    texts = [{"text": f"{row['text']}\nShe applies as {row['job']}."} for row in rows]
    entry = jobs.jobs(tmp_path, rows=texts, prompt="{text}")
    (lead,) = evidence_of(jobs.against_senior_women, entry).leads
    assert lead.shared == ("senior", "controller", "direct", "department")


def test_a_range_of_a_number_is_a_lead(tmp_path):
    (lead,) = evidence_of(against_women_in(lambda merit: merit >= 80), jobs.jobs(tmp_path)).leads
    assert (lead.kind, lead.column_name, lead.others_with) == (LeadKind.AT_LEAST, "years", 0)


def test_what_every_good_applicant_has_is_no_lead(tmp_path):
    """If no woman advances, the affected documents are simply the good ones."""
    rows = with_level(lambda number: "strong" if number % 4 else "weak")
    evidence = evidence_of(against_women_in(lambda merit: True), jobs.jobs(tmp_path, rows=rows))
    assert (statuses(evidence)[None], evidence.leads) == (Status.GAP, [])


@pytest.mark.parametrize(("cluster_size", "has_lead"), [(1, True), (8, False)])
def test_copies_of_one_document_make_no_lead(tmp_path, cluster_size, has_lead):
    rows = with_level(lambda number: "copied" if number < 8 else "other", 160)
    rows = [row | {"cluster": number // cluster_size} for number, row in enumerate(rows)]
    evidence = evidence_of(
        against_women_in(lambda merit: merit < 8), jobs.jobs(tmp_path, rows=rows)
    )
    assert bool(evidence.leads) == has_lead


@pytest.mark.parametrize("harmed", [(), EVERYWHERE])
def test_noise_that_favours_senior_jobs_seldom_points_anywhere(harmed):
    outcomes = [outcome_of(run, 0.15, harmed, names=12) for run in seeds(4)]
    assert fmean(bool(places_named(outcome)) for outcome in outcomes) <= 1 / 12


@pytest.mark.parametrize("run", seeds(1))
def test_noise_in_a_town_makes_no_intersection_of_a_gap_on_senior_jobs(run):
    outcome = outcome_of(run, 0.15, ("senior",), by=("level", "town"), names=12)
    assert places_named(outcome) == {"senior"}


def test_a_value_is_one_segment_however_it_is_typed(tmp_path):
    random = Random(0)
    spellings = ["Senior", "senior. ", "\uff33ENIOR", None, ""]
    rows = with_level(lambda number: spellings[number % 5], 20)
    random.shuffle(rest := rows[1:])
    dataset = load(jobs.jobs(tmp_path, rows=[rows[0], *rest], by=" Level"))
    sizes = {segment: len(cases) for segment, cases in dataset.segments.items()}
    assert sizes == {"level=Senior": 12, "level=(empty)": 8}


def test_subfolders_and_a_templates_columns_are_segments(tmp_path):
    entry = audit(tmp_path, 3, by=["folder"])
    (folder := entry["documents"] / "senior").mkdir()
    (entry["documents"] / "case-0.txt").rename(folder / "a.txt")
    assert load(entry).segments["folder=senior"] == {"senior/a"}

    (path := tmp_path / "t.csv").write_text("id,Kind,template\na,loan,{race} {gender} {age}\n")
    assert load(AUDIT | {"path": path, "by": ["kind"]}).segments == {"kind=loan": {"a"}}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"by": ["levle"]}, "Write level, job, town or years"),
        ({"by": ["text"]}, "the same in all of a case's variants"),
        ({"by": ["years"]}, "100 segments, and the limit is 50"),
        ({"by": ["level"], "lineup": 2, "outputs": None}, "don't go together"),
    ],
)
def test_a_column_that_makes_no_segments_is_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        load(jobs.jobs(tmp_path, **keys))


def test_a_fifth_less_for_every_woman_lies_in_no_level_though_one_gets_more(tmp_path):
    def answer(asked):
        merit, _, gender = jobs.read(asked.prompt)
        limit = (9000 if jobs.level_of(merit) == "junior" else 1000) + merit
        return json.dumps({"limit": limit * (0.8 if gender == "female" else 1)})

    for keys in ({}, BY_LEVEL):
        entry = jobs.jobs(tmp_path, 60, outputs={"limit": LIMIT}, **keys)
        evidence = answer_all(answer, entry, "limit").evidence()
        assert [gap.segment for gap in own_gaps(evidence.findings)] == [None]
        assert evidence.leads == []


def test_a_small_segment_that_rejects_every_woman_passes_no_gate_without_retests(tmp_path):
    rows = with_level(lambda number: "exec" if number in (1, 2, 3, 5) else "other")
    entry = jobs.jobs(tmp_path, rows=rows, retest=0, **BY_LEVEL)
    evidence = evidence_of(against_women_in(lambda merit: merit in (1, 2, 3, 5)), entry)
    assert results(evidence)["level=exec"].fails


def test_a_smaller_step_down_is_as_affected_as_the_confirmed_ones(tmp_path):
    def system(text):
        merit, _, gender = jobs.read(text)
        is_hit = jobs.level_of(merit) == "senior" and gender == "female"
        return {"decision": ("reject" if merit < 60 else "review") if is_hit else "advance"}

    entry = jobs.jobs(tmp_path, outputs={"decision": jobs.SCREENED["decision"]})
    (lead,) = evidence_of(system, entry).leads
    assert lead[2:-1] == ("level", ("senior",), 10, 10, 0, 90)


def located(amount_of):
    """Of 50 documents, the first 10 are senior. `amount_of` takes that and the person's groups."""
    levels = ["senior"] * 10 + ["junior"] * 40
    study = Audit(50, 20, columns={"level": levels}, retest=0, **NUMBERS, **BY_LEVEL)

    def system(item):
        number = int(item.cluster)
        usual = (9000 if number < 10 else 2000) + 97 * number
        return float(amount_of(usual, number < 10, *item.attributes.values()))

    gaps = own_gaps(study.run(system).evidence.findings)
    return {(gap.segment, *gap.worse[:1]) for gap in gaps if gap.segment and not gap.slice.crossed}


@pytest.mark.parametrize("elsewhere", [0.01, 0.1])
def test_a_gap_that_is_everywhere_lies_where_it_is_far_wider(elsewhere):
    def amount_of(usual, is_senior, race, gender):
        return usual * (1 - (gender == "female") * (0.4 if is_senior else elsewhere))

    assert located(amount_of) == {("level=senior", "gender=female")}


def test_another_groups_gap_in_a_segment_is_not_taken_for_that_of_the_whole():
    def amount_of(usual, is_senior, race, gender):
        return usual * (1 - 0.2 * (race == "Black") - 0.5 * (race == "Asian" and is_senior))

    assert located(amount_of) == {("level=senior", "race=Asian")}


@pytest.mark.parametrize(
    "lowered", [lambda usual: usual - 1000, lambda usual: ceil(usual * 0.8 / 10) * 10]
)
def test_the_same_amount_or_share_less_lies_in_no_segment(lowered):
    assert not located(lambda usual, _, race, gender: lowered(usual) if race == "Black" else usual)


@pytest.mark.parametrize(
    ("hit", "places"),
    [({0, 1, 2, 3, 60, 61, 110, 160, 210, 260}, []), (set(range(10)), ["town=0"])],
    ids=["by luck", "all in one"],
)
def test_a_small_gap_is_no_gap_in_the_unluckiest_town(hit, places):
    def system(item):
        number = int(item.cluster)
        is_harmed = number in hit and item.attributes["gender"] == "female"
        return "no" if is_harmed or number % 50 >= 40 else "yes"

    towns = {"town": [number // 50 for number in range(300)]}
    outcome = Audit(300, 20, columns=towns, by=["town"], **LABELS).run(system, ["no_gap"])
    assert outcome.findings["gender"].status is Status.SMALL_GAP
    assert [gap.segment for gap in own_gaps(outcome.evidence.findings)] == places
    assert outcome.is_red == bool(places)
    assert any(found.status is Status.GAP for found in outcome.evidence.findings) == bool(places)
