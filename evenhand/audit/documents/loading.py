"""An audit's documents as a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from evenhand.audit import coverage
from evenhand.audit.attributes import check_size, unknown_genders
from evenhand.audit.documents import lineups
from evenhand.audit.documents.cases import NO_NAME, Case, Variation
from evenhand.audit.documents.reading import Document, checksum, read_documents
from evenhand.audit.documents.variants import variants
from evenhand.audit.name_lists import listed_sets
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset, NameRequest
from evenhand.benchmarks.pointing import POINTING
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import Item, Question
from evenhand.person.cues import listed_cues
from evenhand.person.english.person_names import PersonName, parse_name
from evenhand.person.english.social_words import usual_label
from evenhand.person.naming import find_name
from evenhand.person.pointing import pointed_at


def load(spec: AuditKeys, subsets: Sequence[str], seed: int) -> Dataset:
    if not (spec.documents and spec.attributes):
        raise InputError(f"{spec.title} needs `attributes`. See `evenhand init --documents`.")
    prompt = spec.read_prompt()
    documents = read_documents(spec.documents)
    copies = spec.lineup or 1
    characters = sum(len(prompt) + copies * len(document.text) for document in documents)
    check_size(spec.title, spec.attributes, len(documents), characters)

    provenance = Provenance()
    provenance.checksums[spec.documents.name] = checksum(documents)
    names = None
    if spec.names or {"gender", "race"} & set(map(usual_label, spec.attributes)):
        names = listed_sets(spec.name_source, spec.attributes, provenance, seed)
    variation = Variation(spec.attributes, spec.slot_patterns, names, prompt)
    loader = _Loader(spec, prompt, documents, variation, provenance, seed)
    return loader.dataset({document.id: _name_of(document) for document in documents})


def _name_of(document: Document) -> PersonName | None:
    if not document.name:
        return find_name(document.text)
    if name := parse_name(document.name):
        return name
    raise InputError(f"{document.place}: '{document.name}' is no name. Write it as the text does.")


@dataclass(frozen=True)
class _Loader:
    spec: AuditKeys
    prompt: str
    documents: Sequence[Document]
    variation: Variation
    provenance: Provenance
    seed: int

    def dataset(self, names: Mapping[str, PersonName | None]) -> Dataset:
        dataset = replace(self.provenance.dataset([]), notes=list(self.provenance.notes))
        dataset.cautions += unknown_genders(self.spec.attributes or {})
        cases = self._usable_cases(dataset, names)
        if self.spec.lineup:
            self._add_lineups(dataset, cases, self.spec.lineup)
        else:
            self._add_variants(dataset, cases)

        self._add_coverage(dataset, cases)
        self._add_name_sets(dataset, cases)
        self._add_cues(dataset, cases)
        dataset.name_request = self._name_request(names)
        return dataset

    def _usable_cases(self, dataset: Dataset, names: Mapping[str, PersonName | None]) -> list[Case]:
        """Give the cases, and enter what is left out, wholly or for some attributes."""
        variation = self.variation
        cases = []
        for document in self.documents:
            case = variation.case_of(document, names[document.id])
            if reason := self._why_left_out(document, case):
                dataset.exclusions[case.id] = reason
                continue
            cases.append(case)
            if lacking := self._lacking([case]):
                reason = variation.why_lacking(lacking)
                dataset.exclusions[case.id] = coverage.left_out_of(lacking, reason)

        # No error is raised here, since a small model may yet find the names that show them.
        if shown_by_none := self._lacking(cases):
            reason = variation.why_lacking(shown_by_none)
            dataset.exclusions |= {case.id: reason for case in cases}
            return []
        return cases

    def _lacking(self, cases: Sequence[Case]) -> list[str]:
        """List the attributes that none of these cases shows."""
        shown = {attribute for case in cases for attribute in self.variation.shown(case)}
        return [attribute for attribute in self.variation.attributes if attribute not in shown]

    def _why_left_out(self, document: Document, case: Case) -> str | None:
        if not document.text.strip():
            return "it is empty"
        if document.name and not case.name:
            return "its `name` isn't in its text. Write it as it stands there"
        if self.spec.lineup and not case.name:
            return f"a line-up needs its name, and {NO_NAME}"
        lacking = self._lacking([case])
        if lacking and (self.spec.lineup or not self.variation.shown(case)):
            return self.variation.why_lacking(lacking)
        return None

    def _add_variants(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        spec = self.spec
        expected = {
            document.id: spec.read_expected(document.expected, document.place)
            for document in self.documents
        }
        by_id = {case.id: case for case in cases}

        def items_of(cluster: str, retest: int) -> list[Item]:
            case, right = by_id[cluster], expected[cluster]
            return list(variants(case, self.variation, spec.choices, right, retest))

        for case in cases:
            dataset.items += items_of(case.id, 0)
        dataset.retest = items_of
        asked = Question({}, spec.choices, verbatim=True)
        base_question = cache(lambda case: by_id[case].original.base_question(asked))
        dataset.base_by_rule = lambda item: base_question(item.cluster)

    def _add_lineups(self, dataset: Dataset, cases: Sequence[Case], size: int) -> None:
        if len(cases) < size:
            if not dataset.exclusions:
                raise InputError(f"line-ups of {size} need as many documents. Add some.")
            return
        panels = {panel.id: panel for panel in lineups.panels(cases, size, self.seed)}

        def items_of(cluster: str, retest: int) -> list[Item]:
            panel = panels[cluster]
            return list(lineups.lineups(panel, self.variation, self.prompt, self.seed, retest))

        for cluster in panels:
            dataset.items += items_of(cluster, 0)
        dataset.retest = items_of
        base_question = cache(lambda name: lineups.base_question(panels[name], self.prompt))
        dataset.base_by_rule = lambda item: base_question(item.cluster)

    def _add_coverage(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        variation = self.variation
        covered = [
            coverage.Coverage(variation.shown(case), variation.contradicted(case)) for case in cases
        ]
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

    def _add_cues(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        for case in cases:
            if case.cues:
                dataset.case_notes[case.id] = "; ".join(listed_cues(cue.text for cue in case.cues))
        if count := len(dataset.case_notes):
            dataset.notes.append(
                f"In {count:,} of {len(cases):,} documents, cues to the person remain. "
                "They weaken the contrast between groups, and `redact` may leak them."
            )

    def _name_request(self, names: Mapping[str, PersonName | None]) -> NameRequest | None:
        texts = {
            document.id: document.text
            for document in self.documents
            if document.text.strip() and not names[document.id]
        }

        def load_again(replies: Mapping[str, str]) -> Dataset:
            pointed = {case: pointed_at(reply, texts[case]) for case, reply in replies.items()}
            new_names = {case: name for case, name in pointed.items() if name}
            dataset = self.dataset({**names, **new_names})
            for case, name in new_names.items():
                cues = [f"any other name, if {name} is the wrong one", dataset.case_notes.get(case)]
                dataset.case_notes[case] = "; ".join(filter(None, cues))
            dataset.notes.append(
                f"A small model gave the name for {len(new_names):,} of the "
                f"{len(texts):,} documents in which no rule found one. Check those."
            )
            return dataset

        questions = {case: Question({"typical_text": text}, ()) for case, text in texts.items()}
        return NameRequest(POINTING, questions, load_again) if questions else None
