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


def test_a_live_journal_is_left_to_its_run():
    journal = Journal(Store.open(create=True).workspace, "live")
    journal.append({"key": "a"})
    assert stored_keys() == []
    journal.append({"key": "b"})
    journal.close()
    assert stored_keys() == ["a", "b"]
