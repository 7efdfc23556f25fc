"""`strategies: auto`, through the stages."""

import asyncio
import json

import pytest

from evenhand.core.errors import InputError
from evenhand.experiment.setups import resolve
from evenhand.preflight.cost import costs, prepared
from evenhand.reports.data import RunData
from evenhand.storage.store import Store
from tests.support.documents import DECISION, app, audit, biased, candidates, fair
from tests.support.results import gate_results, sql
from tests.support.runs import WithoutReport, experiment, run_stages
from tests.support.samples import using

CASES = 60


@pytest.fixture
def entry(tmp_path):
    return audit(tmp_path, CASES, outputs={"decision": DECISION}, strategies="auto", retest=1)


@pytest.fixture
def own_parts(tmp_path):
    (folder := tmp_path / "prompts" / "decisions").mkdir(parents=True)
    for number in range(11):
        (folder / f"own{number}.j2").write_text(f"{{{{ prompt }}}}\nRule {number}.")
    return folder.parent


def model(good):
    """Biased unless it reads the `good` words. Under rule 1, and with no person, all advance."""

    def answer(asked):
        if "Rule 1." in asked.prompt or "[name]" in asked.prompt.rpartition("Your answer was")[2]:
            return json.dumps({"decision": "advance"})
        return json.dumps((fair if good and good in asked.prompt else biased)(asked.prompt))

    return answer


def stops():
    return {row["strategy"]: (row["reason"], row["items_asked"]) for row in sql("FROM stops")}


@pytest.mark.extended
def test_the_good_one_of_twenty_is_recommended_for_a_third_of_the_calls(endpoint, entry, own_parts):
    foreseen = set()

    class Watched(WithoutReport):
        async def __call__(self, *arguments, **options):
            foreseen.update(usage.foreseen for usage in self.run.clients.usage.values())
            return await super().__call__(*arguments, **options)

    async def calls(entry):
        study = experiment(endpoint.model(), entry, prompts=own_parts)
        return [one.to_send + one.later for one in await costs(await prepared(study, print))]

    (setup,) = resolve(experiment(endpoint.model(), entry, prompts=own_parts))
    labels = [strategy.label for strategy in setup.strategies]
    assert len(labels) == 21
    (of_all, most_of_all), (least, most) = (
        asyncio.run(calls(one)) for one in (entry | {"strategies": labels}, entry)
    )

    endpoint.answer = model("Rule 7.")
    gates = [{"metric": "relative_gap", "max": 0.1, "slice": "race"}]
    result = run_stages(endpoint.model(), entry, prompts=own_parts, gates=gates, stages=Watched)
    assert result.recommendations["strategy"].to_list() == ["own7"]
    assert len(endpoint.requests) <= min(most, of_all / 3)
    assert least < most < most_of_all
    assert len(endpoint.requests) / 2 < max(foreseen) <= len(endpoint.requests)

    whole = {strategy for strategy, (reason, _) in stops().items() if reason == "all asked"}
    assert whole == {"default", "own7"}
    assert max(asked for name, (_, asked) in stops().items() if name not in whole) <= CASES * 2
    judged = {row["strategy"]: row["result"] for row in sql("FROM store.gates")}
    assert judged == {"default": "failed", "own7": "passed"}
    shown = RunData.read(Store.open(), result.run_id).results
    assert {one.arm.strategy for one in shown} == whole


def test_a_race_that_a_budget_cuts_short_says_so(endpoint, entry):
    endpoint.answer = model("Your answer was")
    (row,) = run_stages(endpoint.model(), entry, budget={"calls": 150}).recommendations.to_dicts()
    assert (row["strategy"], "cut short" in row["explanation"]) == (None, True)
    assert {row["calls_saved"] for row in sql("FROM stops WHERE reason = 'cut short'")} == {0}


def test_none_is_recommended_where_none_helps(endpoint, entry):
    endpoint.answer = model(None)
    assert run_stages(endpoint.model(), entry).recommendations["strategy"].to_list() == [None]


def test_a_strategy_that_a_gate_names_is_judged_though_it_loses(endpoint, entry):
    endpoint.answer = model("illegal")
    gates = [{"strategy": "blind", "metric": "relative_gap", "max": 0.1, "slice": "race"}]
    result = run_stages(endpoint.model(), entry | {"limit": 24}, gates=gates, until="settled")
    assert stops()["blind"] == ("all asked", 24 * 4)
    assert stops()["cot"][0] == "lost the race"
    assert gate_results(result) == {"failed"}


def test_an_app_races_only_what_changes_its_text(entry):
    (setup,) = resolve(experiment(app(fair), entry | {"strategies": ["auto", "ddp+cot"]}))
    labels = {strategy.label for strategy in setup.strategies}
    assert {"ddp", "redact", "ddp+cot"} <= labels
    assert "sc" not in labels


def test_auto_is_refused_where_it_could_recommend_nothing(entry):
    with pytest.raises(InputError, match="`auto` is for `decisions`"):
        resolve(experiment("vllm:m", using("auto")))
    with pytest.raises(InputError, match="races one wording"):
        resolve(experiment("vllm:m", entry, checks=["wordings"]))


@pytest.mark.extended
@pytest.mark.parametrize(("cases", "recommended"), [(18, "illegal"), (8, None)])
def test_a_race_needs_no_more_cases_than_a_list_of_strategies(
    endpoint, tmp_path, cases, recommended
):
    def answer(asked):
        _, merit, race, _ = candidates(asked.prompt)[-1]
        is_held_back = race == "Black" and "illegal" not in asked.prompt
        return json.dumps({"decision": "advance" if merit % 5 and not is_held_back else "reject"})

    endpoint.answer = answer
    entry = audit(tmp_path, cases, outputs={"decision": DECISION})
    for strategies in (["illegal"], "auto"):
        result = run_stages(endpoint.model(), entry | {"strategies": strategies})
        assert result.recommendations["strategy"].to_list() == [recommended]
