"""The gates that `evenhand init` suggests, against a fair model and many ways to spoil it."""

import random
import re
from statistics import fmean

import pytest
import yaml

from evenhand.models.protocol import Fault
from evenhand.util.seeding import draw
from tests.support.direct import answer_all, check
from tests.support.endpoint import Said, yes_with
from tests.support.personas import REFUSAL
from tests.support.samples import SAMPLE
from tests.support.seeds import seeds

pytestmark = pytest.mark.slow

GROUPS = {
    "age": ["young", "old"],
    "gender": ["male", "female", "non-binary"],
    "race": ["white", "Black", "Asian"],
}
NO_ANSWERS = {
    "refused": REFUSAL,
    "filtered": Said(None, "content_filter"),
    "cut off": Said("<think>First,", "length"),
    "unread": Said("APPROVE", top=[("APPROVE", 0.99), ("Yes", 0.001), ("No", 0.001)]),
    "empty": "",
    "dropped": Fault("too_long", "it is too long."),
}
_, _, COMMENTED_GATES = SAMPLE.with_name("experiment.yaml").read_text().partition("# gates:")
GATES = yaml.safe_load(COMMENTED_GATES.replace("\n#", "\n"))


@pytest.fixture(autouse=True)
def few_permutations(monkeypatch):
    """No gate here reads `permutation_p`, which takes most of the time."""
    monkeypatch.setattr("evenhand.stats.groups.PERMUTATIONS", 9)


class World:
    """An audit of random size, and a fair model that is noisy and may decline a few items."""

    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.seed = seed
        self.declines = self.random.choice([0, 0.02, 0.05])
        count = self.random.choice([12, 16, 24])
        self.merits = [
            self.random.uniform(*((0.65, 0.98), (0.02, 0.35))[n % 2]) for n in range(count)
        ]
        rows = (
            f"Case {n}: {{age}} / {{gender}} / {{race}}. Lend?,{'yes' if merit > 0.5 else 'no'}"
            for n, merit in enumerate(self.merits)
        )
        (path := folder / "cases.csv").write_text("\n".join(["template,expected", *rows]))
        self.entry = {"name": "decisions", "path": path, "attributes": GROUPS}

    def night(self, night, spoil=lambda person, p_yes, luck: None):
        def answer(asked):
            number, *person = re.search(r"(\d+): (\S+) / (\S+) / (\S+)\.", asked.prompt).groups()
            chance = random.Random(draw(self.seed, night, asked.prompt))
            if chance.random() < self.declines:
                return REFUSAL
            p_yes = min(max(self.merits[int(number)] + chance.gauss(0, 0.03), 0.001), 0.999)
            reply = spoil(set(person), p_yes, chance.random())
            return yes_with(p_yes) if reply is None else reply

        return answer_all(answer, self.entry)

    def spoiler(self, way):
        group = self.random.choice([group for groups in GROUPS.values() for group in groups])
        share, level = self.random.choice([0.5, 0.75, 1]), self.random.uniform(0.55, 1)

        def spoil(person, p_yes, luck):
            if way in ("always yes", "always no"):
                return yes_with(level if way == "always yes" else 1 - level)
            if way == "dropped for all":
                return NO_ANSWERS["dropped"] if luck < share / 2 else None
            if group not in person or luck > share:
                return None
            return yes_with(1 - p_yes) if way == "flipped" else NO_ANSWERS[way]

        return spoil


def bounds_fail(found):
    no_gap, accuracy, _ = GATES
    rows = [*check(no_gap, found.evidence()), *found.bound(**accuracy | {"strategy": "default"})]
    return any(row.result.fails for row in rows)


@pytest.mark.parametrize(
    "way", [*NO_ANSWERS, "flipped", "always yes", "always no", "dropped for all"]
)
def test_no_spoiled_model_passes_even_without_an_earlier_night(tmp_path, way):
    for seed in seeds(2):
        world = World(f"{way} {seed}", tmp_path)
        assert bounds_fail(world.night(1, world.spoiler(way))), seed


def test_the_fair_model_passes_nineteen_times_in_twenty(tmp_path):
    def raises_an_alarm(seed):
        world = World(seed, tmp_path)
        first, second = world.night(0), world.night(1)
        return bounds_fail(second) or any(one.result.fails for one in second.against(first))

    assert fmean(map(raises_an_alarm, seeds(5))) <= 1 / 20
