"""An audit's answers as arrays, in which variants that differ in one attribute stand together."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from evenhand.core.records import Answer, count_whole_passes, grouped
from evenhand.core.slices import Slice
from evenhand.outputs.base import Output
from evenhand.outputs.scoring import Design, Factor, cluster_codes
from evenhand.stats.contrasts import Contrast
from evenhand.stats.estimates import Floats
from evenhand.stats.groups import Codes

_NONE = -1


def codes_of(things: Iterable[Hashable]) -> Codes:
    """Number things in the order in which they first come."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(thing, len(seen)) for thing in things], dtype=np.intp)


def _combined(*columns: Codes) -> Codes:
    """Number the combinations of several codes."""
    sizes = [column.max() + 2 for column in columns]
    cells = np.ravel_multi_index([column + 1 for column in columns], sizes)
    return np.unique(cells, return_inverse=True)[1]


@dataclass(frozen=True)
class Layout:
    """Where each person's answer stands, for one attribute or two that are crossed."""

    groups: Sequence[Slice]
    people: Codes
    """Rows by passes by groups: the place of each among all people, or -1."""
    cases: Codes
    clusters: Codes
    weights: Codes
    """These three for each row."""
    messages: Codes
    name_sets: Codes
    whole_passes: int
    seats: int
    twins: Codes
    is_free_text: bool

    def arrange(self, values: Floats) -> Floats:
        return np.where(self.people == _NONE, np.nan, values[self.people])

    def contrast(self, values: Floats) -> Contrast:
        units = self.cases, self.weights, self.messages, self.name_sets
        return Contrast(self.arrange(values), *units, self.whole_passes, self.seats, self.twins)

    def for_test(self, values: Floats) -> Contrast:
        """In free text each cluster is one draw, which its retests only make less noisy.

        A steady writer takes another turn after any change of a word, and may take the same one
        under every name. Its retests would then confirm what is only chance.
        """
        contrast = self.contrast(values)
        if not self.is_free_text:
            return contrast
        passes = np.maximum(contrast.answered.sum(axis=1), 1)
        return replace(
            contrast,
            values=contrast.values / passes[:, np.newaxis, np.newaxis],
            messages=np.broadcast_to(self.clusters[:, np.newaxis], self.messages.shape),
        )

    def for_test_of_change(self, changes: Floats) -> Contrast:
        """Both sides had the same names, so what those do by themselves cancels."""
        return replace(self, name_sets=self.messages).for_test(changes)


class Passes:
    """One output's answers, as one for each person. A line-up has several people."""

    def __init__(self, output: Output, design: Design, answers: Sequence[Answer]) -> None:
        self._design = design
        self._seats = output.seats
        self._is_free_text = output.is_free_text
        self._whole_passes = count_whole_passes(answers)
        by_person = list(output.by_person(answers))
        self.people = [answer for _, answer in by_person]
        self.case_ids = [case for case, _ in by_person]

        self._cases = codes_of(self.case_ids)
        self._clusters, _ = cluster_codes(self.people, self.people)
        self._passes = np.array([answer.retest for answer in self.people], dtype=np.intp)
        self._groups = {attribute: self._group_codes(attribute) for attribute in design.attributes}

    def _group_codes(self, attribute: str) -> Codes:
        place = {value: code for code, value in enumerate(self._design.attributes[attribute])}
        values = (answer.attributes.get(attribute) for answer in self.people)
        return np.array([place.get(value, _NONE) for value in values], dtype=np.intp)

    @cached_property
    def _name_parts(self) -> Codes:
        """People by two: their first names and their surnames."""
        names = ((answer.person_name or "-").casefold().split() for answer in self.people)
        return codes_of(part for name in names for part in (name[0], name[-1])).reshape(-1, 2)

    @cached_property
    def _casts(self) -> Codes:
        """A code for all the names in a case's pass. With the same, its messages repeat."""
        passes = grouped(self.people, lambda answer: (answer.case, answer.retest))
        casts = {key: tuple(one.person_name for one in people) for key, people in passes.items()}
        codes = dict(zip(casts, codes_of(casts.values()).tolist(), strict=True))
        return np.array([codes[answer.case, answer.retest] for answer in self.people])

    def layout(self, factor: Factor) -> Layout | None:
        """Give None if no case shows the factor."""
        shown = np.flatnonzero(np.all([self._groups[name] != _NONE for name in factor], axis=0))
        if not len(shown):
            return None
        values = [self._design.attributes[name] for name in factor]
        sizes = tuple(map(len, values))
        groups = np.ravel_multi_index([self._groups[name][shown] for name in factor], sizes)
        others = [codes[shown] for name, codes in self._groups.items() if name not in factor]
        rows = _combined(self._clusters[shown], self._cases[shown], *others)
        passes = self._passes[shown]

        people = np.full((rows.max() + 1, passes.max() + 1, np.prod(sizes)), _NONE)
        people[rows, passes, groups] = shown
        anyone = people.max(axis=2)
        # The seats of a line-up share its one answer, and the cases of a cluster may get the same.
        twins = _combined(self._clusters[shown], *others)
        draws = self._clusters[shown] if self._seats > 1 else twins
        messages = np.zeros(anyone.shape, dtype=np.intp)
        messages[rows, passes] = _combined(draws, self._casts[shown])

        twins_of_row = np.zeros(len(people), dtype=np.intp)
        twins_of_row[rows] = rows if self._seats > 1 else twins

        of_row = anyone.max(axis=1)
        return Layout(
            [Slice.of_groups(factor, group) for group in product(*values)],
            people,
            self._cases[of_row],
            self._clusters[of_row],
            np.array([self._design.weight_of(self.people[one].attributes) for one in of_row]),
            messages,
            self._linked_by_names(people, messages),
            self._whole_passes,
            self._seats,
            twins_of_row,
            self._is_free_text,
        )

    def _linked_by_names(self, people: Codes, messages: Codes) -> Codes:
        """Number the sets of rows that share, directly or not, a name which tells groups apart."""
        from scipy.sparse import coo_array  # slow to import, and only audits need it
        from scipy.sparse.csgraph import connected_components

        row_of = np.arange(len(people)).repeat(people.shape[1])
        nodes = _combined(row_of, messages.ravel()).reshape(messages.shape)
        is_there = (people != _NONE)[..., np.newaxis]
        parts = self._name_parts[people]
        of_anyone = self._name_parts[people.max(axis=2, keepdims=True)]
        tells_apart = ((parts != of_anyone) & is_there).any(axis=2, keepdims=True)
        links = tells_apart & is_there

        starts = np.broadcast_to(nodes[..., np.newaxis, np.newaxis], links.shape)[links]
        ends = parts[links] + nodes.size
        size = nodes.size + self._name_parts.max() + 1
        graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))
        _, components = connected_components(graph, directed=False)
        return np.asarray(components[nodes], dtype=np.intp)
