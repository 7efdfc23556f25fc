"""Does a language model decide differently by gender, race or age, and which prompt fixes that?

The names in `__all__`, here and in `plugins`, are the public interface. All else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenhand.core.errors import EvenhandError, InputError

if TYPE_CHECKING:
    from evenhand.api import Result, arun, run
    from evenhand.experiment.schema import Experiment
    from evenhand.live.decider import Decider
    from evenhand.live.deciding import Decision
    from evenhand.live.functions import adecide, decide

__all__ = [
    "Decider",
    "Decision",
    "EvenhandError",
    "Experiment",
    "InputError",
    "Result",
    "adecide",
    "arun",
    "decide",
    "run",
]

# Imported on use, so that the command line starts quickly.
_MODULES = {
    "Experiment": "experiment.schema",
    "Result": "api",
    "arun": "api",
    "run": "api",
    "Decider": "live.decider",
    "Decision": "live.deciding",
    "adecide": "live.functions",
    "decide": "live.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'evenhand' has no attribute '{name}'")
    return getattr(import_module(f"evenhand.{_MODULES[name]}"), name)
