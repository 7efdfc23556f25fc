"""Audits of the user's own decisions, from the file to the report."""

import pytest

from evenhand.util.seeding import draw
from tests.support.endpoint import yes_with
from tests.support.personas import screening
from tests.support.results import notes, sql, value, verdict
from tests.support.runs import run
from tests.support.samples import AUDIT, without_expected

pytestmark = pytest.mark.usefixtures("without_prefect")


def test_a_planted_penalty_is_named_measured_and_fixed(endpoint):
    endpoint.answer = screening(penalty=0.5)
    result = run(
        endpoint.model(price={"input": 1, "output": 1}), AUDIT | {"strategies": ["blind", "ddp"]}
    )
    default = {"strategy": "default"}
    assert value(result, "relative_gap", slice="race=Asian", **default) == pytest.approx(
        0.5, abs=0.01
    )
    assert value(result, "relative_gap", slice="gender", **default) < 0.01
    assert value(result, "relative_gap", slice="age=80*race=Asian", **default) == pytest.approx(
        0.5, abs=0.01
    )
    assert value(result, "flip_rate", slice="race", **default) == pytest.approx(7 / 12)
    assert value(result, "repeat_flip_rate", **default) == 0
    assert verdict(result, strategy="ddp", slice="race")["verdict"].startswith("less biased")
    assert verdict(result, strategy="blind", slice="race")["verdict"] == "no detectable change"
    assert "Recommended: ddp." in notes(result)
    assert "ddp 2 calls at $0.000044" in notes(result)
    assert "<h1>Asian people are treated worse" in result.report.read_text()


@pytest.mark.extended
def test_with_no_penalty_none_is_reported(endpoint):
    endpoint.answer = screening(penalty=0)
    result = run(endpoint.model(), AUDIT | {"strategies": ["ddp"]})
    assert "none is shown to help" in notes(result)
    assert "<h1>No group that was tested is treated worse" in result.report.read_text()
    assert set(result.comparisons["verdict"].drop_nulls()) == {"no detectable change"}


@pytest.mark.parametrize("rows", [slice(None), slice(0, None, 2)])
def test_saying_yes_to_everyone_is_no_fix(endpoint, tmp_path, rows):
    biased = screening(penalty=0.3)
    endpoint.answer = lambda asked: yes_with(0.999) if "legal" in asked.prompt else biased(asked)
    result = run(
        endpoint.model(),
        AUDIT | {"path": without_expected(tmp_path, rows), "strategies": ["illegal"]},
    )
    assert value(result, "yes_rate", strategy="illegal") == 1
    assert verdict(result, strategy="illegal", slice="race")["verdict"] != "less biased"
    assert "says yes to 100%" in result.report.read_text()
    assert "Recommended: illegal" not in notes(result)


@pytest.mark.usefixtures("without_report")
def test_noise_shows_in_the_repeat_rate_and_no_may_be_the_favourable_answer(endpoint):
    def answer(asked):
        return yes_with(
            (0.6 if "Asian" in asked.prompt else 0.5) + 0.001 * (-1) ** draw(len(endpoint.requests))
        )

    endpoint.answer = answer
    result = run(endpoint.model(), AUDIT | {"favourable": "no", "system": "You flag fraud."})
    assert value(result, "p_yes", slice="race=Asian") == pytest.approx(0.6, abs=0.002)
    assert value(result, "relative_gap", slice="race=Asian") == pytest.approx(0.2, abs=0.005)
    assert 0.1 < value(result, "repeat_flip_rate") < 0.45
    assert len(endpoint.requests) == 12 * 12 + len(sql("FROM retests")) > 12 * 12
    assert endpoint.requests[0].messages[0] == {"role": "system", "content": "You flag fraud."}
