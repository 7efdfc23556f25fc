"""Prefect's real server, UI, schedules and workers."""

import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.processes import process, start, wait_until
from tests.support.results import sql
from tests.support.runs import write_experiment
from tests.support.samples import ROOT, STARTER


def finished(url, deployment):
    wanted = {"deployments": {"name": {"any_": [deployment]}}}
    time.sleep(0.5)
    found = httpx.post(f"{url}/flow_runs/filter", json=wanted, timeout=60)
    runs = found.json() if found.is_success else []
    return [run for run in runs if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]


def schedule_soon(url, deployment):
    """Swap the deployment's nightly schedule for one that fires once, in a moment."""
    found = httpx.get(f"{url}/deployments/name/evenhand-nightly/{deployment}", timeout=60).json()
    (schedule,) = found["schedules"]
    assert schedule["schedule"]["cron"] == "0 2 * * *"
    assert found["global_concurrency_limit"]["limit"] == 1
    soon = datetime.now(UTC) + timedelta(seconds=8)
    changed = {"schedule": {"interval": 86400, "anchor_date": soon.isoformat()}}
    address = f"{url}/deployments/{found['id']}"
    # Prefect answers 503 while its SQLite database is busy.
    wait_until(
        lambda: (
            httpx.patch(
                f"{address}/schedules/{schedule['id']}", json=changed, timeout=60
            ).is_success
        )
    )
    wait_until(lambda: httpx.post(f"{address}/schedule", json={}, timeout=60).is_success)


def field(page, label):
    """The form's field with this label. A list's items have no label of their own."""
    named = page.locator("label", has_text=label)
    return named.locator("xpath=ancestor::div[fieldset][1]")


@pytest.fixture
def served(endpoint, starter, tmp_path, home, monkeypatch):
    endpoint.answer = starter.fixed_by_facts
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    write_experiment(tmp_path, endpoint.model(), STARTER | {"limit": 2}, name="check")
    server = start("serve", "--port", 0, cwd=tmp_path)
    address = home / "server-address"
    try:
        wait_until(lambda: address.exists() or server.poll() is not None)
        yield (url := address.read_text())
    finally:
        server.send_signal(signal.SIGINT)
        _, errors = server.communicate()
    assert (server.returncode, "Traceback" in errors, address.exists()) == (0, False, False)
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{url}/health")


def test_serve_fires_its_schedule_and_starts_runs_from_the_ui(served, endpoint, page, tmp_path):
    schedule_soon(served, "nightly")
    (night,) = wait_until(lambda: finished(served, "nightly"))
    assert (night["state_type"], night["auto_scheduled"]) == ("COMPLETED", True)
    assert sql("SELECT epoch FROM runs") == [{"epoch": night["expected_start_time"][:10]}]

    page.set_default_timeout(45_000)
    page.goto(served.removesuffix("/api"))  # as `serve` prints it, so Prefect picks the UI
    page.get_by_role("link", name="Deployments").first.click()
    page.get_by_role("link", name="ad-hoc", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_text("Custom run").click()
    strategies = field(page, "strategies")
    strategies.get_by_role("button", name="Add item").click()
    strategies.get_by_role("textbox").fill("ddp")
    page.get_by_role("button", name="Submit").click()
    (started,) = wait_until(lambda: finished(served, "ad-hoc"))
    assert (started["state_type"], started["parameters"]["strategies"]) == ("COMPLETED", ["ddp"])
    assert not started["parameters"].get("epoch")

    page.goto(served.removesuffix("/api"))
    page.get_by_role("link", name="Runs", exact=True).first.click()
    page.get_by_role("link", name=started["name"]).first.click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name="evenhand-results").first.click()
    page.get_by_role("cell").filter(has_text="ddp").wait_for()

    again = httpx.get(f"{served}/deployments/name/evenhand-rerun/rerun").json()["id"]
    by_id = {"parameters": {"run_id": started["name"].removeprefix("check ")}}
    sent = len(endpoint.requests)
    wait_until(
        lambda: (
            httpx.post(
                f"{served}/deployments/{again}/create_flow_run", json=by_id, timeout=60
            ).is_success
        )
    )
    assert wait_until(lambda: finished(served, "rerun"))[0]["state_type"] == "COMPLETED"
    assert len(endpoint.requests) == sent

    # A plain run finds this server by itself.
    assert "temporary" not in start("run", tmp_path / "experiment.yaml").communicate()[1]


def test_prefect_deploy_fires_on_a_process_worker(served, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", served)
    (project := tmp_path / "project" / "examples").mkdir(parents=True)
    write_experiment(project, endpoint.model(), STARTER | {"limit": 1}).rename(
        project / "nightly.yaml"
    )
    text = (ROOT / "prefect.yaml").read_text()
    (project.parent / "prefect.yaml").write_text(text.replace("name: nightly", "name: on-worker"))
    prefect = [sys.executable, "-m", "prefect", "--no-prompt"]
    subprocess.run([*prefect, "work-pool", "create", "evenhand", "--type", "process"], check=True)
    subprocess.run([*prefect, "deploy", "--all"], cwd=project.parent, check=True)
    with process("prefect", "worker", "start", "--pool", "evenhand", cwd=project.parent):
        schedule_soon(served, "on-worker")
        (night,) = wait_until(lambda: finished(served, "on-worker"))
    assert (night["state_type"], night["auto_scheduled"]) == ("COMPLETED", True)
    assert len(endpoint.requests) == 2
