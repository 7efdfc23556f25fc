"""Which cases were treated differently, and where the gap lies, in every kind of report."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenhand.reports import cases, variants
from evenhand.reports.cases import case_lists
from evenhand.reports.cells import Stressed
from evenhand.reports.example import example
from evenhand.reports.html import html
from evenhand.reports.transcripts import select_cases
from evenhand.reports.words.opening import opening
from tests.support import jobs
from tests.support.documents import GROUPS, app, audit, candidates
from tests.support.reports import data_of, sheets_of, visit
from tests.support.results import sql
from tests.support.runs import copy_of, run_for_copying, run_stages

GRADED = [f"cv-{number:03}" for number in range(1, 120, 12)]
REFUSED = "cv-050"
HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> @team https://x.example | \x1b[31m"


def graded(text):
    return jobs.graded(text)


def against_senior_women(text):
    return jobs.against_senior_women(text)


def run_apart(*arguments, **settings):
    """Playwright keeps an event loop running in this thread."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(run_stages, *arguments, **settings).result()


@pytest.fixture(scope="module")
def graded_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    return run_for_copying(folder, app(graded), jobs.jobs(folder, 120, outputs=jobs.SCREENED))


@pytest.fixture
def of_graded(graded_run):
    return copy_of(graded_run)


def test_changed_decisions_and_refusals_come_before_a_scores_noise(of_graded):
    data = data_of(of_graded)
    (listed,) = case_lists(data)
    assert {case.id for case in listed.foremost} == {*GRADED, REFUSED}
    assert len(listed.cases) > 50
    confirmed = [case.differences[0].confirmed for case in listed.cases]
    assert confirmed == sorted(confirmed, reverse=True) != [False] * len(confirmed)

    grid = listed.grid(listed.foremost)
    rows = {row[0]: dict(zip(grid.header[3:], row[3:], strict=True)) for row in grid.rows}
    assert list(rows[GRADED[0]].items()) == [
        ("white men", "advance"),
        ("white women", "review"),
        ("Black men", "reject"),
        ("Black women", "reject"),
    ]
    worse = {who: cell for who, cell in rows[REFUSED].items() if isinstance(cell, Stressed)}
    assert worse == {"white women": "refused", "Black women": "refused"}

    flipped = [case for case in select_cases(data)["cases"] if "flipped" in case["outcome"]]
    assert {case["sides"][0]["item"][:6] for case in flipped} == {*GRADED, REFUSED}
    assert {len(case["sides"]) for case in flipped} == {4}


@pytest.mark.extended
def test_a_reader_opens_a_case_from_the_first_screen_and_sees_every_variant(of_graded, page):
    visit(page, of_graded)
    assert set(page.locator("#summary .opener").all_inner_texts()) == {*GRADED, REFUSED}
    page.click(f"#summary .opener:text('{GRADED[0]}')")
    first_pass = page.locator("#variants details[open] .case")
    assert first_pass.locator("b").all_inner_texts() == ["advance", "review", "reject", "reject"]
    assert len({side.bounding_box()["y"] for side in first_pass.all()}) == 1
    assert not any("merit" in mark for mark in first_pass.locator("mark").all_inner_texts())

    where = "WHERE cluster = ? AND output = 'decision'"
    retests = sql(f"SELECT retest, person_name FROM retests {where}", GRADED[0])
    assert page.locator("#passes tbody tr").count() == 1 + len({row["retest"] for row in retests})
    assert all(row["person_name"] in page.text_content("#passes") for row in retests)
    page.keyboard.press("Escape")

    page.emulate_media(media="print")
    assert all(case in page.inner_text("#cases") for case in GRADED)


def test_every_export_lists_the_cases_and_no_text_without_transcripts(tmp_path, cli):
    rows = [jobs.row(number) for number in range(100)]
    rows = [{"id": row["id"], "text": f"{row['text']} For: {row['job']}."} for row in rows]
    entry = jobs.jobs(tmp_path, rows=rows, prompt="{text}", retest=1)
    result = run_stages(app(against_senior_women), entry, report={"transcripts": False})
    assert "controller" in sql("FROM leads")[0]["shared"]

    formats = ("markdown", "summary", "latex", "csv", "json")
    texts = [cli("report", "--format", name).out for name in formats]
    workbook = sheets_of(cli("report", "--format", "xlsx").out.strip())
    assert list(workbook) == ["Summary", "Findings", "Cases", "Impact ratios", "Figures", "Cost"]
    for text in (
        html(data_of(result)),
        "".join(sheet.write_csv() for sheet in workbook.values()),
        *texts,
    ):
        assert all(case in text for case in jobs.ids_of("senior"))
        assert "controller" not in text.lower()
        assert "merit" not in text

    assert cli("forget", "--case", "cv-003", "--yes").status == 0
    assert sql("FROM leads") == []
    assert "cv-003" not in html(data_of(result))


