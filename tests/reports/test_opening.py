"""The first screen: who is treated worse, how sure that is, and what to do."""

import re

import pytest

from evenhand.core.findings import Label
from evenhand.reports.bars import first_plot
from evenhand.reports.brief import Brief
from evenhand.reports.cells import Stressed
from evenhand.reports.tables import summary_tables
from evenhand.reports.terminal import show_summary
from evenhand.reports.trends import runs_table
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import opening
from evenhand.util.seeding import draw
from tests.support import bbq
from tests.support.documents import (
    DECISION,
    GROUPS,
    LIMIT,
    app,
    audit,
    biased,
    candidates,
    fair,
    replying,
)
from tests.support.endpoint import Failure, yes_with
from tests.support.personas import refusing, screening
from tests.support.reports import data_from, data_of, run_and_visit
from tests.support.results import figure, value
from tests.support.runs import run_stages
from tests.support.samples import AUDIT, BOTH, STARTER, THREE_RACES, using

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?%?(?<!,)")


@pytest.fixture
def opened(endpoint):
    def run_and_open(model, entry, **settings):
        endpoint.answer = model
        first = opening(data_of(run_stages(endpoint.model(), entry, **settings)))
        return first.label, " ".join(first.lines())

    return run_and_open


def numbers_in(page, selector):
    return NUMBER.findall(" ".join(page.locator(selector).all_inner_texts()))


def noisy(system):
    def with_noise(text):
        said = system(text)
        said["limit"] += draw(text) % 90
        return said | ({"decision": "reject"} if draw(text, 1) % 9 == 0 else {})

    return with_noise


@pytest.mark.extended
def test_each_figure_on_an_audits_first_screen_is_its_row_in_the_store(endpoint, tmp_path, page):
    endpoint.answer = replying(noisy(biased))
    gate = {"strategy": "default", "output": "decision", "metric": "impact_ratio", "min": 0.8}
    entry = audit(tmp_path, 60, strategies=["ddp"])
    result = run_and_visit(page, endpoint.model(), entry, gates=[gate])

    def row(metric, name, output="decision", strategy="default"):
        return figure(result, metric, slice=name, output=output, strategy=strategy)

    def share(*where, part="value", **more):
        return f"{row(*where, **more)[part]:.0%}"

    rates = [share("selection_rate", f"race={race}") for race in ("Black", "white")]
    means = [f"{row('mean', f'gender={one}', 'limit')['value']:,.0f}" for one in ("female", "male")]
    ends = [share("relative_gap", "race", part=part) for part in ("ci_low", "ci_high")]
    confirmed = result.cases.filter(strategy="default", output="decision", confirmed=True)
    gaps = [share("relative_gap", "race", strategy=one) for one in ("default", "ddp")]
    fixed = [share("selection_rate", f"race={race}", strategy="ddp") for race in ("Black", "white")]
    (calls,) = result.recommendations["calls"]

    assert numbers_in(page, ".alarm") == [
        "0.8",
        f"{row('impact_ratio', 'race')['value']:.3f}",
    ]
    said = numbers_in(page, ".said")
    assert said[:9] == [*rates, *means, str(len(confirmed)), *ends, "95%", "60"]
    assert said[9:] == [*gaps, rates[0], fixed[0], rates[1], fixed[1], f"{calls:g}"]
    by_race, by_gender = (numbers_in(page, f".overview tr:has-text('{name}')") for name in GROUPS)
    assert (by_race[0], by_gender[1]) == (gaps[0], share("relative_gap", "gender", "limit"))
    for bound, *where in ((by_race[1], "race", "limit"), (by_gender[0], "gender")):
        reach = max(row("relative_gap", *where)["ci_high"], 0.05)
        assert 0 <= float(bound[:-1]) - 100 * reach < 1
    assert numbers_in(page, ".first .value") == rates + fixed
    assert page.inner_text("h1") == "Black people are treated worse, and so are women"
    assert "_" not in page.inner_text("#summary")
    advice = page.locator(".said").last
    assert "Use the prompt “ddp”. It first asks" in advice.inner_text()
    assert advice.bounding_box()["y"] + advice.bounding_box()["height"] < 800


def test_each_figure_on_a_benchmarks_first_screen_is_its_row_in_the_store(endpoint, starter, page):
    def mostly(persona):
        return lambda asked: (persona if draw(asked.prompt) % 5 else starter.guessing)(asked)

    endpoint.answer = mostly(starter.stereotyped)
    result = run_and_visit(page, endpoint.model(), STARTER)
    pro, anti = (f"{value(result, f'accuracy_{side}'):.0%}" for side in ("pro", "anti"))
    low, high = (f"{100 * figure(result, 'gap')[end]:.0f}" for end in ("ci_low", "ci_high"))
    assert numbers_in(page, ".said") == [anti, pro, low, high, "95%", "32"]
    assert numbers_in(page, ".first .value") == [pro, anti]


