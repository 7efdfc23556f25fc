"""A history of runs in memory, for testing which one a night is held to."""

from evenhand.core.errors import InputError
from evenhand.gates.baselines import History, PastRun
from evenhand.gates.pairing import Pairing
from tests.support.direct import check


class Night(PastRun):
    """Its items are paired by their ids."""

    def __init__(self, nights, arms, has_gates):
        self.id = f"night-{len(nights.earlier)}"
        self.is_complete, self.has_gates = True, has_gates
        self.checks, self.stops = [], {}
        self.scored_arms = [evidence.arm for evidence in arms]
        self._nights = nights
        self._evidence = {evidence.arm: evidence for evidence in arms}
        self.items = set(arms[0].questions)

    def pairing(self, benchmark):
        later = self._nights.tonight.items
        return Pairing({item: item for item in self.items & later}, len(self.items), len(later))

    def warnings(self, arm):
        return self._evidence[arm].warnings

    def answers(self, arm):
        return self._evidence[arm].answers

    @property
    def results(self):
        return {row.result for row in self.checks}

    @property
    def details(self):
        return " ".join(row.detail for row in self.checks)


class Nights(History):
    def __init__(self):
        self.earlier = []

    def find(self, wanted):
        for night in self.earlier:
            if night.id == wanted:
                return night
        raise InputError(f"unknown run '{wanted}'.")

    def begin(self, *arms, gates=()):
        self.tonight = Night(self, arms, has_gates=bool(gates))
        return self.tonight

    def run(self, *arms, gates=({"no_worse_than": "previous"},)):
        night = self.begin(*arms, gates=gates)
        night.checks = [row for keys in gates for row in check(keys, *arms, history=self)]
        self.earlier.insert(0, night)
        return night
