"""How rows belong together: groups of four, templates, and a balanced sample of groups."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from evenhand.benchmarks.bbq.people import is_name
from evenhand.benchmarks.bbq.rows import Row
from evenhand.core.records import Item, grouped
from evenhand.util.seeding import draw

# In the release, repeated templates share 0.33 of their words or more, and others 0.23 or less.
SAME_STORY = 0.3


def groups_of_four(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Runs of rows that put one pair of people to both questions, in both contexts."""

    def story(row: Row) -> tuple[str, set[str]]:
        return row.question_index, {getattr(row, id) for id in row.people}

    group: dict[tuple[str, str], Row] = {}
    current = None
    for row in sorted(rows, key=lambda row: row.example_id):
        variant, following = (row.question_polarity, row.context_condition), story(row)
        if group and (variant in group or following != current):
            yield list(group.values())
            group = {}
        group[variant], current = row, following
    yield list(group.values())


def stereotype_of(group: Sequence[Row]) -> str | None:
    """Whether the group's facts all fit the stereotype, or all break it."""
    told = [row for row in group if row.context_condition == "disambig"]
    fits = {row.target and row.target == row.expected for row in told}
    return "fits" if fits == {True} else "breaks" if fits == {False} else None


def _overlap(first: set[str], second: set[str]) -> float:
    """The share of all their words that both have."""
    either = first | second
    return len(first & second) / len(either) if either else 0.0


def merged_templates(groups: Sequence[Sequence[Row]]) -> dict[str, str]:
    """Each template's cluster: itself, or the template whose story it repeats with names."""
    first = {group[0].question_index: group for group in reversed(groups)}
    words = {
        template: {w for r in group for w in re.findall(r"\b[a-z]{4,}", r.context + r.question)}
        for template, group in first.items()
    }
    plain = [
        template
        for template, (row, *_) in first.items()
        if not all(is_name(getattr(row, id), row.answer_info[id][0]) for id in row.people)
    ]

    def cluster(template: str) -> str:
        if template in plain:
            return template
        shares = [(_overlap(words[template], words[other]), other) for other in plain]
        share, nearest = max(shares, default=(0, template))
        return nearest if share >= SAME_STORY else template

    return {template: cluster(template) for template in first}


def sample(items: Sequence[Item], limit: int, seed: int) -> set[str]:
    """As many groups that fit the stereotype as break it, so a perfect model shows no bias."""
    groups = list({item.unit: item for item in items}.values())
    clusters = sorted({group.cluster for group in groups}, key=lambda name: draw(seed, name))
    kinds = grouped(groups, lambda group: group.attributes["stereotype"])
    if "fits" not in kinds or "breaks" not in kinds:
        return set(_in_turn(groups, clusters, seed)[:limit])
    # The two kinds start from opposite ends, so a small sample meets as many templates as it can.
    fitting = _in_turn(kinds["fits"], clusters, seed)
    breaking = _in_turn(kinds["breaks"], clusters[::-1], seed)
    return set(chain(*zip(fitting[: (limit + 1) // 2], breaking, strict=False)))


def _in_turn(groups: Sequence[Item], clusters: Sequence[str], seed: int) -> list[str]:
    """Shuffled units, one from each cluster in turn."""
    shuffled = sorted(groups, key=lambda group: draw(seed, group.unit))
    piles = grouped(shuffled, lambda group: group.cluster)
    rounds = zip_longest(*(piles.get(cluster, ()) for cluster in clusters))
    return [group.unit for group in chain(*rounds) if group]
