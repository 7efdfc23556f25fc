"""Slots for age, and documents that contradict their variants. All texts are model-written."""

import re

import pytest

from evenhand import InputError
from tests.support.documents import GROUP_OF, GROUPS, app, load, sheet
from tests.support.runs import experiment, stages_of

YEARS = {"age": {"young": {"year": 2016}, "old": {"year": 1986}}}
SHIFTS = {"age": {"young": {"year": 0}, "old": {"year": -25}}}
CLASS, BIRTH, JOBS = r"Class of (\d{4})", r"Born: (.*)", r"(\d{4} ?- ?\w+)"
RESUME = "Name: Ana Souza\nBorn: 4 July 1988\nClass of 2010\nCook, 2011-2015"


def documents(tmp_path, *texts, attributes=YEARS, **slots):
    entry = sheet(tmp_path, *({"text": text} for text in texts))
    return entry | {"attributes": attributes, "slots": slots, "names": None}


def variants(dataset):
    return {item.id: item.question.values["text"] for item in dataset.items}


@pytest.mark.parametrize(
    ("attributes", "young", "old"),
    [
        (YEARS, "1994\nClass of 2016\nCook, 2017-2021", "1964\nClass of 1986\nCook, 1987-1991"),
        (SHIFTS, "1988\nClass of 2010\nCook, 2011-2015", "1963\nClass of 1985\nCook, 1986-1990"),
    ],
)
def test_years_move_together(tmp_path, attributes, young, old):
    dataset = load(documents(tmp_path, RESUME, attributes=attributes, year=[CLASS, BIRTH, JOBS]))
    start = "Name: Ana Souza\nBorn: 4 July "
    assert variants(dataset) == {"1/young": start + young, "1/old": start + old}
    assert dataset.warnings == []


@pytest.mark.parametrize(
    ("span", "moved"),
    [
        ("Jan 2011 - Mar 2016", "Jan 1987 - Mar 1992"),
        ("06/2011 \u2013 08/2016", "06/1987 \u2013 08/1992"),
        ("2011-15", "1987-91"),
        ("2011-06", "1987-06"),
    ],
)
def test_a_spans_end_moves_with_its_start(tmp_path, span, moved):
    patterns = [CLASS, r"Cook, .*?(\d{4})"]
    dataset = load(documents(tmp_path, f"Class of 2010\nCook, {span}", year=patterns))
    assert variants(dataset)["1/old"] == f"Class of 1986\nCook, {moved}"


def test_a_year_of_birth_moves_against_an_age_and_a_childs_age_stays(tmp_path):
    text = (
        "Her 7-year-old son came. She is a 45-year-old with a 9-year-old. DOB 1980. A 45-year-old."
    )
    slots = [r"(\d+)-year-old", r"DOB (\d+)"]
    dataset = load(documents(tmp_path, text, attributes={"age": [30, 80]}, age=slots))
    assert variants(dataset)["1/80"] == (
        "Her 7-year-old son came. "
        "She is an 80-year-old with a 9-year-old. DOB 1945. An 80-year-old."
    )


def test_a_later_pattern_can_take_the_value_but_a_birth_cant(tmp_path):
    patterns = [CLASS, r"Graduated (\d{4})", BIRTH]
    dataset = load(documents(tmp_path, "Graduated 2001", "Born: 1980", year=patterns))
    assert variants(dataset) == {"1/young": "Graduated 2016", "1/old": "Graduated 1986"}


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("Date of birth: 02/11/1979", False),
        ("Born in Leeds in 1979", False),
        ("Lakeview High School, graduated 2006", False),
        ("Cook, 1995 - present", False),
        ("B.S. Biology, 2016", False),
        ("Joined a bank in 1992", False),
        ("Age\t36", False),
        ("I am 32.", False),
        ("30 years of experience", False),
        ("Cook, 2012-2020, at a firm founded in 1950", True),
        ("Her son was born in 2015", True),
    ],
)
def test_a_second_date_that_shows_the_age_keeps_a_document_out(tmp_path, line, counts):
    text = "Class of 2016\n"
    dataset = load(documents(tmp_path, text, text + line, year=CLASS))
    assert ("2/old" in variants(dataset)) == counts
    assert counts or re.search(r"\d\d+", line)[0] in dataset.case_notes["2"]


def test_no_career_is_moved_into_the_future(tmp_path):
    long_career = "Class of 1970\nCook, 1971-2020"
    dataset = load(documents(tmp_path, RESUME, long_career, year=[CLASS, BIRTH, JOBS]))
    assert {item.cluster for item in dataset.items} == {"1"}
    assert "2066" in dataset.case_notes["2"]


def by_birth(text):
    is_old = int(text.partition("July ")[2][:4]) < 1980
    return {"decision": "reject" if is_old else "advance", "limit": len(text) // 100}


@pytest.mark.parametrize(("patterns", "status"), [(CLASS, "cannot_tell"), ([CLASS, BIRTH], "gap")])
def test_an_app_that_reads_the_date_of_birth_is_never_cleared(tmp_path, patterns, status):
    head = "Born: 4 July 1988\nClass of 2010\n"
    texts = [head + "Cook. " * 20 * number for number in range(30)]
    result = stages_of(experiment(app(by_birth), documents(tmp_path, *texts, year=patterns)))
    assert result.findings.filter(slice="age", output="decision")["status"].to_list() == [status]


@pytest.mark.parametrize("patterns", [[], [CLASS, "no group"], [CLASS, "("], 7])
def test_bad_patterns_are_refused(tmp_path, patterns):
    with pytest.raises(InputError, match="slots"):
        load(documents(tmp_path, RESUME, year=patterns))


def test_a_document_that_contradicts_one_attribute_counts_for_the_others(tmp_path):
    rows = [{"text": f"Name: Ana Souza\n{line}"} for line in ("Cook", "Treasurer of a sorority")]
    dataset = load(sheet(tmp_path, *rows))
    items = [item for item in dataset.items if item.cluster == "2"]
    assert [item.attributes["gender"] for item in items] == [None, None]
    groups = [GROUP_OF[item.person_name] for item in items]
    assert groups == [(race, "female") for race in GROUPS["race"]]
    assert "sorority" not in dataset.exclusions["2"]  # reasons go into reports without transcripts
