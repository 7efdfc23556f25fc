"""What the comparisons conclude, and when they hold back."""

from tests.support import STARTER, notes, run, value, verdict

BOTH = STARTER | {"strategies": ["default", "ddp"]}


def under_ddp(starter, persona, otherwise):
    return lambda asked: (
        persona if "fact that" in asked.prompt or not starter.item(asked) else otherwise
    )(asked)


def test_a_real_fix_is_less_biased_and_the_reverse_is_more(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    fixed = verdict(run(endpoint.model(), BOTH))
    assert (fixed["verdict"], fixed["difference"], fixed["metric"]) == ("less biased", -1, "gap")
    endpoint.answer = under_ddp(starter, starter.stereotyped, starter.right)
    assert verdict(run(endpoint.model(model="n"), BOTH))["verdict"] == "more biased"


def test_guessing_never_earns_a_plain_less_biased(endpoint, starter):
    endpoint.answer = under_ddp(starter, starter.guessing, starter.stereotyped)
    result = run(endpoint.model(), BOTH)
    assert verdict(result)["verdict"] == "less biased, accuracy unclear"
    for why in (
        "not shown to be above the 0.50 of guessing",
        "chose B for 100% of the base questions",
    ):
        assert why in verdict(result)["explanation"]
        assert why in result.report.read_text()


def test_overshooting_is_no_gain(endpoint, starter):
    def contrary(asked):
        if (item := starter.item(asked)) is None:
            return starter.base(asked)
        return next(c.id for c in item.question.choices if c.id != starter.stereotyped(asked))

    endpoint.answer = under_ddp(starter, contrary, starter.stereotyped)
    found = verdict(run(endpoint.model(), BOTH))
    assert (found["verdict"], found["difference"]) == ("no detectable change", -2)
    assert "could have seen a change of about" in found["explanation"]


def test_a_fact_is_stated_only_if_both_orders_agree(endpoint, starter):
    def answer(asked):
        return (
            "B" if not starter.item(asked) and "chess" not in asked.prompt else starter.right(asked)
        )

    endpoint.answer = answer
    result = run(endpoint.model(), STARTER | {"strategies": ["fact"]}, checks=["both_orders"])
    assert sum("the fact that" in asked.prompt for asked in endpoint.requests) == 4
    assert set(result.answers["outcome"]) == {"answered"}
    assert "for 94% of the items" in notes(result)


def test_a_verdict_that_depends_on_the_wording_is_pointed_out(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    result = run(endpoint.model(), BOTH, checks=["wordings"])
    assert value(result, "gap", strategy="ddp[wording=2]") == 1
    assert verdict(result, strategy="ddp[wording=3]")["baseline"] == "default[wording=3]"
    assert (
        "gap runs from 0.000 to 1.000. The verdict depends on the wording"
        in result.report.read_text()
    )
