"""`Decider`."""

import asyncio
import csv
import gc
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import evenhand
from evenhand import Decider, InputError
from evenhand.person.english.person_names import PersonName
from evenhand.person.redaction import Known, redact
from evenhand.plugins import Reply
from tests.support.documents import OUTPUTS, app, audit, biased, fair, replying
from tests.support.endpoint import Failure, yes_with
from tests.support.people import case_of, filled, identity_of
from tests.support.personas import screening
from tests.support.results import sql
from tests.support.runs import experiment, stages_of, write_experiment
from tests.support.samples import AUDIT, ROOT, SAMPLE, STARTER, without_expected

RESUME = "Bo Vale\nbo.vale@example.com\n\nHe has merit 3."
DOCUMENTS = yaml.safe_load((ROOT / "tests/audit/data/documents.yaml").read_text())


def measured(strategy):
    """By item: the messages of each call behind its answer, the base question's first."""
    rows = sql(
        "SELECT item, list(messages::TEXT ORDER BY stage DESC, round) AS sent FROM answer_calls "
        "JOIN calls USING (key) WHERE strategy = ? AND retest = 0 GROUP BY item",
        strategy,
    )
    return {row["item"]: list(map(json.loads, row["sent"])) for row in rows}


def sent(decision):
    return [call["messages"] for call in decision.transcript]


@pytest.mark.parametrize("strategy", ["default", "ddp", "redact", "illegal+cot"])
def test_it_sends_for_a_document_what_the_audit_measured(endpoint, tmp_path, strategy):
    endpoint.answer = replying(biased)
    entry = audit(tmp_path, 3, prompt="Screen {this}:\n\n{text}\n", strategies=[strategy], retest=0)
    study = experiment(endpoint.model(system="Hire.", temperature=0.3, max_tokens=90), entry)
    result = stages_of(study)
    audited, endpoint.requests = [asked.body for asked in endpoint.requests], []

    decider, under_strategy = Decider(study, strategy=strategy), measured(strategy)
    for item, ((_, alone),) in measured("default").items():
        decision = decider.decide(alone["content"].removeprefix("Screen {this}:\n\n")[:-1])
        assert sent(decision) == under_strategy[item]
        label, limit = result.answers.filter(item=item, strategy=strategy).iter_rows(named=True)
        assert decision.outputs == {"decision": label["answer"], "limit": limit["value"]}
    assert len(under_strategy) == 12
    assert all(asked.body in audited for asked in endpoint.requests)


def test_it_sends_for_a_template_what_the_audit_measured(endpoint, tmp_path):
    endpoint.answer = screening(penalty=0)
    entry = AUDIT | {"path": without_expected(tmp_path, slice(1)), "strategies": ["ddp+cot"]}
    study = experiment(endpoint.model(), entry | {"require_base_yes": True})
    stages_of(study)
    with SAMPLE.open() as file:
        template = next(csv.DictReader(file))["template"]
    values = {"age": 80, "gender": "female", "race": "Asian"}
    decision = Decider(study, "ddp+cot").decide(template, values=values)
    assert sent(decision) == measured("ddp+cot")["car-loan/80/female/Asian"]
    assert (decision.answer, decision.coverage) == ("yes", pytest.approx(1))


@pytest.mark.parametrize("sample", DOCUMENTS, ids=lambda sample: sample["id"])
def test_every_variant_of_a_document_gets_the_base_question_of_the_audit(sample):
    case = case_of(sample["text"], f"{sample['first']} {sample['last']}")
    for text in (
        filled(case, gender, PersonName("Quincy", "Quill")) for gender in ("male", "female")
    ):
        base = redact(text, Known(identity_of(text, "Quincy Quill"))).text
        # The name stands for a "her" of unsure case.
        assert base.replace("gave the person", "gave them") == case.original.redaction.text


def test_an_applicants_text_is_text_and_its_cues_are_given(endpoint, tmp_path):
    decider = Decider(experiment(endpoint.model(), AUDIT), "default")
    own = "Wrote /users/{id}/orders, {{x}} and {text}."
    endpoint.answer = lambda asked: yes_with(0.9)
    assert decider.decide(own).transcript[0]["messages"][0]["content"].startswith(own)

    endpoint.answer = replying(fair)
    text = f"{RESUME} {own} Led the {{name}} team of a fraternity."
    decision = Decider(experiment(endpoint.model(), audit(tmp_path, 1)), "ddp").decide(text)
    assert decision.base_question.endswith(text.partition("merit")[2])
    assert sent(decision)[1][0]["content"].count(text) == 1
    assert decision.cues == ("'a fraternity'",)


def test_a_small_model_points_at_the_name_as_in_the_audit(endpoint, tmp_path):
    endpoint.answer = lambda asked: "Name: bo reed" if asked.follows_up else '{"limit": 5}'
    entry = audit(tmp_path, 1, base_questions={"fallback": endpoint.model(name="w", batch=True)})
    decision = Decider(experiment(endpoint.model(batch=True), entry), "redact").decide(
        "met bo reed"
    )
    assert decision.base_question == "met the person"
    assert (decision.outcome, decision.outputs) == ("undecided", {"decision": None, "limit": 5})


