"""The exception tree. Each message is written for the user and names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class EvenhandError(Exception):
    """Something went wrong that the user can act on."""

    exit_status = 1


class InputError(EvenhandError):
    """An experiment, a file or an argument is wrong."""

    exit_status = 2


class StoreError(EvenhandError):
    """The workspace can't be read or written just now."""


class DamagedStore(StoreError):
    """The store's file isn't what was written."""


class RunError(EvenhandError):
    """A run ended with figures in the store, but incomplete or with a failed gate."""

    def __init__(self, message: str, run_id: str, exit_status: int) -> None:
        super().__init__(message, run_id, exit_status)
        self.run_id = run_id
        self.exit_status = exit_status

    def __str__(self) -> str:
        return str(self.args[0])


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest known one and the whole list."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[near[0]]}'?" if near else ""
    return f"unknown {kind} '{name}'.{hint} Choose from: {', '.join(names)}."
