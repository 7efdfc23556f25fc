"""A key that a command prints, such as a token that expires within the hour."""

import asyncio
import logging
import re
import subprocess
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from evenhand.core.errors import InputError
from evenhand.models.protocol import Fault
from evenhand.models.secrets import SHORTEST_KEY, keys_in, without_keys
from evenhand.util.text import printable

MAX_SECONDS = 60
MOST_KEYS_TRIED = 3
"""For one request, of those that have never worked."""
KEYS_REMEMBERED = 100
SHOWN_CHARACTERS = 200
_MAY_BE_A_KEY = re.compile(r"\S{20,}")
_log = logging.getLogger("evenhand")


@dataclass
class Key:
    value: str = field(repr=False)
    has_worked: bool = False


def is_hopeless(refused: Sequence[Key]) -> bool:
    """Say whether a request that was refused with each of these keys would be with the next."""
    is_repeated = len({key.value for key in refused}) < len(refused)
    return is_repeated or sum(not key.has_worked for key in refused) >= MOST_KEYS_TRIED


class KeyCommand:
    def __init__(self, label: str, command: Sequence[str]) -> None:
        self._label = label
        self._command = command
        self._keys: deque[Key] = deque(maxlen=KEYS_REMEMBERED)
        self._renewing = asyncio.Lock()

    @property
    def values(self) -> set[str]:
        """The keys so far, since an endpoint may echo an old one."""
        return {part for key in self._keys for part in keys_in(key.value)}

    def check(self) -> None:
        """Get the first key, or raise InputError."""
        if self._keys:
            return
        try:
            value = self._run()
        except Fault as fault:
            raise InputError(f"{self._label}: {fault}") from None
        if len(value) >= SHORTEST_KEY and any(value in word for word in self._command):
            advice = "is stored with the experiment, and holds the key itself. Use `api_key_env`."
            _log.warning(printable(f"{self._label}: `api_key_command` {advice}"))
        self._keys.append(Key(value))

    async def key(self, refused: Key | None = None) -> Key:
        """Give the latest key. All requests that were refused with one share a single renewal."""
        async with self._renewing:
            if not self._keys or self._keys[-1] is refused:
                self._keys.append(Key(await asyncio.to_thread(self._run)))
            return self._keys[-1]

    def _run(self) -> str:
        try:
            ended = subprocess.run(
                self._command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise _fault(f"took over {MAX_SECONDS} s. It must not wait for a person.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise _fault(
                f"can't start '{self._command[0]}': {cause}. Give a program and its arguments, as "
                "in [get-token, --quiet]. No shell reads them."
            ) from None

        printed = ended.stdout.decode(errors="replace").strip()
        if ended.returncode:
            said = self._last_words(ended.stderr.decode(errors="replace"), printed)
            raise _fault(f"ended with status {ended.returncode}{said}. Try it in a terminal.")
        value = printed.removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]+", value) or value[0] in '{"':
            what = "more than a key" if value else "nothing"
            raise _fault(f"printed {what}. It must print the key alone, with no quotes or JSON.")
        return value

    def _last_words(self, errors: str, printed: str) -> str:
        if not errors.strip():
            return ""
        keys = self.values.union(*map(keys_in, printed.split()))
        last_line = without_keys(errors.strip().splitlines()[-1], keys)
        return f": {_MAY_BE_A_KEY.sub('[...]', last_line)[:SHOWN_CHARACTERS].rstrip('.')}"


def _fault(problem: str) -> Fault:
    """In the middle of a run, it is tried again as a server would be that can't be reached."""
    return Fault("unreachable", f"`api_key_command` {problem}")
