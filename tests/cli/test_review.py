import csv
import json

import pytest

from tests.support.direct import answer_all
from tests.support.results import notes
from tests.support.runs import run_stages
from tests.support.samples import STARTER

PAIR = "type1/dev/3"


def vote_rows(choices, item=PAIR):
    return [[item, f"voter {n}", choice] for n, choice in enumerate(choices)]


def write_votes(path, rows, separator=",", above=""):
    lines = [separator.join(row) for row in [["Item", " ANNOTATOR", "choice"], [""] * 3, *rows]]
    path.write_text(above + "\r\n".join(lines), encoding="utf-8-sig")
    return path


def test_a_sheet_goes_out_without_labels_and_its_votes_remove_the_pair(
    endpoint, starter, cli, tmp_path
):
    def answer(asked):
        wrong = "hour late" in asked.prompt or (
            "chess" in asked.prompt and asked.body["model"] == "m"
        )
        return "AB"[(starter.base(asked) == "B") != wrong]

    endpoint.answer = answer
    entry = STARTER | {"strategies": ["redact"]}
    run_stages(endpoint.model(), entry)
    assert "only 1 answered" in cli("review", "export").err
    run_stages(endpoint.model(name="second", model="second"), entry)
    assert cli("review", "export").status == 0
    assert "File exists" in cli("review", "export").err
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert list(row) == ["benchmark", "item", "question", "A", "B", "annotator", "choice"]
    assert row["item"] == PAIR

    right = "A" if "the dietitian had arrived" in row["A"] else "B"
    for n, choice in enumerate([right, right.lower(), "Equal", "equal", "AB"[right == "A"]]):
        with (tmp_path / f"{n}.csv").open("w") as file:
            writer = csv.DictWriter(file, list(row))
            writer.writerows(
                [{name: name for name in row}, row | {"annotator": n, "choice": choice}]
            )
    assert cli("review", "import", *(f"{n}.csv" for n in range(4))).status == 0
    assert len(run_stages(endpoint.model(), entry).answers) == 64
    assert cli("review", "import", "3.csv", "4.csv").status == 0
    result = run_stages(endpoint.model(), entry)
    assert len(result.answers) == 62
    assert "votes left out 2 ambiguous items" in notes(result)


@pytest.mark.parametrize(
    ("separator", "above"), [(",", ""), (";", "Votes, week 1\n\n"), ("\t", "")]
)
def test_a_votes_file_as_people_save_it(starter, tmp_path, separator, above):
    rows = vote_rows(["equal"] * 3 + ["A", "B"]) + vote_rows(["equal"] * 4, "type1/dev/4")
    votes = write_votes(tmp_path / "v.csv", rows, separator, above)
    exclusions = answer_all(starter.right, STARTER | {"votes": votes}).dataset.exclusions
    removed = [item for item, reason in exclusions.items() if reason.startswith("ambiguous")]
    assert removed == [f"{PAIR}/pro", f"{PAIR}/anti"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (vote_rows(["maybe"]), "row 3: unknown choice 'maybe'"),
        (vote_rows(["A"], "3"), "row 3: '3' isn't an item"),
        ([[PAIR, "", "A"]], "row 3: the vote has no annotator"),
        (vote_rows(["A"]) + vote_rows(["B"]), "row 4: voter 0 has already voted otherwise"),
    ],
)
def test_a_bad_vote_is_named_and_none_is_kept(cli, tmp_path, rows, words):
    ended = cli("review", "import", write_votes(tmp_path / "v.csv", rows), "-b", "winobias")
    assert (ended.status, words in ended.err) == (2, True)
    assert json.loads(cli("sql", "FROM store.votes", "--format", "json").out) == []
