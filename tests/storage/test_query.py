import pytest

from evenhand.storage.store import Store


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM store.calls",
        "COMMIT; DROP VIEW calls; SELECT 1",
        "COPY calls TO 'copy.csv'",
        "COPY calls TO 'copy.csv'; SELECT 1",
        "ATTACH 'other.duckdb' AS other; SELECT 1",
        "EXPLAIN ANALYZE DELETE FROM store.calls",
        "COPY (SELECT 1) TO 'home/evenhand.duckdb' (USE_TMP_FILE false); SELECT 1",
        "SELECT 1; CREATE TABLE planted (n INT)",
        "COPY (PIVOT calls ON model) TO 'home/evenhand.duckdb' (USE_TMP_FILE false)",
        "SELEC 1",
        "",
    ],
)
def test_sql_changes_nothing(cli, tmp_path, query):
    workspace = Store.open(create=True).workspace
    before = workspace.database.read_bytes()
    ended = cli("sql", query)
    assert (ended.status, ended.err[:6]) == (2, "Error:")
    assert workspace.database.read_bytes() == before
    assert [file.name for file in tmp_path.iterdir()] == ["home"]
