import httpx
import pytest

from evenhand.flows.server.main import with_reports
from evenhand.util.workspace import Workspace
from tests.support.documents import app, audit, fair
from tests.support.runs import run_stages

RUN = "20261227-020000-0a1b"


async def prefect(scope, receive, send):
    await send({"type": "http.response.start", "status": 418, "headers": []})
    await send({"type": "http.response.body"})


@pytest.mark.parametrize(
    ("address", "status"),
    [
        (f"127.0.0.1:1/reports/{RUN}.html", 200),
        (f"rebound.invalid/reports/{RUN}.html", 403),
        ("127.0.0.1/reports/", 404),
        ("127.0.0.1/reports/notes.html", 404),
        ("127.0.0.1/reports/..%2Fevenhand.duckdb", 404),
        ("127.0.0.1/evenhand.duckdb", 418),
    ],
)
async def test_reports_are_served_and_nothing_else(home, address, status):
    (home / "reports").mkdir(parents=True)
    for name in (f"reports/{RUN}.html", "reports/notes.html", "evenhand.duckdb"):
        (home / name).write_text("private")
    in_process = httpx.ASGITransport(with_reports(prefect, Workspace(home)))
    async with httpx.AsyncClient(transport=in_process) as client:
        response = await client.get(f"http://{address}")
    assert (response.status_code, response.text == "private") == (status, status == 200)


@pytest.mark.slow
@pytest.mark.shares_store
async def test_a_report_that_is_missing_is_written_when_it_is_asked_for(home, tmp_path):
    result = run_stages(app(fair), audit(tmp_path, 2))
    in_process = httpx.ASGITransport(with_reports(prefect, Workspace(home)))
    async with httpx.AsyncClient(transport=in_process, base_url="http://127.0.0.1") as client:
        assert result.run_id in (await client.get(f"/reports/{result.run_id}.html")).text
        assert (await client.get(f"/reports/{RUN}.html")).status_code == 404