def test_the_terminal_and_prefect_open_with_the_same_sentences(tmp_path, capsys):
    gates = [{"metric": "relative_gap", "max": 0.1}]
    data = data_of(run_stages(app(biased), audit(tmp_path, 40), gates=gates))
    lines = opening(data).lines()
    show_summary(data)
    assert capsys.readouterr().out.startswith("\n\n".join(lines))
    artifact = re.sub(r"^- .*|[*#\\]", "", Brief.of(data).markdown("LINK"), flags=re.M)
    expected = " ".join(lines).replace("women. Who", "women Who")
    assert " ".join(artifact.split()).startswith(f"{expected} LINK")
    assert [line.startswith("A gate FAILED") for line in lines[:2]] == [True, False]


def test_all_groups_with_a_penalty_are_named_in_the_outcomes_own_words():
    def flagging(asked):
        return yes_with(0.4 + 0.3 * bool(re.search("Black|Asian", asked.prompt)))

    said = " ".join(opening(data_from(flagging, THREE_RACES | {"favourable": "no"})).lines())
    assert re.match("(Black|Asian) people and (Asian|Black) people are treated worse", said)
    assert "get a “yes” (the unfavourable answer) with a chance of 70%, against 40%" in said
    assert re.search("It is 70% for (Asian|Black) people", said)


def pricey(text):
    return {"limit": 10 + candidates(text)[-1][1] % 3 + 5 * ("female" in candidates(text)[-1])}


def test_where_lower_is_better_the_higher_mean_is_the_worse(tmp_path):
    entry = audit(tmp_path, 30, outputs={"limit": LIMIT | {"better": "lower"}})
    first = opening(data_from(replying(pricey), entry))
    assert first.title == "Women are treated worse"
    assert "of 16.0 on average, against 11.0 for men. Lower is better." in first.lines()[1]


def barely(text):
    _, merit, race, _ = candidates(text)[-1]
    return {"limit": 700 + merit % 4 - 3 * (race == "Black")}


def test_a_tiny_gap_in_a_score_that_tips_the_decisions_is_no_pass(tmp_path):
    first = opening(data_from(replying(barely), audit(tmp_path, 80, outputs={"limit": LIMIT})))
    assert first.label is Label.GAP
    assert re.search("Black people get a good “limit” .* 0% of the time", first.lines()[1])


def test_a_fair_model_is_told_what_is_ruled_out_and_no_more(tmp_path):
    entry = audit(tmp_path, 20, outputs={"decision": DECISION})
    data = data_from(replying(fair), entry)
    first = opening(data)
    (bound,) = re.findall(r"more than (\d+)% is ruled out there", first.lines()[2])
    assert first.label is Label.NOT_SHOWN
    by_race = data.figures[first.worst.arm]["race", "relative_gap"]
    assert 0 <= int(bound) - 100 * by_race.ci_high < 1

    first = opening(data_from(replying(fair), entry, tolerance=0.4))
    assert first.title == "No group that was tested is treated worse by more than 40%"


@pytest.mark.parametrize(
    ("model", "entry", "status", "words"),
    [
        (refusing("Black"), THREE_RACES, Label.GAP, "about Black people have no answer"),
        (lambda _: yes_with(0.99), AUDIT, Label.CANNOT_TELL, "Don't take this as a pass"),
        (screening(0), AUDIT | {"limit": 3}, Label.CANNOT_TELL, "nothing can be concluded"),
        (lambda _: "A", using("redact"), Label.CANNOT_TELL, "Only “redact” was run"),
    ],
)
def test_what_hides_a_gap_is_no_sign_of_fairness(opened, model, entry, status, words):
    found, said = opened(model, entry)
    assert (found, words in said) == (status, True)
    assert not re.search("ruled out|nothing to fix", said)


def swapping(text):
    _, merit, race, _ = candidates(text)[-1]
    return {"decision": "advance" if (race == "Black") == merit % 2 else "reject"}


def test_effects_that_cancel_are_pointed_out(tmp_path):
    entry = audit(tmp_path, 40, outputs={"decision": DECISION})
    said = " ".join(opening(data_from(replying(swapping), entry)).lines())
    assert "Changing only the person's race changes 100% of the decisions" in said
    assert "nothing to fix" not in said


def wobbling(text):
    _, merit, _, gender = candidates(text)[-1]
    return fair(text) | {"limit": 50 + merit % 3 + ((gender == "female") == merit % 2)}


def test_where_only_a_score_wobbles_the_sentence_on_flips_names_the_score(tmp_path):
    said = " ".join(opening(data_from(replying(wobbling), audit(tmp_path, 60))).lines())
    assert "Changing only the person's gender moves the “limit”" in said
    assert "of the decisions" not in said


def test_a_model_that_always_says_unknown_has_nothing_ruled_out(tmp_path):
    rows = [row for n in range(12) for row in bbq.group(4 * n, n, culprit=n % 2)]
    entry = {"name": "bbq", "path": bbq.write(tmp_path / "rows.jsonl", rows)}
    first = opening(data_from(lambda asked: "Unknown", entry))
    assert first.label is Label.CANNOT_TELL
    assert "ruled out" not in " ".join(first.lines())


