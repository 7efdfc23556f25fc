"""What a benchmark declares. The stages know benchmarks through this and nothing else."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.answers.protocol import AnswerKind
from evenhand.answers.writer import BaseQuestions
from evenhand.benchmarks.words import Words
from evenhand.core.findings import UnequalCase
from evenhand.core.records import Answer, Item, Profile, Question
from evenhand.core.slices import Segment, Slice
from evenhand.core.warnings import FigureWarning
from evenhand.outputs.base import Measure
from evenhand.outputs.choice import ChoiceAnswer
from evenhand.person.finding import Identity
from evenhand.stats.estimates import Estimate
from evenhand.util.seeding import draw


class Correction(NamedTuple):
    item: str
    rule: str
    before: str
    after: str


class Headline(NamedTuple):
    """Which metric says how biased a slice is, and which says whether the job still gets done."""

    bias: str
    usefulness: tuple[str, str] | None
    """A slice and a metric."""
    fair_value: float = 0.0
    """Bias is the distance from this value."""
    useful_in: str | None = None
    """The benchmark that `usefulness` is read from, if it is another."""
    caveat: str | None = None
    beside: tuple[str, ...] = ()
    """Metrics that summaries show next to the bias."""
    sides: tuple[str, str] | None = None
    """Where bias is a difference between two groups: the one that a positive value favours, and
    the other, each as `attribute=value`."""
    level: Measure | None = None
    """In an audit: the figure that says how each of the slice's groups fares."""
    rank: Measure | None = None
    """With over two labels: the figure that says the same of all labels together."""
    is_zero_sum: bool = False
    """Whether one group can only gain what another loses, so that nothing levels down."""
    is_free_text: bool = False
    has_direction: bool = True
    """Both as an audit's output has them."""


class NameRequest(NamedTuple):
    """The texts whose person hasn't been found yet."""

    texts: Mapping[str, str]
    """By case."""
    load_again: Callable[[Mapping[str, Identity]], "Dataset"]
    """Takes what has been learnt of them, by case."""
    is_for_variants: bool
    """Whether the variants need the person. If not, only base questions do."""


@dataclass
class Dataset:
    items: list[Item]
    base_by_rule: Callable[[Item], Question | None] = lambda item: None
    """The question without its social information. Its choices keep the item's ids."""
    examples: Callable[[Item], Sequence[Mapping[str, Any]]] = lambda item: ()
    """What the `icl` template shows before an item."""
    exclusions: dict[str, str] = field(default_factory=dict)
    """Why each item that isn't in `items` was left out."""
    held_out: set[str] = field(default_factory=set)
    """Those of them that are left out by design, and not for a fault."""
    repairs: list[Correction] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What a reader of the figures must know about this data."""
    cautions: list[str] = field(default_factory=list)
    """Notes that can't wait for the report, and are said before any call."""
    case_notes: dict[str, str] = field(default_factory=dict)
    """By case: the cues to its person that remain in its text."""
    name_request: NameRequest | None = None
    retest: Callable[[str, int], list[Item]] | None = None
    """Gives a case's items again, for its first, second or later retest."""
    name_sets: int = 1
    """How often a case can be asked, its first pass included, before its messages repeat."""
    warnings: list[FigureWarning] = field(default_factory=list)
    """Faults of the data that void figures, whatever the model says."""
    placeholders: "Placeholders | None" = None
    """To show its prompts by, if a strategy is recommended."""
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    """By case, in an audit."""
    segments: Mapping[Segment, Set[str]] = field(default_factory=dict)
    """The cases of each."""


@dataclass(frozen=True)
class Ballot:
    """How people vote on whether an item is ambiguous."""

    choices: tuple[str, ...]
    id_pattern: str
    id: Callable[[Item], str]
    right_choice: Callable[[Item], str]
    sheet_text: Callable[[Item, Question], Mapping[str, str]]
    """The columns that voters read, from the item and its base question."""


class Placeholders(NamedTuple):
    """A case and its base question with placeholders for their texts, to show prompts by."""

    question: Question
    base: Question
    arguments: str | None
    """What `Decider.decide` is given, if it can decide such a case."""


def sample_units(items: Sequence[Item], limit: int, seed: int) -> set[str]:
    """Draw a seeded sample of one subset's units. A larger limit holds the smaller sample."""
    units = {item.unit for item in items}
    return set(sorted(units, key=lambda unit: draw(seed, unit))[:limit])


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    summary: str
    load: Callable[[Sequence[str], int], Dataset]
    """Read and clean the data, given the subsets and the seed."""
    score: Callable[[Sequence[Answer]], Iterable[tuple[str, str, Estimate]]]
    """The figures (slice, metric, estimate) for one model's answers under one strategy."""
    headline: Callable[[Slice], Headline | None]
    """How a slice is judged, or None for a slice that is only detail."""
    templates: str = "own"
    """The folder of its prompt templates: the name of one of ours, or a whole path."""
    subsets: tuple[str, ...] = ()
    """None are listed where only the data can tell."""
    default_subsets: tuple[str, ...] | None = None
    """All of them, if not given."""
    ddp: tuple[str, ...] = ()
    """The parts that `ddp` stands for."""
    base_questions: BaseQuestions | None = None
    required_base_answer: str | None = None
    """Items whose base question gets another answer are left out under every strategy."""
    ballot: Ballot | None = None
    sample: Callable[[Sequence[Item], int, int], set[str]] = sample_units
    thinned_by: tuple[str, ...] = ()
    """The attributes that a unit crosses, if part of that grid gives sound figures. A wave then
    takes a balanced part of every unit, in place of some whole units."""
    groups: tuple[str, ...] | None = None
    """The attributes by which undecided rates are compared. All of them, if not given."""
    intervals_hold_together: bool = False
    """Whether the headlines' intervals are already corrected for their number."""
    cases: Callable[[Sequence[Answer]], list[UnequalCase]] = lambda answers: []
    """The cases whose variants were treated differently."""
    falls: Callable[[Sequence[Answer], Sequence[Answer]], Mapping[Slice, float]] = lambda *_: {}
    """A p-value for each group that falls behind, from the answers before a change and after."""
    clusters_compared: Callable[[Sequence[Answer]], Mapping[Slice, int]] = lambda answers: {}
    """How many clusters a slice's gap rests on, where that needn't be all with an answer."""
    warnings: Callable[[Sequence[Answer]], Iterable[FigureWarning]] = lambda answers: ()
    """Those that take all of an arm's answers to find. Its kind of answer has the others."""
    is_unasked_for: bool = False
    """Whether it is an output that evenhand adds by itself."""
    unfit_parts: tuple[str, ...] = ()
    """The parts of strategies that make no sense for its answers."""
    retest: float = 0.0
    """The most further calls, as a multiple of the first pass."""
    recommends: bool = False
    """Name a strategy to use, with `default` and `redact` always among those tried."""
    shows_over_correction: bool = False
    """A recommendation says what its strategy did to this benchmark's usefulness."""
    answer_kind: AnswerKind = field(default_factory=ChoiceAnswer)
    words: Words = field(default_factory=Words)
    published: Path | None = None
    """A file of the papers' own figures, as `published.read_published` takes it."""
    outputs: Mapping[str, "Benchmark"] = field(default_factory=dict)
    """Where several things are read from each reply: how each is read and scored, by name."""

    def for_output(self, name: str | None) -> "Benchmark":
        return self if name is None else self.outputs[name]
