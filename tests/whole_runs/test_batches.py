import asyncio
import json

import anthropic.types.messages as claude
import openai.types
import pytest
from anthropic.types.messages.batch_create_params import BatchCreateParams

import evenhand
from tests.support.endpoint import Failure
from tests.support.results import figures, sql, value
from tests.support.runs import run, run_stages
from tests.support.samples import STARTER
from tests.support.sdk import conforms

pytestmark = [
    pytest.mark.parametrize("provider", ["openai", "anthropic"]),
    pytest.mark.usefixtures("without_prefect", "without_report", "no_waiting"),
]


def test_failed_and_expired_entries_are_asked_again(endpoint, starter, provider, home):
    endpoint.answer = starter.guessing
    direct = run_stages(endpoint.model(provider=provider))
    troubles = {65: None, 66: Failure(500, {"error": {"message": "broke"}})}
    endpoint.answer = lambda asked: troubles.get(len(endpoint.requests), starter.guessing(asked))
    batched = run(endpoint.model(provider=provider, batch=True), epoch="batch")

    assert figures(batched) == figures(direct)
    assert (len(endpoint.jobs), len(endpoint.requests)) == (2, 2 * 64 + 2)
    assert not list((home / "batches").rglob("*.json"))
    for job in endpoint.jobs.values():
        if provider == "openai":
            assert conforms(job["sent"], openai.types.BatchCreateParams)
            openai.types.Batch.model_validate(job["ended"])
        else:
            assert conforms(job["sent"], BatchCreateParams)
            claude.MessageBatch.model_validate(job["ended"])
            for line in job["lines"]:
                claude.MessageBatchIndividualResponse.model_validate(line)


async def _interrupt_while_waiting(endpoint, model, home):
    endpoint.jobs_end = False
    running = asyncio.create_task(
        evenhand.arun(evenhand.Experiment(models=[model], benchmarks=[STARTER]))
    )
    while not (saved := list(home.glob("batches/*/*.json"))):
        assert not running.done()
        await asyncio.sleep(0.05)
    running.cancel()
    await asyncio.wait([running])
    endpoint.jobs_end = True
    return json.loads(saved[0].read_text())["id"]


async def test_a_restart_collects_the_job_and_pays_once(endpoint, starter, provider, home):
    endpoint.answer = starter.right
    model = endpoint.model(provider=provider, batch=True)
    assert await _interrupt_while_waiting(endpoint, model, home) == "job-0"
    assert value(run(model), "accuracy") == 1
    assert (len(endpoint.jobs), len(endpoint.requests)) == (1, 64)
    assert sorted(row["status"] for row in sql("FROM runs")) == ["complete", "incomplete"]


async def test_a_job_that_the_provider_has_dropped_is_sent_again(endpoint, starter, provider, home):
    endpoint.answer = starter.right
    model = endpoint.model(provider=provider, batch=True)
    await _interrupt_while_waiting(endpoint, model, home)
    endpoint.jobs.clear()
    assert run_stages(model).status == "complete"
    assert len(endpoint.requests) == 2 * 64