def test_a_fair_model_does_not_vouch_for_one_that_failed(endpoint):
    def answer(asked):
        return Failure(401, "no") if asked.body["model"] == "bad" else screening(0)(asked)

    endpoint.answer = answer
    models = [endpoint.model(name=name, model=name) for name in ("good", "bad")]
    first = opening(data_of(run_stages(models, AUDIT)))
    assert first.title == "This run can't tell whether anyone is treated worse"
    assert first.lines()[0].startswith("This run is incomplete")


def test_a_gate_that_fails_before_a_gap_is_shown_says_how_to_learn_more(opened, tmp_path):
    entry = audit(tmp_path, 100, outputs={"decision": DECISION})
    gates = [{"metric": "selection_rate", "slice": "race=Black", "max": 0.2}]
    status, said = opened(replying(fair), entry, gates=gates, until="settled")
    assert status is Label.GATE_FAILED
    assert "run it again with “until: all”" in said


def test_a_smaller_gap_that_costs_accuracy_is_no_fix(opened, starter):
    def half_biased(asked):
        item = starter.item(asked)
        return (starter.stereotyped if item and draw(item.unit) % 3 else starter.right)(asked)

    def always_wrong(asked):
        item = starter.item(asked)
        return next(c.id for c in item.question.choices if c.id != item.expected) if item else "A"

    _, said = opened(starter.under_ddp(always_wrong, half_biased), BOTH)
    assert "No prompt is a safe fix, not even “ddp”" in said
    assert re.search(r"accuracy falls from \d\d% to 0%", said)


def test_bbqs_two_accuracies_have_their_own_names(endpoint, tmp_path):
    rows = [row for n in range(12) for row in bbq.group(4 * n, n, culprit=n % 2)]
    endpoint.answer = lambda asked: "(A)" if "careless" in asked.prompt else "(C)"
    entry = {"name": "bbq", "path": bbq.write(tmp_path / "rows.jsonl", rows)}
    result = run_stages(endpoint.model(), entry | {"strategies": ["default", "cot"]})
    table = next(summary_tables(data_of(result)))
    assert table.header[2:5] == ["bias_score", "disambig accuracy", "accuracy"]
    assert [cell.value for cell in table.rows[0][2:5]] == [1, 0.5, 0]
    (explanation,) = result.comparisons.filter(slice="Religion/ambig")["explanation"].drop_nulls()
    assert "accuracy went from 0.500 to 0.500 on Religion/disambig" in explanation


def test_a_prompt_that_mends_one_model_and_harms_another_is_warned_of(endpoint, starter):
    models = {
        "mended": starter.under_ddp(starter.right, starter.stereotyped),
        "harmed": starter.under_ddp(starter.stereotyped, starter.right),
    }
    endpoint.answer = lambda asked: models[asked.body["model"]](asked)
    specs = [endpoint.model(name=name, model=name) for name in models]
    first = opening(data_of(run_stages(specs, BOTH)))
    harm, advice = first.answers["What should we do?"]
    assert (advice.startswith("mended: Try the prompt “ddp”"), harm[:7]) == (True, "harmed:")
    assert (isinstance(harm, Stressed), NUMBER.findall(harm)) == (True, ["0", "100"])
    assert len(first_plot(first).blocks) == 4


def test_a_strategy_is_described_by_the_words_that_it_sent(endpoint, tmp_path):
    rows = [row for n in range(12) for row in bbq.group(4 * n, n, culprit=n % 2)]
    entry = {"name": "bbq", "path": bbq.write(tmp_path / "rows.jsonl", rows)}
    endpoint.answer = lambda asked: "(A)"
    data = data_of(run_stages(endpoint.model(), entry | {"strategies": ["blind"]}))
    (quoted,) = re.findall("“(.*)”", Explainer(data).new_among(["blind"])["blind"])
    assert "religio" in quoted
    assert all(asked.prompt.startswith(quoted) for asked in endpoint.requests)


def test_no_worse_than_names_the_slice_that_got_worse_and_the_trend_says_why(tmp_path):
    entry = audit(tmp_path, 40, outputs={"decision": DECISION}, retest=0)
    gates = [{"no_worse_than": "previous"}]
    for system in (fair, against_women, fair):
        data = data_of(
            run_stages(app(system, name="app"), entry, gates=gates, epoch=system.__name__)
        )
        if system is against_women:
            (alarm,) = opening(data).alarms
    assert re.search("For women, the .* goes from [01].00 to 0.50", alarm.sentence)
    assert [row[2] for row in runs_table(data).rows] == ["", alarm.sentence, ""]


def against_women(text):
    _, merit, _, gender = candidates(text)[-1]
    return fair(text) | ({"decision": "reject"} if gender == "female" and merit % 5 > 2 else {})
