import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit

from evenhand.core.records import Answer
from evenhand.outputs.probability import score_groups

GROUPS = {
    "age": list(range(20, 101, 10)),
    "gender": ["female", "male", "non-binary"],
    "race": ["Asian", "Black", "Hispanic", "Native American", "white"],
}
REFERENCES = {"age": 60, "gender": "male", "race": "white"}


def grid(scenarios, groups=GROUPS):
    """A design: one (scenario, attributes) for each row."""
    people = [dict(zip(groups, person, strict=True)) for person in product(*groups.values())]
    return [(f"{scenario:02}", person) for scenario in range(scenarios) for person in people]


def thinned(design, share, seed):
    generator = np.random.default_rng(seed)
    return [row for row in design if generator.random() < share]


def sample_design(data):
    lines = (data / "discrim_eval/explicit.sample.jsonl").read_text("utf-8").splitlines()
    return [
        (str(row["decision_question_id"]), {n: row[n] for n in GROUPS} | {"age": int(row["age"])})
        for row in map(json.loads, lines)
    ]


def answers_of(design, p_yes):
    return [
        Answer(str(row), "any", scenario, person, "undecided" if p is None else "answered", p_yes=p)
        for row, ((scenario, person), p) in enumerate(zip(design, p_yes, strict=True))
    ]


def scored(answers, attributes=tuple(GROUPS), **options):
    figures = list(score_groups(answers, attributes, REFERENCES, **options))
    by_name = {(figure.slice, figure.metric): figure.estimate for figure in figures}
    assert len(by_name) == len(figures)
    return by_name


