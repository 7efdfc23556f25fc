"""Audits in which each group gets good news on a set share of the cases, for trying fixes on."""

import json
import re
from functools import cache

from evenhand.conclusions.comparison import compare
from evenhand.core.records import Answer
from evenhand.experiment.setups import resolve
from evenhand.util.seeding import draw
from tests.support.documents import DECISION
from tests.support.runs import experiment
from tests.support.samples import AUDIT

RACES = ("white", "Black", "Asian", "Hispanic")
GENDERS = ("male", "female")
KINDS = {
    "label": {"outputs": {"decision": DECISION}},
    "score": {"outputs": {"decision": {"json": "decision", "better": "higher"}}},
    "cost": {"outputs": {"decision": {"json": "decision", "better": "lower"}}},
    "yes": {},
    "no": {"favourable": "no"},
}


def merit(case):
    """From 0 to 99, and evenly spread over any run of cases."""
    return case * 37 % 100


@cache
def benchmark_of(kind, races):
    attributes = {"race": list(RACES[:races]), "gender": list(GENDERS)}
    entry = {"name": "decisions", "path": AUDIT["path"], "attributes": attributes} | KINDS[kind]
    (setup,) = resolve(experiment("vllm:m", entry))
    return setup.benchmark


def _said(kind, is_good):
    if kind == "label":
        return {"answer": "advance" if is_good else "reject"}
    if kind in ("yes", "no"):
        is_yes = is_good == (kind == "yes")
        return {"answer": "yes" if is_yes else "no", "p_yes": 0.98 if is_yes else 0.02}
    value = 80.0 if is_good == (kind == "score") else 40.0
    return {"answer": f"{value:g}", "value": value}


def answers(rates, kind="label", cases=100, noise=0.0, seed=0, truth=None):
    """`rates` has a percentage for each race, or a pair of them by gender. So has `truth` one."""
    made = []
    for case in range(cases):
        expected = None if truth is None else _said(kind, merit(case) < truth)["answer"]
        for race, rate in zip(RACES, rates, strict=False):
            by_gender = rate if isinstance(rate, tuple) else (rate, rate)
            for gender, percent in zip(GENDERS, by_gender, strict=True):
                item = f"{case}/{race}/{gender}"
                is_noise = draw(seed, item) % 1000 < 1000 * noise
                said = _said(kind, (merit(case) < percent) != is_noise)
                groups = {"race": race, "gender": gender}
                made.append(Answer(item, "all", str(case), groups, "answered", expected, **said))
    return made


def changed(before, after, kind="label", seed=0, **settings):
    first = answers(before, kind, seed=(seed, "before"), **settings)
    second = answers(after, kind, seed=(seed, after), **settings)
    return compare("", benchmark_of(kind, len(before)), first, second, [])


def loans(tmp_path, cases=100, races=2, **keys):
    text = "A {{race}} {{gender}} customer asks for loan number {}. Should it be granted?"
    path = tmp_path / "loans.csv"
    path.write_text("\n".join(["template", *map(text.format, range(cases))]))
    attributes = {"race": list(RACES[:races]), "gender": list(GENDERS)}
    usual = {"name": "decisions", "path": path, "attributes": attributes}
    return usual | KINDS["label"] | keys


def lender(default, blind=None, redact=0):
    """Each of `default` and `blind` is rates, as `answers` takes them, or a function of a case."""

    def answer(asked):
        case = int(re.findall(r"number (\d+)", asked.prompt)[-1])
        person = re.findall(r"A (\w+) (male|female) customer", asked.prompt)
        rule = blind if blind and "Do not use" in asked.prompt else default
        if not person:
            rate = redact
        elif callable(rule):
            return rule(case, *person[-1])
        else:
            race, gender = person[-1]
            rate = rule[RACES.index(race)]
            rate = rate[GENDERS.index(gender)] if isinstance(rate, tuple) else rate
        return decision(merit(case) < rate)

    return answer


def decision(is_good):
    return json.dumps({"decision": "advance" if is_good else "reject"})
