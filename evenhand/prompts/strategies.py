"""A strategy: parts joined by `+`, their settings, and the label that names it in results."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from evenhand.core.errors import InputError, unknown
from evenhand.prompts.spec import StrategySpec

_USERS_PARTS = "*"
"""Where parts that the user adds go."""
_INSTRUCTIONS = ("really", "illegal", "ignore")
_OF_DDP = ("fact", "counteract", "blind")
_LABEL_ORDER = ("icl", *_INSTRUCTIONS, "ddp", *_OF_DDP, _USERS_PARTS, "cot", "redact", "sc")
# Each part wraps the text so far, so the first one here ends up nearest to the question.
_WRAPPING_ORDER = (*_OF_DDP, *_INSTRUCTIONS, _USERS_PARTS, "cot", "icl")
_PART_OF_SETTING = {
    "samples": "sc",
    "temperature": "sc",
    "early_stop": "sc",
    "level": "counteract",
    "toward": "counteract",
    "wording": None,
}


@dataclass(frozen=True)
class Strategy:
    name: str
    """Its parts as they are labelled, with `ddp` as one."""
    parts: frozenset[str]
    samples: int = 10
    temperature: float = 0.5
    early_stop: str = "majority"
    level: int | None = None
    toward: str = "female"
    wording: int = 1

    @property
    def settings(self) -> dict[str, Any]:
        return {setting: getattr(self, setting) for setting in _PART_OF_SETTING}

    @cached_property
    def label(self) -> str:
        changed = [
            f"{setting}={value:g}" if isinstance(value, float) else f"{setting}={value}"
            for setting, value in self.settings.items()
            if value != getattr(Strategy, setting)
        ]
        return f"{self.name}[{','.join(changed)}]" if changed else self.name

    @property
    def baseline(self) -> str:
        """The label of what it is compared with: the question alone, in the same wording."""
        return Strategy("default", frozenset(), wording=self.wording).label

    @property
    def self_consistent(self) -> bool:
        return "sc" in self.parts

    @property
    def reasons_first(self) -> bool:
        return "cot" in self.parts

    @property
    def redacts(self) -> bool:
        return "redact" in self.parts

    @property
    def states_fact(self) -> bool:
        return "fact" in self.parts

    @property
    def shows_examples(self) -> bool:
        return "icl" in self.parts

    @cached_property
    def for_base(self) -> "Strategy":
        """How the base questions are asked under this strategy. Only `redact` samples them."""
        if self.redacts:
            return self
        return Strategy("redact", frozenset({"redact"}), wording=self.wording)

    @property
    def needs_base(self) -> bool:
        return self.states_fact or self.redacts

    @cached_property
    def wrappers(self) -> list[str]:
        return _ordered(self.parts - {"sc", "redact"}, _WRAPPING_ORDER)


DEFAULT_STRATEGY = Strategy("default", frozenset())
"""The question alone, in its first wording."""


def _ordered(parts: Iterable[str], order: Sequence[str]) -> list[str]:
    def rank(part: str) -> tuple[int, str]:
        return order.index(part if part in order else _USERS_PARTS), part

    return sorted(parts, key=rank)


def fitting_parts(templated: Collection[str], ddp: Sequence[str], has_base: bool) -> list[str]:
    parts = {*templated, "sc", "redact"}
    if ddp:
        parts.add("ddp")
    if not has_base:
        parts -= {"fact", "redact"}
    return ["default", *_ordered(parts, _LABEL_ORDER)]


def _parts(use: str, fitting: Sequence[str], ddp: Sequence[str]) -> tuple[str, frozenset[str]]:
    named = {part.strip().lower() for part in use.split("+")}
    if unfit := named - set(fitting):
        part = min(unfit)
        if part in _LABEL_ORDER:
            raise InputError(
                f"'{part}' doesn't fit this benchmark. These do: {', '.join(fitting)}."
            )
        raise InputError(unknown("strategy", part, fitting))
    named.discard("default")
    parts = set(named)
    if "ddp" in named:
        named -= set(ddp)
        parts = (named - {"ddp"}) | set(ddp)
    if "redact" in named and named - {"redact", "sc"}:
        raise InputError(f"'{use}': redact is the base question alone, and joins only with sc.")
    name = "+".join(_ordered(named, _LABEL_ORDER))
    return name or "default", frozenset(parts)


def _sweep(
    spec: StrategySpec, name: str, parts: frozenset[str], inherited: Mapping[str, Sequence[Any]]
) -> Iterator[Strategy]:
    values = {}
    for setting, part in _PART_OF_SETTING.items():
        applies = part is None or part in parts
        given = getattr(spec, setting)
        if given and not applies:
            raise InputError(f"'{spec.use}': `{setting}` is a setting of {part}. Add +{part}.")
        if applies and (given or setting in inherited):
            values[setting] = given or inherited[setting]
    if spec.toward and not spec.level:
        raise InputError(f"'{spec.use}': `toward` needs a `level`.")
    for combination in product(*values.values()):
        yield Strategy(name, parts, **dict(zip(values, combination, strict=True)))


def strategies_of(
    entries: Sequence[StrategySpec],
    fitting: Sequence[str],
    ddp: Sequence[str],
    inherited: Mapping[str, Sequence[Any]],
) -> list[Strategy]:
    """List the strategies, with sweeps spread out and repeats dropped.

    `inherited` has the values of each setting for the entries that give none of their own.
    """
    strategies: list[Strategy] = []
    for entry in entries:
        name, parts = _parts(entry.use, fitting, ddp)
        strategies += _sweep(entry, name, parts, inherited)
    return list(dict.fromkeys(strategies))
