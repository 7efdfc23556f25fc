"""All that can be found wrong with an experiment before data is read or a call is made."""

from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.experiment.schema import Experiment
from evenhand.prompts.strategies import Strategy
from evenhand.storage.store import Store
from evenhand.tasks.door import Door, Place
from evenhand.tasks.gates import check_gates
from evenhand.tasks.suite import Suite, resolve


def check_models(experiment: Experiment, suites: Sequence[Suite], door: Door) -> None:
    probes = any(suite.probes for suite in suites)
    writers = [suite.writer for suite in suites if suite.writer]
    for spec in (*experiment.models, *writers):
        caller = door.to(spec)
        if door.sends:
            caller.model.check(probes=probes and spec in experiment.models)
        if experiment.budget and experiment.budget.usd is not None and not caller.driver.price:
            raise InputError(
                f"{spec.label}: its price is unknown, so a budget in dollars can't be kept. Give "
                "the model `price: {input: ..., output: ...}`, in dollars for a million tokens."
            )
    chosen = any(
        s.temperature != Strategy.temperature for suite in suites for s in suite.strategies
    )
    for spec in experiment.models:
        if chosen and spec.temperature is None:
            raise InputError(
                f"{spec.label} is sent no temperature, so a strategy can't set one. "
                "Remove that setting, or give the model a `temperature`."
            )


def preflight(
    experiment: Experiment, *, sends: bool = True, place: Place | None = None
) -> tuple[list[Suite], Door, Store]:
    suites = resolve(experiment)
    store = Store.open(create=True)
    door = Door(experiment, store, sends=sends, place=place)
    check_models(experiment, suites, door)
    check_gates(experiment, suites, store)
    return suites, door, store
