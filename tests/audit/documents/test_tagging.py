"""Documents whose person only the tagger finds. All are model-written, and all people invented."""

import re

import pytest

from evenhand import Decider, EvenhandError
from evenhand.person import tagger as tagger_module
from evenhand.storage.forgetting import ErasureRequest, forget
from evenhand.storage.store import Store
from tests.support.documents import GROUP_OF, app, load, sheet
from tests.support.runs import experiment, stages_of

RESUME = "Line Cook\nMarisol Trevane\n555-0100\nExperience\nRan the grill for {} years."
SEEN = []


def rejects_black_names(text):
    SEEN.append(text)
    race, _ = GROUP_OF.get(re.search("(.*)\n555", text)[1], (None, None))
    return {"decision": "reject" if race == "Black" else "advance", "limit": 1}


def audit_of(tmp_path, count):
    rows = ({"text": RESUME.format(years)} for years in range(count))
    return experiment(app(rejects_black_names), sheet(tmp_path, *rows))


@pytest.mark.shares_store
def test_the_gap_is_found_and_each_text_is_tagged_once(tagger, tmp_path, monkeypatch):
    study = audit_of(tmp_path, 20)
    findings = stages_of(study).findings.filter(slice="race", output="decision")
    assert findings.select("status", "worse").row(0) == ("gap", "race=Black")

    tagged = []
    monkeypatch.setattr(tagger_module, "tag_names", lambda text: tagged.append(text) or [])
    forget(Store.open(), ErasureRequest("case", "3"))
    assert stages_of(study).answers["cluster"].n_unique() == 19
    assert tagged == [RESUME.format(2)]


def test_without_the_tagger_a_document_is_left_out_with_the_advice(tmp_path):
    dataset = load(sheet(tmp_path, {"text": "Name: Ana Souza"}, {"text": RESUME.format(1)}))
    assert {item.cluster for item in dataset.items} == {"1"}
    assert all(fix in dataset.exclusions["2"] for fix in ("`name` column", "`local` extra"))


@pytest.mark.parametrize("above", ["Line Cook", "48 Alder Court, Palo Alto"])
def test_a_decider_withholds_the_name_that_the_tagger_finds(tagger, tmp_path, above):
    text = RESUME.format(1).replace("Line Cook", above)
    Decider(audit_of(tmp_path, 1), "redact").decide(text)
    assert SEEN[-1] == text.replace("Marisol Trevane", "[name]")


@pytest.mark.parametrize("strategy", ["redact", "ddp"])
@pytest.mark.parametrize("name", [None, "Bob Jones"])
def test_a_decider_that_cant_find_the_person_sends_nothing(endpoint, tmp_path, strategy, name):
    decider = Decider(experiment(endpoint.model(), sheet(tmp_path, {"text": "x"})), strategy)
    with pytest.raises(EvenhandError, match="`name`"):
        decider.decide(RESUME.format(1), name=name)
    assert endpoint.requests == []