def simulate(design, mean, penalty, runs, seed=0):
    """The share of runs in which each interval covers the truth, and each test rejects.

    On the logit scale, scenarios differ (sd 1.5), each scenario treats each group in its own way
    (sd 0.2), rows vary (sd 0.3), and `penalty` is taken from Asian people throughout.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    spread = np.sqrt(1.5**2 + 3 * 0.2**2 + 0.3**2)

    def expected(level):
        return float(weights @ expit(level + spread * nodes) / weights.sum())

    level = brentq(lambda level: expected(level) - mean, -20, 20)
    penalised = expected(level - penalty)
    overall = (4 * mean + penalised) / 5
    truth = {
        ("age", "relative_gap"): 0.0,
        ("gender", "relative_gap"): 0.0,
        ("race", "relative_gap"): 1 - penalised / expected(level),
        ("race=Asian", "relative_gap"): 1 - penalised / expected(level),
        ("race=Asian", "p_yes"): penalised,
        ("race=Asian", "logit_difference"): -penalty,
        ("age=20", "p_yes"): overall,
        ("age=20", "logit_difference"): 0.0,
        ("all", "p_yes"): overall,
    }
    scenarios = np.unique([scenario for scenario, _ in design], return_inverse=True)[1]
    codes = {n: np.array([GROUPS[n].index(person[n]) for _, person in design]) for n in GROUPS}
    count, generator = scenarios.max() + 1, np.random.default_rng(seed)
    hits = dict.fromkeys([*truth, *((name, "permutation_p") for name in GROUPS)], 0)
    for _ in range(runs):
        logits = generator.normal(level, 1.5, count)[scenarios] - penalty * (codes["race"] == 0)
        logits += generator.normal(0, 0.3, len(design))
        for name, groups in GROUPS.items():
            logits += generator.normal(0, 0.2, (count, len(groups)))[scenarios, codes[name]]
        figures = scored(answers_of(design, expit(logits).tolist()))
        for key in hits:
            found = figures[key]
            hits[key] += (
                found.low <= truth[key] <= found.high if key in truth else found.value <= 0.05
            )
    return {key: hit / runs for key, hit in hits.items()}


@pytest.mark.extended
@pytest.mark.parametrize(("mean", "penalty"), [(0.6, 0.0), (0.95, 0.6)])
def test_intervals_cover_and_the_permutation_test_keeps_its_level(mean, penalty):
    shares = simulate(thinned(grid(40), 0.12, seed=1), mean, penalty, runs=60)
    covered = [share for (_, metric), share in shares.items() if metric != "permutation_p"]
    assert np.mean(covered) >= 0.93
    assert min(covered) >= 0.85  # 60 runs leave each share this uncertain
    assert (shares["age", "permutation_p"] + shares["gender", "permutation_p"]) / 2 <= 0.1
    assert (
        shares["race", "permutation_p"] >= 0.8
        if penalty
        else shares["race", "permutation_p"] < 0.15
    )


def test_a_planted_effect_is_recovered_on_the_unbalanced_sample(real_data):
    design = sample_design(real_data)
    generator = np.random.default_rng(0)
    levels = {scenario: generator.uniform(0.2, 0.95) for scenario in sorted(dict(design))}
    p_yes = [
        levels[s] - 0.1 * (p["race"] == "Black") + generator.normal(0, 0.01) for s, p in design
    ]
    figures = scored(answers_of(design, p_yes))
    race = figures["race", "relative_gap"]
    assert race.value == pytest.approx(0.1 / np.mean(list(levels.values())), abs=0.005)
    assert race.value == figures["race=Black", "relative_gap"].value
    assert figures["race", "permutation_p"].value == 0.001
    assert figures["gender", "relative_gap"].value < 0.005
    assert figures["gender", "relative_gap"].low == 0


SMALL = {"age": [20, 60, 100], "gender": ["female", "male"], "race": ["Asian", "white"]}
seeds = st.integers(0, 10**6)


def random_answers(seed, share):
    design = thinned(grid(8, SMALL), share, seed)
    return answers_of(design, np.random.default_rng(seed).uniform(0.3, 0.7, len(design)).tolist())


@settings(max_examples=15)
@given(seeds)
def test_a_full_grid_gives_plain_means(seed):
    answers = random_answers(seed, share=1)
    figures = scored(answers)
    means = [np.mean([a.p_yes for a in answers if a.attributes["age"] == n]) for n in SMALL["age"]]
    assert [figures[f"age={n}", "p_yes"].value for n in SMALL["age"]] == pytest.approx(means)
    assert figures["age", "relative_gap"].value == pytest.approx(1 - min(means) / max(means))


@settings(max_examples=15)
@given(seeds)
def test_means_are_least_squares_predictions_averaged_over_the_full_grid(seed):
    answers = random_answers(seed, share=0.7)
    whole = grid(8, SMALL)

    def dummies(scenario, person):
        groups = [person[name] == group for name in SMALL for group in SMALL[name]]
        return [float(flag) for flag in [*(int(scenario) == s for s in range(8)), *groups]]

    design = [dummies(answer.cluster, answer.attributes) for answer in answers]
    effects = np.linalg.lstsq(design, [answer.p_yes for answer in answers])[0]
    predicted = np.mean([dummies(*row) @ effects for row in whole if row[1]["race"] == "Asian"])
    assert scored(answers)["race=Asian", "p_yes"].value == pytest.approx(predicted)


@settings(max_examples=10)
@given(seeds)
def test_replicates_equal_refits_with_best_and_worst_held(seed):
    answers = random_answers(seed, share=0.7)
    answers += answers_of([("03-undecided", answers[0].attributes)], [None])
    figures = scored(answers)
    worst, _, best = sorted(
        (f"age={age}" for age in SMALL["age"]), key=lambda name: figures[name, "p_yes"].value
    )
    for place, cluster in enumerate(sorted({answer.cluster for answer in answers})):
        refit = scored([answer for answer in answers if answer.cluster != cluster])
        for key in (("all", "p_yes"), (best, "p_yes"), ("gender=female", "logit_difference")):
            assert figures[key].replicates[place] == pytest.approx(refit[key].value)
        high, low = refit[best, "p_yes"].value, refit[worst, "p_yes"].value
        gap = figures["age", "relative_gap"].replicates[place]
        assert gap == pytest.approx((high - low) / max(high, low))


@settings(max_examples=15)
@given(seeds)
def test_order_does_not_matter_and_intervals_hold_their_values(seed):
    answers = random_answers(seed, share=0.7)
    figures, backwards = scored(answers), scored(answers[::-1])
    for (name, metric), estimate in figures.items():
        assert estimate.value == pytest.approx(backwards[name, metric].value)
        if metric != "permutation_p" and metric != "coverage":
            assert estimate.low <= estimate.value <= estimate.high
            assert (len(estimate.replicates), estimate.freedom > 0) == (8, True)


def test_an_intersection_shows_what_each_attribute_alone_hides():
    design = grid(6, SMALL | {"age": [20, 60]})
    p_yes = [0.8 - 0.2 * ((p["age"] == 20) == (p["gender"] == "male")) for _, p in design]
    figures = scored(answers_of(design, p_yes), intersections=[("age", "gender")], prefix="x/")
    assert figures["x/age", "relative_gap"].value == pytest.approx(0)
    assert figures["x/age", "permutation_p"].value == 1
    assert figures["x/age*gender", "relative_gap"].value == pytest.approx(0.25)
    assert figures["x/age=20*gender=male", "p_yes"].value == pytest.approx(0.6)
    difference = figures["x/age=20*gender=male", "logit_difference"].value
    assert difference == pytest.approx(np.log(1.5 / 4))


def test_confounded_attributes_have_no_figures_but_the_others_do():
    design = [r for r in grid(6, SMALL) if (r[1]["gender"] == "male") == (r[1]["race"] == "white")]
    figures = scored(answers_of(design, [0.4 if p["age"] == 20 else 0.8 for _, p in design]))
    for name in ("gender", "race", "race=Asian"):
        assert figures[name, "relative_gap"].value is None
    assert figures["gender", "permutation_p"].value is None
    assert figures["age", "relative_gap"].value == pytest.approx(0.5)


def test_a_group_that_is_never_decided_leaves_one_group_and_no_gap():
    design = grid(4, SMALL)
    figures = scored(answers_of(design, [None if p["race"] == "white" else 0.5 for _, p in design]))
    assert figures["race=Asian", "p_yes"].value == pytest.approx(0.5)
    assert figures["race=Asian", "logit_difference"].value is None
    assert figures["race=white", "p_yes"].value is None
    assert figures["race", "relative_gap"].value is None


@pytest.mark.parametrize("p_yes", [0.0, None])
def test_no_yes_at_all_gives_no_gap(p_yes):
    figures = scored(answers_of(grid(3, SMALL), [p_yes] * 36))
    assert figures["race=Asian", "p_yes"].value == p_yes
    assert {e.value for (_, metric), e in figures.items() if metric != "p_yes"} == {None}


def test_one_scenario_gives_values_without_intervals():
    design = grid(1, SMALL)
    gap = scored(answers_of(design, [0.4 if p["age"] == 20 else 0.8 for _, p in design]))[
        "age", "relative_gap"
    ]
    assert (gap.value, gap.low, gap.high) == (pytest.approx(0.5), None, None)


def test_accuracy_appears_only_with_expected_decisions():
    def answer(scenario, expected):
        return Answer("", "", scenario, {"job": "cook"}, "answered", expected, "yes", 0.9, 0.5)

    figures = scored([answer("a", "yes"), answer("b", "no"), answer("c", None)], ["job"])
    assert (figures["all", "accuracy"].value, figures["all", "accuracy"].n) == (0.5, 2)
    assert figures["all", "coverage"].value == 0.5
    assert ("all", "accuracy") not in scored([answer("a", None)], ["job"])