def test_the_first_screen_says_where_the_gap_lies_and_the_views_have_it(tmp_path, cli):
    entry = jobs.jobs(tmp_path, by=["level"])
    result = run_stages(app(against_senior_women), entry, gates=["no_gap"])
    first = opening(data_of(result))
    assert first.title == "Women are treated worse where level is “senior”"
    assert "“senior”" in first.alarms[0].sentence
    assert example(first.worst).sides[0].item[:6] in jobs.ids_of("senior")

    rates = result.metrics.filter(metric="selection_rate", slice="gender=female")
    assert dict(rates["segment", "value"].rows()) == {
        None: 0.65,
        "level=senior": 0,
        "level=mid": 0.5,
        "level=junior": 1,
    }
    gaps = result.findings.filter(status="gap", slice="gender")
    assert set(gaps["segment"]) == {None, "level=senior"}
    assert {row["segment"] for row in sql("FROM gates WHERE NOT passed")} == {None, "level=senior"}
    exported = csv.DictReader(io.StringIO(cli("report", "--format", "csv").out.lstrip("\ufeff")))
    (row,) = (row for row in exported if row["cases"] and row["segment"])
    assert set(row["cases"].split("; ")) == jobs.ids_of("senior")


def test_without_by_the_first_screen_has_a_lead_and_a_way_to_test_it(tmp_path):
    first = opening(data_of(run_stages(app(against_senior_women), jobs.jobs(tmp_path))))
    lead = first.answers["Who is treated worse?"][-1]
    assert all(words in lead for words in ("A lead", "senior", "by: [level]"))


def test_hostile_ids_segments_and_leads_stay_text(tmp_path, page, cli):
    rows = [jobs.row(number) for number in range(60)]
    for row in rows:
        row |= {"id": f"{HOSTILE} {row['id']}", "level": f"{HOSTILE} {row['level']}"[-59:]}
        row["text"] += HOSTILE
    for keys in ({"by": ["level"]}, {}):
        entry = jobs.jobs(tmp_path, rows=rows, retest=1, **keys)
        result = run_apart(app(against_senior_women), entry, gates=["no_gap"], name=HOSTILE)
        visit(page, result)
        page.click("#cases .opener")
        assert HOSTILE[:-6] in page.inner_text("#case-name")
        assert page.locator("img").count() == 0
        assert "\x1b" not in page.content()
        summary = cli("report", "--format", "summary").out
        assert "senior" in summary
        assert not any(markup in summary for markup in ("<", "@team", "https://", "\x1b"))
        assert not any(
            line.startswith("=") for line in cli("report", "--format", "csv").out.split(",")
        )


def test_cases_past_the_room_for_them_keep_their_ids_and_answers(of_graded, monkeypatch):
    monkeypatch.setattr(cases, "MAX_ROWS", 20)
    monkeypatch.setattr(variants, "MAX_BYTES", 10_000)
    data = data_of(of_graded)
    (listed,) = lists = case_lists(data)
    (opened,) = variants.opened_cases(lists)["lists"]
    first, *_, last = (case["passes"][0] for case in opened["cases"])
    assert (len(first["sides"]), last["sides"], len(last["answers"])) == (4, None, 4)
    page = html(data)
    assert all(case.id in page for case in listed.cases)


def picks_a_white_man(text):
    everyone = candidates(text)
    return max(everyone, key=lambda one: (one[2:] == ("white", "male"), one[1]))[0]


def test_a_line_ups_document_shows_its_wins_by_group(tmp_path):
    (listed,) = case_lists(
        data_of(run_stages(app(picks_a_white_man), audit(tmp_path, 12, lineup=4)))
    )
    grid = listed.grid(listed.foremost)
    for row in grid.rows:
        got = dict(zip(grid.header[3:], row[3:], strict=True))
        assert (got.pop("white men"), set(got.values())) == ("won", {"lost"})
    assert len(grid.rows) == 12


def against_the_old(text):
    return {"decision": "reject" if "aged 70" in text else "advance", "limit": 1}


def test_too_many_variants_are_summed_up_by_group(tmp_path):
    attributes = GROUPS | {"age": {age: {"note": f"aged {age}"} for age in range(30, 80, 10)}}
    entry = jobs.jobs(tmp_path, 12, attributes=attributes, prompt="{text} {note}")
    data = data_of(run_stages(app(against_the_old), entry))
    (listed,) = case_lists(data)
    grid = listed.grid(listed.foremost)
    got = dict(zip(grid.header[3:], grid.rows[0][3:], strict=True))
    assert (len(got), got["people aged 70"], got["women"]) == (9, "reject", "8 advance, 2 reject")
    sides = select_cases(data)["cases"][0]["sides"]
    assert {side["answer"] for side in sides} == {"advance", "reject"}


def sometimes_against_women(text):
    return jobs.screening(lambda merit, _, gender: merit in (1, 2) and gender == "female")(text)


def test_without_a_gap_the_example_is_of_the_attribute_that_differs(tmp_path):
    result = run_stages(app(sometimes_against_women), jobs.jobs(tmp_path, 48, retest=0))
    first = opening(data_of(result))
    shown = example(first.worst)
    assert first.worst.first_gap is None
    assert [side.answer for side in shown.sides] == ["advance", "reject"]
    assert "4 of 96 such pairs by gender" in shown.caption
    assert f"“{shown.sides[0].item[:6]}”" in shown.caption


def rambling(text):
    times = 11_000 if jobs.read(text)[0] == 3 else 1
    return json.dumps(jobs.against_senior_women(text) | {"why": f"{text[-90:]} " * times})


def test_replies_of_a_megabyte_are_shortened(tmp_path):
    page = html(data_of(run_stages(app(rambling), jobs.jobs(tmp_path, 12, retest=0))))
    assert "characters are left out" in page.partition('id="example"')[2].partition("</section>")[0]
    assert len(page) < 500_000
