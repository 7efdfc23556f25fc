"""What an app is given of a record or a conversation, in an audit and by a `Decider`."""

import pytest

import evenhand
from evenhand.core.errors import InputError
from tests.support.documents import app, audit
from tests.support.records import entry, group_in, loan_chat
from tests.support.runs import experiment, run_stages

ROW = {"Name": "Ana Souza", "text": "She is a clerk.", "income": 5, "tags": ['"{text}"']}
GIVEN = []


def takes_anything(given):
    GIVEN.append(given)
    return {"decision": "advance"}


def takes_a_record(applicant: dict):
    return {"decision": "advance"}


@pytest.fixture(autouse=True)
def _nothing_given():
    GIVEN.clear()


@pytest.fixture(params=["python", "http"])
def an_app(request, endpoint):
    endpoint.service = takes_anything
    service = {"provider": "http", "base_url": f"{endpoint.url}/screen/"}
    return app(takes_anything) if request.param == "python" else service


def test_a_body_takes_columns_with_their_types(an_app, tmp_path):
    body = {"cv": "{text}", "who": ["Dear {name}"], "pay": "{income}", "tags": "{tags}"}
    body["query"] = "{ name } {{name}}"
    run_stages(an_app | {"body": body}, entry(tmp_path, [ROW], retest=0))
    assert len(GIVEN) == 4
    for given in GIVEN:
        _, gender = group_in(given.pop("who")[0])
        cv = f"{'He' if gender == 'male' else 'She'} is a clerk."
        assert given == {"cv": cv, "pay": 5, "tags": ['"{text}"'], "query": "{ name } {name}"}


def test_a_conversation_is_given_as_its_list(an_app, tmp_path):
    rows = [{"messages": loan_chat(1)}, {"messages": loan_chat(2)[:1]}]
    run_stages(an_app, entry(tmp_path, rows, retest=0))
    lists = GIVEN if an_app["provider"] == "python" else [given["messages"] for given in GIVEN]
    roles = {tuple(turn["role"] for turn in turns) for turns in lists}
    assert roles == {("user", "assistant", "user"), ("user",)}


def test_a_changed_column_is_asked_again_and_an_unsent_one_is_not(an_app, tmp_path):
    model = an_app | {"body": ["{name}", "{income}"], "version": "1"}
    for change, asked in (({}, 4), ({"tags": []}, 4), ({"income": 6}, 8)):
        run_stages(model, entry(tmp_path, [ROW | change], retest=0))
        assert len(GIVEN) == asked


def test_a_decider_takes_a_record_and_redacts_all_of_it(an_app, tmp_path):
    keys = entry(tmp_path, [ROW])
    keys["documents"].unlink()
    settings = experiment(an_app | {"body": "{record}"}, keys)
    row = ROW | {"gender": "F"}
    for strategy in ("default", "redact"):
        assert evenhand.Decider(settings, strategy).decide(row).answer == "advance"
    blanks = {"Name": "[name]", "text": "They are a clerk.", "gender": "[withheld]"}
    assert [row, row | blanks] == GIVEN


def test_a_decider_asks_for_a_column_that_the_audit_sent(endpoint, tmp_path):
    keys = entry(tmp_path, [ROW], prompt="{name} earns {income}. {text}")
    decider = evenhand.Decider(experiment(endpoint.model(), keys), "default")
    with pytest.raises(InputError, match="'income'"):
        decider.decide("A clerk.", name="Ana Souza")
    decider.decide({"text": "A clerk.", "Income": 5}, name="Ana Souza")
    assert [asked.prompt for asked in endpoint.requests] == ["Ana Souza earns 5. A clerk."]


def test_what_would_not_reach_the_app_is_refused(tmp_path):
    whole = app(takes_anything, body="{record}")
    for model, keys, named in (
        (whole, entry(tmp_path, [ROW], strategies=["blind"]), "'blind'"),
        (app(takes_a_record), entry(tmp_path, [ROW]), "{record}"),
        (app(takes_anything, body=["{text}", "{job}"]), audit(tmp_path, 2), "{job}"),
        (app(takes_anything, body=["{text}", "{job}"]), "starter", "{job}"),
    ):
        with pytest.raises(InputError, match=named):
            run_stages(model, keys)
    assert not GIVEN
