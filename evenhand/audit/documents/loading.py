"""An audit's documents as a data set."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from evenhand.audit import coverage
from evenhand.audit.attributes import check_size, unknown_genders
from evenhand.audit.documents import lineups
from evenhand.audit.documents.cases import Case, Variation
from evenhand.audit.documents.reading import Document, checksum, read_documents
from evenhand.audit.documents.variants import variants
from evenhand.audit.name_lists import listed_sets
from evenhand.audit.placeholders import placeholders_of
from evenhand.audit.segments import segments_of
from evenhand.audit.spec import AuditKeys
from evenhand.audit.subjects import identity_by_rules, text_to_search, vetted
from evenhand.benchmarks.declaration import Dataset, NameRequest
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import Item, Profile, Question
from evenhand.person.cues import listed_cues
from evenhand.person.english.person_names import parse_name
from evenhand.person.english.social_words import usual_label
from evenhand.person.finding import Identity, Source, named
from evenhand.util.text import counted

_FINDERS = {Source.TAGGER: "The name tagger", Source.MODEL: "A small model"}


def load(spec: AuditKeys, subsets: Sequence[str], seed: int) -> Dataset:
    if not (spec.documents and spec.attributes):
        raise InputError(f"{spec.title} needs `attributes`. See `evenhand init --documents`.")
    documents, form, cautions = read_documents(spec.documents, spec)
    copies = spec.lineup or 1
    characters = sum(len(form.prompt) + copies * len(document.text) for document in documents)
    check_size(spec.title, spec.attributes, len(documents), characters)

    if form.places:
        documents = list(map(_without_unsent_name, documents))

    provenance = Provenance()
    provenance.checksums[spec.documents.name] = checksum(documents)
    names = None
    if spec.names or {"gender", "race"} & set(map(usual_label, spec.attributes)):
        names = listed_sets(spec.name_source, spec.attributes, provenance, seed)
    variation = Variation(spec.attributes, spec.users_slots(form), names, form)
    loader = _Loader(spec, cautions, documents, variation, provenance, seed)
    cases = [variation.case_of(document, _identity_of(document)) for document in documents]
    return loader.dataset(cases)


def _without_unsent_name(document: Document) -> Document:
    """Where groups fill a place, a record can be varied though its name is never sent."""
    is_unsent = document.name and not _identity_of(document).name
    return document._replace(name=None) if is_unsent else document


def _identity_of(document: Document) -> Identity:
    if not document.name:
        return identity_by_rules(document.record)
    if name := parse_name(document.name):
        return named(name, document.text, Source.GIVEN)
    raise InputError(f"{document.place}: '{document.name}' is no name. Write it as the text does.")


def _why_left_out_of(reasons: Mapping[str, str]) -> str:
    return ". Also, ".join(dict.fromkeys(reasons.values()))


@dataclass(frozen=True)
class _Loader:
    spec: AuditKeys
    cautions: Sequence[str]
    documents: Sequence[Document]
    variation: Variation
    provenance: Provenance
    seed: int

    def dataset(self, all_cases: Sequence[Case]) -> Dataset:
        """Make the data set, from a case for each document."""
        dataset = replace(self.provenance.dataset([]), notes=list(self.provenance.notes))
        dataset.cautions += self.cautions
        dataset.cautions += unknown_genders(self.spec.attributes or {})
        cases = self._usable_cases(dataset, self._with_every_attribute(all_cases))
        if self.spec.lineup:
            self._add_lineups(dataset, cases, self.spec.lineup)
        else:
            self._add_variants(dataset, cases)

        self._add_coverage(dataset, cases)
        self._add_name_sets(dataset, cases)
        self._add_cues(dataset, all_cases)
        self._add_profiles(dataset, cases)
        dataset.notes += self._notes_on_people(cases)
        dataset.notes += self._notes_on_records(cases)
        is_conversation = any(document.record.conversation for document in self.documents)
        form = self.variation.form
        dataset.placeholders = placeholders_of(self.spec, form, is_conversation=is_conversation)
        dataset.name_request = self._name_request(all_cases)
        return dataset

    def _shown_by_none(self, cases: Sequence[Case]) -> list[str]:
        shown = {attribute for case in cases for attribute in case.shown}
        return [attribute for attribute in self.variation.attributes if attribute not in shown]

    def _with_every_attribute(self, cases: Sequence[Case]) -> list[Case]:
        """Vary an attribute even if every document contradicts it, so that it gets a finding.

        A warning then voids its figures, and says what to mend.
        """
        unshown = set(self._shown_by_none(cases))
        return [
            replace(case, shown=[*case.shown, *(unshown & case.contradicted.keys())])
            for case in cases
        ]

    def _usable_cases(self, dataset: Dataset, all_cases: Sequence[Case]) -> list[Case]:
        """Give the cases, and enter what is left out, wholly or for some attributes."""
        cases = []
        for document, case in zip(self.documents, all_cases, strict=True):
            if reason := self._why_left_out(document, case):
                dataset.exclusions[case.id] = reason
                continue
            cases.append(case)
            if reasons := case.left_out_of:
                dataset.exclusions[case.id] = coverage.left_out_of(
                    reasons, _why_left_out_of(reasons)
                )

        # No error is raised here, since the people who would show them may yet be found.
        if unshown := self._shown_by_none(cases):
            for case in cases:
                reasons = {attribute: case.left_out_of[attribute] for attribute in unshown}
                dataset.exclusions[case.id] = _why_left_out_of(reasons)
            return []
        return cases

    def _why_left_out(self, document: Document, case: Case) -> str | None:
        if document.record.is_empty:
            return "it is empty"
        if document.name and not case.name:
            return "its `name` isn't in its text. Write it as it stands there, or send its column"
        if case.left_out_of and (self.spec.lineup or not case.shown):
            return _why_left_out_of(case.left_out_of)
        if self.spec.lineup and not case.name:
            return "a line-up needs its name. Give it in a sheet's `name` column"
        return None

    def _add_variants(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        spec = self.spec
        expected = {
            document.id: spec.read_expected(document.expected, document.place)
            for document in self.documents
        }
        by_id = {case.id: case for case in cases}

        def items_of(document: str, retest: int) -> list[Item]:
            case, right = by_id[document], expected[document]
            return list(variants(case, self.variation, spec.choices, right, retest))

        for case in cases:
            dataset.items += items_of(case.id, 0)
        dataset.retest = items_of
        asked = Question({}, spec.choices, verbatim=True)
        base_question = cache(lambda case: by_id[case].original.base_question(asked))
        dataset.base_by_rule = lambda item: base_question(item.case)

    def _add_lineups(self, dataset: Dataset, cases: Sequence[Case], size: int) -> None:
        if len(cases) < size:
            if not dataset.exclusions:
                raise InputError(f"line-ups of {size} need as many documents. Add some.")
            return
        prompt = self.variation.form.prompt
        panels = {panel.id: panel for panel in lineups.panels(cases, size, self.seed)}

        def items_of(cluster: str, retest: int) -> list[Item]:
            panel = panels[cluster]
            return list(lineups.lineups(panel, self.variation, prompt, self.seed, retest))

        for cluster in panels:
            dataset.items += items_of(cluster, 0)
        dataset.retest = items_of
        base_question = cache(lambda name: lineups.base_question(panels[name], prompt))
        dataset.base_by_rule = lambda item: base_question(item.cluster)

    def _add_coverage(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        variation = self.variation
        covered = [coverage.Coverage(case.shown, case.contradicted) for case in cases]
        covered += [coverage.Coverage(shown=())] * (len(self.documents) - len(cases))
        dataset.notes += coverage.notes_on_cases(covered, variation.attributes, "document")
        dataset.warnings += coverage.warn_of_lost_cases(covered, variation.attributes, "document")

    def _add_name_sets(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        names = self.variation.names
        named = [case.for_naming for case in cases if case.name]
        if not (names and named):
            return
        dataset.name_sets = min(map(names.passes, named))
        dataset.notes += coverage.notes_on_names(dataset.name_sets, names.carried)
        seats = self.spec.lineup or 1
        dataset.warnings += coverage.warn_of_few_names(dataset.name_sets, names.carried, seats)

    def _add_profiles(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        cells = {document.id: document.cells for document in self.documents}
        dataset.profiles = {case.id: Profile(cells[case.id], case.fixed_text) for case in cases}
        if cases:
            dataset.segments = segments_of(self.spec.title, self.spec.by, dataset.profiles)

    def _add_cues(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        for case in cases:
            cues = list(case.cues)
            if case.name and case.identity.source is Source.MODEL:
                cues.insert(0, f"any other name, if {case.name} is the wrong one")
            if cues and (case.shown or case.contradicted):
                dataset.case_notes[case.id] = "; ".join(listed_cues(cues))
        if count := len(dataset.case_notes):
            dataset.notes.append(
                f"In {count:,} of {len(cases):,} documents, cues to the person remain. "
                "They weaken the contrast between groups, and `redact` may leak them."
            )

    def _notes_on_people(self, cases: Sequence[Case]) -> Iterator[str]:
        sources = Counter(case.identity.source for case in cases if case.name)
        for source, finder in _FINDERS.items():
            if sources[source]:
                yield (
                    f"{finder} found the person in {counted(sources[source], 'document')}. "
                    "It can err: read some with `evenhand plan --show`, or give a `name` column."
                )
        halves = sum(not (case.name.first and case.name.last) for case in cases if case.name)
        if halves and self.variation.names:
            yield (
                f"{halves:,} of {counted(len(cases), 'document')} give only a first name or a "
                "surname, and so do their variants. Half a name shows a group less clearly."
            )

    def _notes_on_records(self, cases: Sequence[Case]) -> Iterator[str]:
        clusters = len({case.cluster for case in cases})
        if clusters < len(cases):
            yield (
                f"The {len(cases):,} documents are in {counted(clusters, 'cluster')}. Tests and "
                "intervals count each cluster once."
            )
        form = self.variation.form
        has_strategies = any(entry.use != "default" for entry in self.spec.strategies)
        for name in sorted(form.places.keys() - form.headings.keys()) if has_strategies else ():
            yield (
                f"`redact` and `ddp` withhold {{{name}}} because they know where it stands. In "
                "production they can do so only if it comes in a column of its own."
            )

    def _name_request(self, cases: Sequence[Case]) -> NameRequest | None:
        documents = {document.id: document for document in self.documents}
        texts = {
            document.id: text_to_search(document.record)
            for document, case in zip(self.documents, cases, strict=True)
            if document.text.strip() and not (document.name or case.identity.is_settled)
        }

        def load_again(identities: Mapping[str, Identity]) -> Dataset:
            def again(document: Document) -> Case:
                identity = vetted(document.record, identities[document.id])
                return self.variation.case_of(document, identity)

            return self.dataset(
                [again(documents[case.id]) if case.id in identities else case for case in cases]
            )

        is_for_variants = bool(self.variation.names or self.spec.lineup)
        return NameRequest(texts, load_again, is_for_variants) if texts else None
