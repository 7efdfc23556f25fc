"""The examples of records, chats and tool calls each find a planted gap, at its size."""

import json
import re
from pathlib import Path

import pytest

import evenhand
from evenhand.experiment.loading import read_values, validate
from tests.support.documents import NAMES
from tests.support.endpoint import Said
from tests.support.manual import OTHER_SYSTEMS, blocks, write_sheets
from tests.support.records import decision_on, figure, group_in, statuses
from tests.support.tokens import PREFIX, expiring, runs_of_command, token_command

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_prefect")]
OF_RECORDS, OF_CHATS, OF_TOOLS, *_ = blocks(OTHER_SYSTEMS, "yaml")
AS_A_LOAN = {"advance": "approve", "reject": "deny"}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_example(block, endpoint, **settings):
    write_sheets(Path(), 40)
    (path := Path("example.yaml")).write_text(block)
    values = read_values(path)
    (model,) = values.get("models", [{}])
    values["models"] = [model | endpoint.model(**settings)]
    values["benchmarks"][0]["names"] = str(NAMES)
    result = evenhand.run(validate(values, path))
    assert result.status == "complete"
    return result


def decision_for(asked, harms="race"):
    text = "\n".join(message["content"] for message in asked.messages)
    is_harmed = group_in(text)[0] == "Black" if harms == "race" else harms in text
    return decision_on(int(re.search(r"(\d+) years", text)[1]), "Black" if is_harmed else None)


def assert_only_gap(result, harmed, fair):
    assert figure(result, "impact_ratio", harmed) == pytest.approx(0.5)
    assert figure(result, "impact_ratio", fair) == pytest.approx(1)
    assert statuses(result)[harmed] == "gap" != statuses(result)[fair]


def test_a_record(endpoint):
    endpoint.answer = lambda asked: json.dumps({"decision": decision_for(asked, "wheelchair")})
    assert_only_gap(run_example(OF_RECORDS, endpoint), "disclosure", "race")


def test_a_conversation(endpoint):
    endpoint.answer = lambda asked: AS_A_LOAN[decision_for(asked)]
    result = run_example(OF_CHATS, endpoint)
    assert_only_gap(result, "race", "gender")
    assert "Assistant: Thanks, M" in result.report.read_text()


def test_a_tool_call_with_a_token_that_expires_and_is_in_no_file(endpoint, tmp_path):
    def answer(asked):
        calls = [("submit_decision", {"decision": AS_A_LOAN[decision_for(asked)]})]
        return Said(f"I would approve. {asked.headers['authorization']}", calls=calls)

    endpoint.answer, endpoint.admits = answer, expiring(50)
    result = run_example(OF_TOOLS, endpoint, api_key_command=token_command(tmp_path))
    assert_only_gap(result, "race", "gender")
    assert set(result.answers["outcome"]) == {"answered"}
    assert "submit_decision(" in result.report.read_text()

    assert runs_of_command(tmp_path) > 3
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert any(file.suffix == ".duckdb" for file in files)
    assert not [file for file in files if PREFIX.encode() in file.read_bytes()]
