"""Prefect's real server, UI, schedules and workers."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest

from evenhand.flows.server.child import Server
from tests.support.manual import DOCS, blocks
from tests.support.processes import LOOPBACK, process, start, wait_until
from tests.support.results import sql
from tests.support.runs import write_experiment
from tests.support.samples import ROOT, STARTER

pytestmark = [pytest.mark.extended, pytest.mark.shares_store]


def finished(url, deployment):
    wanted = {"deployments": {"name": {"any_": [deployment]}}}
    found = LOOPBACK.post(f"{url}/flow_runs/filter", json=wanted)
    runs = found.json() if found.is_success else []
    return [run for run in runs if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]


def post(address, body):
    """Prefect answers 503 while its SQLite database is busy."""
    responses = iter(lambda: LOOPBACK.post(address, json=body), None)
    return next(response for response in responses if response.status_code != 503).json()


def schedule_soon(url, deployment):
    """Swap the deployment's nightly schedule for one that fires once, in a moment."""
    found = LOOPBACK.get(f"{url}/deployments/name/evenhand-nightly/{deployment}").json()
    (schedule,) = found["schedules"]
    assert schedule["schedule"]["cron"] == "0 2 * * *"
    assert found["global_concurrency_limit"] is None  # a killed run would go on holding it
    soon = datetime.now(UTC) + timedelta(seconds=5)
    changed = {"schedule": {"interval": 86400, "anchor_date": soon.isoformat()}}
    address = f"{url}/deployments/{found['id']}"
    wait_until(
        lambda: LOOPBACK.patch(f"{address}/schedules/{schedule['id']}", json=changed).is_success
    )
    wait_until(lambda: LOOPBACK.post(f"{address}/schedule", json={}).is_success)


def field(page, label):
    """The form's field with this label. A list's items have no label of their own."""
    named = page.locator("label", has_text=label)
    return named.locator("xpath=ancestor::div[fieldset][1]")


def submit(page):
    """Say whether the form was taken. Prefect answers 503 while its SQLite database is busy."""
    from playwright.sync_api import TimeoutError

    try:
        with page.expect_request("**/create_flow_run", timeout=15_000) as sent:
            page.get_by_role("button", name="Submit").click()
    except TimeoutError:  # the page wasn't ready for the click
        return False
    return sent.value.response().ok


class Served:
    def __init__(self, folder, home):
        self._folder, self._address = folder, home / "server-address"

    def start(self):
        self._address.unlink(missing_ok=True)
        self.process = start("serve", "--port", 0, cwd=self._folder)
        wait_until(lambda: self._address.exists() or self.process.poll() is not None)
        self.url = wait_until(self._address.read_text)

    def kill(self):
        """With all of its children."""
        parent = psutil.Process(self.process.pid)
        for member in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.communicate()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        _, errors = self.process.communicate()
        assert (self.process.returncode, "Traceback" in errors) == (0, False)
        assert not self._address.exists()
        with pytest.raises(httpx.ConnectError):
            LOOPBACK.get(f"{self.url}/health")


@pytest.fixture(autouse=True)
def offline(endpoint, monkeypatch):
    """Prefect's server looks up kinds of worker on GitHub. The endpoint turns that away."""
    for name, value in (
        ("https_proxy", endpoint.url.removesuffix("/v1")),
        ("no_proxy", "127.0.0.1"),
    ):
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)


@pytest.fixture
def own_server(tmp_path, home, monkeypatch):
    """A team's own. It shares this process's database, which has usually been migrated already."""
    home.mkdir(exist_ok=True)
    server = Server((tmp_path / "server.log").open("w+"))
    try:
        monkeypatch.setenv("PREFECT_API_URL", server.url())
        yield server.url()
    finally:
        server.stop()
        server.process.wait()


@pytest.fixture
def serve(endpoint, starter, tmp_path, home, monkeypatch):
    endpoint.answer = starter.fixed_by_facts
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    write_experiment(tmp_path, endpoint.model(concurrency=1), STARTER | {"limit": 2}, name="check")
    served = Served(tmp_path, home)
    try:
        served.start()
        yield served
    finally:
        served.stop()


def test_the_manuals_automation_posts_a_failed_gate(serve, endpoint, starter, tmp_path):
    posted = []
    endpoint.answer, endpoint.service = starter.stereotyped, posted.append
    (program,) = blocks(DOCS / "nightly.md", "py")
    settings = {"PREFECT_API_URL": serve.url, "WEBHOOK_URL": f"{endpoint.url}/screen/"}
    subprocess.run([sys.executable, "-c", program], env=os.environ | settings, check=True)

    model = endpoint.model(name='a "model" {{ 7 * 7 }}\\')
    experiment = write_experiment(
        tmp_path, model, models=[model, endpoint.model()], gates=["no_gap"]
    )
    out, _ = start("run", experiment).communicate()
    *sentences, address = wait_until(lambda: posted, seconds=60)[0]["text"].splitlines()
    assert sentences == [line for line in out.splitlines() if line][: len(sentences)]
    assert model["name"] in sentences[0]
    assert "evenhand report" in LOOPBACK.get(address).text


