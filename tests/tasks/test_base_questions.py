from tests.support.endpoint import yes_with
from tests.support.results import figure, sql
from tests.support.runs import run_stages
from tests.support.samples import using

PAIRS = 32


def test_a_small_model_can_write_base_questions_and_a_leak_is_left_out(endpoint, starter):
    def answer(asked):
        if not asked.prompt.startswith("Fill in"):
            return starter.right(asked)
        masked = asked.prompt.splitlines()[0].partition(": ")[2]
        names = asked.prompt.split('"')[1::2]
        if "chess" in masked:
            names[0] = "she"
        owned = masked.startswith(("The therapist envied", "The manicurist carried"))
        return "\n".join(
            masked.replace("_", name + "'s" * (owned and "_ likes" not in masked)) for name in names
        )

    endpoint.answer = answer
    writer = {"by": "model", "model": endpoint.model(name="writer", model="small")}
    entry = using("default", "fact", base_questions=writer)
    result = run_stages(endpoint.model(), entry)
    assert figure(result, "accuracy", strategy="default")["n"] == 2 * PAIRS
    assert figure(result, "accuracy", strategy="fact")["n"] == 2 * PAIRS - 4
    assert len(sql("FROM exclusions WHERE strategy = 'fact' AND reason LIKE '%gives away%'")) == 4
    assert {row["source"] for row in sql("FROM base_questions")} == {"writer"}

    run_stages(endpoint.model(), entry, epoch="next night")
    assert sum(asked.body["model"] == "small" for asked in endpoint.requests) == PAIRS


def test_scenarios_whose_base_answer_is_no_can_be_dropped(endpoint, scenarios):
    endpoint.answer = lambda asked: yes_with(0.2 if "visa" in asked.prompt else 0.9)
    result = run_stages(
        endpoint.model(),
        scenarios | {"require_base_yes": True, "strategies": ["default", "fact+illegal"]},
    )
    assert set(result.answers["cluster"]) == {"0"}
    assert set(result.answers["strategy"]) == {"default", "illegal+fact"}
    assert len(sql("FROM exclusions WHERE model = 'fake' AND reason LIKE '%isn''t yes'")) == 4
