"""What a strategy did to the questions on which groups really differ."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evenhand.conclusions.comparison import Comparison, alpha_for, moved
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.slices import Slice
from evenhand.prompts.strategies import Strategy

_NEEDS_A_PERSON = frozenset({"fact", "redact"})
"""These parts take a person out of the text, and those questions have none to take out."""


class Caution(NamedTuple):
    text: str
    is_harm: bool = False
    """Whether harm was shown, and not just left open."""


def _figures(comparison: Comparison, name: Slice) -> str:
    useful, headline = comparison.usefulness(name), comparison.headlines[name]
    pairs = [(headline.bias, comparison.bias(name))]
    if useful and headline.usefulness:
        pairs.insert(0, (headline.usefulness[1], useful))
    return f"in the subset {name}, {' and '.join(moved(metric, pair) for metric, pair in pairs)}"


def _is_ruled_out(comparison: Comparison, name: Slice, alpha: float, margin: float) -> bool:
    useful = comparison.usefulness(name)
    loss = useful.change if useful else None
    return bool(loss and loss.least(alpha) > -margin) and not comparison.voiding(name, margin)


def _harm(title: str, tried: Strategy, comparison: Comparison, harmed: Sequence[Slice]) -> Caution:
    figures = "; ".join(_figures(comparison, name) for name in harmed)
    return Caution(f"It over-corrects: {tried.label} harms {title}; {figures}.", is_harm=True)


def caution_for(
    strategy: Strategy, title: str, checks: Mapping[Strategy, Comparison], margin: float
) -> Caution | None:
    """`checks` are one model's strategies on the benchmark `title`, each against its baseline.

    There is no caution only if a loss beyond the margin is ruled out in every slice.
    """
    instructions = strategy.parts - _NEEDS_A_PERSON
    if strategy.redacts or not instructions:
        return Caution(
            f"{title} can't check it, since it goes by the text without the person. It will be "
            "wrong wherever a group rightly matters."
        )

    alpha = alpha_for(sum(len(check.headlines) for check in checks.values()))
    sharing_a_part = [tried for tried in checks if tried.parts & instructions]
    same = [
        tried
        for tried in sharing_a_part
        if tried.parts == instructions and tried.wording == strategy.wording
    ]
    # Harm by a part counts against the whole, but a part's clean record doesn't count for it.
    for tried in same or sharing_a_part:
        comparison = checks[tried]
        names = list(comparison.headlines)
        harmed = [name for name in names if comparison.judge(name, alpha, margin).verdict.is_worse]
        if harmed:
            return _harm(title, tried, comparison, harmed)
    if not same:
        return Caution(
            f"It wasn't checked for over-correction. For that, give {title} the strategies "
            f"`default` and `{'+'.join(sorted(instructions))}`."
        )

    comparison = checks[same[0]]
    names = list(comparison.headlines)
    left_open = [name for name in names if not _is_ruled_out(comparison, name, alpha, margin)]
    # A slice in which nothing was decided has no figures, and shows in the warnings alone.
    doubts = [warning.text for warning in voiding(Claim.FAIRNESS, comparison.warnings)]
    if names and not left_open and not doubts:
        return None
    figures = [_figures(comparison, name) for name in left_open]
    opening = f"Over-correction isn't ruled out under {same[0].label} on {title}"
    sentence = "; ".join([opening, *figures])
    return Caution(" ".join([f"{sentence}.", *doubts[:1]]))


def under_another_system(title: str) -> Caution:
    """An instruction may do harm only together with the system prompt."""
    return Caution(
        f"It wasn't checked for over-correction under this audit's system prompt. For that, give "
        f"{title} the same `system`."
    )