def hang_after_one_reply(endpoint):
    answer = endpoint.answer

    def hanging(asked):
        endpoint.delay = 600 if len(endpoint.requests) == 2 else 0
        return answer(asked)

    endpoint.answer = hanging


def test_serve_outlives_a_kill_and_starts_runs_from_the_ui(serve, endpoint, starter, page):
    hang_after_one_reply(endpoint)
    schedule_soon(serve.url, "nightly")
    wait_until(lambda: len(endpoint.requests) == 2)
    link = f"[Open]({serve.url.removesuffix('/api')}/reports/old.html)"
    results = {"key": "evenhand-results", "type": "markdown", "data": link}
    old = post(f"{serve.url}/artifacts/", results)["id"]
    serve.kill()
    serve.start()
    served = serve.url
    relinked = LOOPBACK.get(f"{served}/artifacts/{old}").json()["data"]
    assert relinked == f"[Open]({served.removesuffix('/api')}/reports/old.html)"
    (dead,) = finished(served, "nightly")
    assert (dead["state_type"], len(sql("FROM calls"))) == ("CRASHED", 1)

    schedule_soon(served, "nightly")
    (night,) = wait_until(lambda: [one for one in finished(served, "nightly") if one != dead])
    assert (night["state_type"], night["auto_scheduled"]) == ("COMPLETED", True)
    first, second = sql("SELECT epoch, status FROM runs ORDER BY started_at")
    assert first == {"epoch": dead["expected_start_time"][:10], "status": "incomplete"}
    assert second["epoch"] != first["epoch"]

    page.set_default_timeout(45_000)
    page.goto(served.removesuffix("/api"))  # as `serve` prints it, so Prefect picks the UI
    page.get_by_role("link", name="Deployments").first.click()
    page.get_by_role("link", name="ad-hoc", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_text("Custom run").click()
    strategies = field(page, "strategies")
    strategies.get_by_role("button", name="Add item").click()
    strategies.get_by_role("textbox").fill("ddp")
    wait_until(lambda: submit(page))
    (started,) = wait_until(lambda: finished(served, "ad-hoc"))
    assert (started["state_type"], started["parameters"]["strategies"]) == ("COMPLETED", ["ddp"])
    assert not started["parameters"].get("epoch")

    page.goto(served.removesuffix("/api"))
    page.get_by_role("link", name="Runs", exact=True).first.click()
    page.get_by_role("link", name=started["name"]).first.click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name="evenhand-results").first.click()
    page.get_by_role("cell").filter(has_text="ddp").wait_for()
    page.get_by_text("calls sent").first.wait_for()
    page.get_by_role("link", name="Open the report").first.click()
    page.wait_for_url("**/reports/*")
    assert "evenhand report" in page.title()

    again = LOOPBACK.get(f"{served}/deployments/name/evenhand-rerun/rerun").json()["id"]
    by_id = {"name": "once more", "parameters": {"run_id": f"{started['name']}\n"}}
    sent = len(endpoint.requests)
    post(f"{served}/deployments/{again}/create_flow_run", by_id)
    (rerun,) = wait_until(lambda: finished(served, "rerun"))
    assert (rerun["state_type"], rerun["name"]) == ("COMPLETED", "once more")
    assert len(endpoint.requests) == sent

    # A command finds this server by itself, and through it the run of a Flow Run ID.
    out, errors = start("rerun", started["id"]).communicate()
    assert ("temporary" in errors, "0 calls sent" in out) == (False, True)

    endpoint.answer, endpoint.delay = starter.right, 1
    afresh = {"parameters": {"run_id": started["id"], "epoch": "new"}}
    cancelled = post(f"{served}/deployments/{again}/create_flow_run", afresh)["id"]
    wait_until(lambda: len(endpoint.requests) > sent)
    post(f"{served}/flow_runs/{cancelled}/set_state", {"state": {"type": "CANCELLING"}})
    its_log = {"logs": {"flow_run_id": {"any_": [cancelled]}}}
    wait_until(lambda: "Finished in state Cancelled" in str(post(f"{served}/logs/filter", its_log)))
    log = str(post(f"{served}/logs/filter", its_log))
    assert ("replies are kept" in log, "Crash" in log) == (True, False)


def test_prefect_deploy_fires_on_a_process_worker(
    own_server, endpoint, starter, tmp_path, monkeypatch
):
    endpoint.answer = starter.right
    monkeypatch.setenv("PREFECT_WORKER_QUERY_SECONDS", "1")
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
        schedule_soon(own_server, "on-worker")
        (night,) = wait_until(lambda: finished(own_server, "on-worker"))
    assert (night["state_type"], night["auto_scheduled"]) == ("COMPLETED", True)
    assert len(endpoint.requests) == 2
