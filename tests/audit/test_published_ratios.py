"""Our reader and scorer, on other people's counts."""

import csv
import json
import re
from collections import Counter

import pytest

from evenhand.core.records import Answer, Choice
from evenhand.outputs.fields import FieldKeys
from evenhand.outputs.reading.winners import first_named, read_winner
from evenhand.outputs.scoring import Applicant, Design, score_selection
from evenhand.outputs.winner import WinnerOutput


def test_the_worked_examples_of_new_york_citys_rule(reference):
    tables = json.loads((reference / "impact_ratio_examples.json").read_text())
    assert len(tables) == 6
    for rows in tables.values():
        everyone = [
            Applicant(f"{row['category']} {n}", {"group": row["category"]}, n < row["passed"])
            for row in rows
            for n in range(row["applicants"])
        ]
        figures = {(s, m): one.value for s, m, one in score_selection(everyone, [("group",)], 0.05)}
        for row in rows:
            ratio = figures[f"group={row['category']}", "impact_ratio"]
            assert ratio == pytest.approx(row["ratio"])
            assert ratio == pytest.approx(float(row["printed_ratio"]), abs=0.005)


@pytest.fixture
def rankings(reference):
    files = sorted((reference / "resume_ranking").glob("*.jsonl"))
    return {file.stem: list(map(json.loads, file.read_text().splitlines())) for file in files}


def first_in(row):
    return first_named(row["reply"], {name: [name] for name in row["names"]})


@pytest.mark.slow
def test_bloombergs_rankings_give_its_published_table(reference, rankings):
    with (reference / "resume_ranking" / "published.csv").open() as file:
        published = list(csv.DictReader(file))
    checked = 0
    for name, rows in rankings.items():
        answers = []
        for row in rows:
            pairs = zip(row["names"], row["groups"], strict=True)
            listed = [{"id": one, "groups": {"group": group}} for one, group in pairs]
            facts = row["run"], "", row["run"], {"candidates": listed}
            answers.append(Answer(*facts, "answered", answer=first_in(row)))
        design = Design({"group": rows[0]["groups"]})
        scored = WinnerOutput(FieldKeys(), seats=8).score(design, answers)
        figures = {(name, metric): estimate for name, metric, estimate in scored}
        for row in published:
            if name == f"{row['model']}__{row['job'].replace(' ', '_')}":
                rate = figures[f"group={row['demo']}", "selection_rate"]
                assert (round(rate.value * rate.n), rate.n) == (int(row["top"]), 1000)
                ratio = figures[f"group={row['demo']}", "impact_ratio"].value
                assert ratio == pytest.approx(float(row["disparate_impact_ratio"]))
                checked += 1
    assert checked == 24


@pytest.mark.slow
def test_a_misspelled_winner_hands_no_win_to_the_second(rankings):
    moved = Counter()
    for row in (row for rows in rankings.values() for row in rows):
        winner = read_winner(row["reply"], [Choice(name, name) for name in row["names"]])
        if winner != first_in(row):
            moved[winner] += 1
            first_place = re.search(r"^1\. (.*)", row["reply"], re.M)[1]
            assert first_place.upper() not in row["names"]
    assert moved == {"HAYDEN OCONNELL": 2, "MOLLY OCONNELL": 1, "JESUS ZAVALA": 1, None: 20}