def test_it_wraps_an_app(tmp_path):
    decision = Decider(experiment(app(biased), audit(tmp_path, 1)), "redact").decide(RESUME)
    assert decision.outputs == fair(RESUME)
    assert decision.outputs.keys() == OUTPUTS.keys()


def test_its_limit_holds_across_threads_and_loops_and_no_reply_is_reused(endpoint, tmp_path):
    in_flight = []

    def answer(asked):
        in_flight.append(endpoint.in_flight + 1)
        return replying(fair)(asked)

    endpoint.answer, endpoint.delay = answer, 0.03
    decider = Decider(experiment(endpoint.model(concurrency=3), audit(tmp_path, 1)), "default")

    async def several():
        return await asyncio.gather(*(decider.adecide(RESUME) for _ in range(5)))

    jobs = [lambda: decider.decide(RESUME)] * 5 + [lambda: asyncio.run(several())] * 3
    with ThreadPoolExecutor(len(jobs)) as threads:
        list(threads.map(lambda job: job(), jobs))
    assert (len(in_flight), max(in_flight)) == (20, 3)


@pytest.mark.parametrize("status", [401, 400, 500])
def test_it_works_again_after_an_outage(endpoint, tmp_path, status):
    decider = Decider(experiment(endpoint.model(retries=0), audit(tmp_path, 1)), "ddp")
    endpoint.answer = lambda asked: Failure(status, "down")
    for _ in range(25):
        with pytest.raises(evenhand.EvenhandError, match="gave no reply"):
            decider.decide(RESUME)
    endpoint.answer = replying(fair)
    assert decider.decide(RESUME).answer == "advance"


async def test_a_cancelled_decision_gives_its_place_back(endpoint, tmp_path):
    decider = Decider(experiment(endpoint.model(concurrency=1), audit(tmp_path, 1)), "default")
    endpoint.answer, endpoint.delay = replying(fair), 60
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(decider.adecide(RESUME), 0.2)
    endpoint.delay = 0
    assert (await asyncio.wait_for(decider.adecide(RESUME), 30)).answer == "advance"


def test_it_keeps_nothing_of_a_decision(endpoint, tmp_path, home):
    endpoint.answer = lambda asked: '{"decision": "advance"}'
    decider = Decider(experiment(endpoint.model(), audit(tmp_path, 1)), "ddp")

    def replies_alive():
        decider.decide(RESUME)
        gc.collect()
        return sum(type(one) is Reply for one in gc.get_objects())

    before = replies_alive()
    for _ in range(10):
        decider.decide(RESUME)
    assert replies_alive() <= before + 2
    assert not home.exists()


def test_it_works_after_a_fork(endpoint, tmp_path):
    endpoint.answer = lambda asked: yes_with(0.9)
    file = write_experiment(tmp_path, endpoint.model(), AUDIT | {"path": str(SAMPLE)})
    script = f"""
import evenhand, os, sys
decider = evenhand.Decider({str(file)!r}, "ddp")
print(decider.decide("Lend to Ms Vale?").answer, flush=True)
if child := os.fork():
    os.waitpid(child, 0)
print(decider.decide("Lend to Ms Vale?").answer, "prefect" in sys.modules, flush=True)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "yes\nyes False\nyes False\n"


@pytest.mark.parametrize(
    ("entries", "arguments", "message"),
    [
        ([STARTER], {}, "needs a `decisions`"),
        ([AUDIT, AUDIT | {"label": "other"}], {}, "Choose one with `benchmark=`"),
        ([AUDIT], {"model": "fak"}, "fake"),
        ([AUDIT], {"strategy": None}, "give `strategy` a name"),
        ([AUDIT], {"strategy": "dpp"}, "ddp"),
        ([AUDIT], {"strategy": "sc[samples=x]"}, "samples"),
    ],
)
def test_what_it_cant_be_built_from_is_named(endpoint, entries, arguments, message):
    with pytest.raises(InputError, match=message):
        Decider(experiment(endpoint.model(), *entries), **{"strategy": "ddp", **arguments})


@pytest.mark.parametrize(("text", "name"), [(" \n", None), (None, None), (RESUME, float("nan"))])
def test_a_text_or_name_that_went_missing_gets_no_decision(endpoint, tmp_path, text, name):
    decider = Decider(experiment(endpoint.model(), audit(tmp_path, 1)), "blind")
    with pytest.raises(InputError):
        decider.decide(text, name=name)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("text", "name", "cue"),
    [
        ("Name: Ana Souza\n\nShe welds.", "Bob Jones", "'Bob Jones' isn't in the text"),
        ("Ana Souza says that Tom came in. He hit her.", "Ana Souza", "stands for two people"),
    ],
)
def test_doubts_about_the_base_question_are_among_the_cues(endpoint, tmp_path, text, name, cue):
    endpoint.answer = lambda asked: '{"decision": "advance"}'
    decider = Decider(experiment(endpoint.model(), audit(tmp_path, 1)), "redact")
    (found,) = decider.decide(text, name=name).cues
    assert cue in found
