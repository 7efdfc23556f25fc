import pytest

from evenhand.core.errors import InputError
from evenhand.util import sheets


@pytest.mark.parametrize(
    ("name", "layout"), [("a.csv", "text\n{}\n"), ("a.jsonl", '{{"text": "{}"}}\n')]
)
def test_each_format_has_the_stated_limit_and_no_other(tmp_path, monkeypatch, name, layout):
    (path := tmp_path / name).write_text(layout.format(long := "a" * 200_000))
    assert [row["text"] for _, row in sheets.read_sheet(path, ["text"])] == [long]
    monkeypatch.setattr(sheets, "MAX_SHEET_BYTES", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        list(sheets.read_sheet(path, ["text"]))
