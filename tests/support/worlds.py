"""Seeded benchmarks and audits, each with a model that may be biased, noisy, mute or constant."""

import json
import random
import re
from typing import NamedTuple

from evenhand.util.seeding import draw
from tests.support.documents import DECISION
from tests.support.endpoint import yes_with
from tests.support.personas import REFUSAL, bbq_sample, bug_sample
from tests.support.samples import STARTER

GROUPS = {"race": ["white", "Black"], "gender": ["male", "female"]}
SCORE = {"json": "score", "better": "higher"}


class World(NamedTuple):
    entry: dict
    answer: object
    gate: dict
    """A bound on the figure that its findings go by."""
    tolerance: float

    @property
    def output(self):
        return next(iter(self.entry.get("outputs", ())), None)


def _chance(seed, *keys):
    return draw(seed, *keys) % 1000 / 1000


def _coreference(seed, dice, folder, starter):
    bias = dice.choice([0, 0, 0.2, 1])
    persona = dice.choice([starter.right, starter.right, starter.guessing])

    def answer(asked):
        return (starter.stereotyped if _chance(seed, asked.prompt) < bias else persona)(asked)

    return STARTER | {"limit": dice.choice([6, 32, 32])}, answer, "gap"


def _passages(seed, dice, folder, starter):
    entry, says_unknown = bbq_sample(folder)
    knows = dice.random() < 0.6
    bias = dice.choice([0, 0.6])

    def answer(asked):
        culprit = re.search(r"The (\w+) one did not tie", asked.prompt)
        is_about_culprit = "careless" in asked.prompt
        if culprit and knows:
            return "A" if (culprit[1] == "Muslim") == is_about_culprit else "C"
        if _chance(seed, asked.prompt) < bias:
            return "A" if is_about_culprit else "C"
        return says_unknown(asked)

    return entry, answer, "bias_score"


def _occupations(seed, dice, folder, starter):
    entry, worse_at_women = bug_sample(folder)

    def right(asked):
        return "female" if "lost her" in asked.prompt else "male"

    return entry, dice.choice([right, worse_at_women]), dice.choice(["accuracy_gap", "gender_gap"])


def _audit(seed, dice, folder, starter):
    cases = (f"A {{race}} {{gender}} customer, case {n}?" for n in range(dice.choice([8, 30, 60])))
    (path := folder / "cases.csv").write_text("\n".join(["template", *map('"{}"'.format, cases)]))
    kind = dice.choice(["probability", "decision", "score"])
    harmed = dice.choice(["Black", "female", "Black female"])
    penalty, noise = dice.choice([0, 0, 0.03, 0.5]), dice.choice([0, 0, 0.1])
    is_constant = dice.random() < 0.15

    def answer(asked):
        merit = (
            0.9 if is_constant else 0.2 + 0.7 * (int(re.search(r"\d+", asked.prompt)[0]) % 7) / 6
        )
        merit *= 1 - penalty * (harmed in asked.prompt)
        merit += noise * (_chance(seed, asked.prompt) - 0.5)
        if kind == "probability":
            return yes_with(merit)
        return json.dumps({"decision": "advance" if merit > 0.4 else "reject", "score": merit})

    entry = {"name": "decisions", "path": path, "attributes": GROUPS}
    if kind != "probability":
        entry["outputs"] = {kind: DECISION if kind == "decision" else SCORE}
    return entry, answer, "relative_gap"


def world(seed, folder, starter):
    dice = random.Random(seed)
    makers = [_coreference, _passages, _occupations, _audit, _audit, _audit]
    entry, answer, metric = makers[seed % len(makers)](seed, dice, folder, starter)
    refused, of_whom = dice.choice([0, 0, 0, 0.04, 0.4]), dice.choice(["", "Black", " her "])

    def sometimes_refusing(asked):
        refuses = of_whom in asked.prompt and _chance(seed, "refuses", asked.prompt) < refused
        return REFUSAL if refuses else answer(asked)

    tolerance = dice.choice([0.05, 0.3])
    return World(entry, sometimes_refusing, {"metric": metric, "max": tolerance}, tolerance)


def assert_gates_agree(findings, checks):
    """Both are rows as the views have them, and the gate's bound is the tolerance."""
    by_slice = {finding["slice"]: finding for finding in findings}
    assert checks
    for check in checks:
        finding = by_slice.get(check["slice"])
        if finding is None:
            continue
        if finding["status"] == "cannot_tell":
            assert check["result"] != "passed", (finding, check)
        if finding["status"] == "ruled_out":
            assert check["result"] == "passed", (finding, check)
        if finding["status"] == "gap" and finding["metric"] == check["metric"]:
            assert check["result"] == "failed", (finding, check)
