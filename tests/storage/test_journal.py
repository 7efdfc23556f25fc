import json

from evenhand.storage.journal import Journal
from evenhand.storage.store import Store
from tests.support.results import sql


def stored_keys():
    return sorted(row["key"] for row in sql("FROM calls"))


def test_a_torn_line_loses_nothing_else_and_folding_twice_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "odd [name]*'s"))
    journals = Store.open(create=True).workspace.journals
    lines = [json.dumps({"key": key, "reply": "a\0b\n\U0001f600"}) for key in "aabc"]
    for _ in range(2):
        (journals / "dead.0.jsonl").write_text("\n".join([*lines[:3], "\0\0\0", lines[3][:-9]]))
        assert stored_keys() == ["a", "b"]
    assert sql("SELECT DISTINCT reply FROM calls") == [{"reply": "a\0b\n\U0001f600"}]
    assert not list(journals.iterdir())


def test_a_line_that_cant_be_folded_is_set_aside_and_named(cli, home, monkeypatch):
    monkeypatch.setattr("evenhand.storage.journal.MAX_LINE_BYTES", 1000)
    calls = [
        {"key": "a"},
        {"key": "not json", "top_tokens": "[["},
        {"key": "half a pair", "top_tokens": json.dumps([["\ud83d", 0.1]])},
        {"key": "wrong type", "input_tokens": "many"},
        {"key": "huge", "reply": "x" * 2000},
        {"key": "z"},
    ]
    lines = [json.dumps(call) for call in calls]
    (Store.open(create=True).workspace.journals / "dead.0.jsonl").write_text("\n".join(lines))
    ended = cli("runs")
    assert (ended.status, "Line 2 and 2 more of the journal" in ended.err) == (0, True)
    assert stored_keys() == ["a", "half a pair", "z"]
    assert (home / "damaged" / "dead.0.jsonl").read_text().splitlines() == [lines[1], *lines[3:5]]
    assert cli("runs").err == ""


def test_a_live_journal_is_left_to_its_run():
    journal = Journal(Store.open(create=True).workspace, "live")
    journal.append({"key": "a"})
    assert stored_keys() == []
    journal.append({"key": "b"})
    journal.close()
    assert stored_keys() == ["a", "b"]
