"""An audit's documents as a data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from evenhand.audit.attributes import check_size, unknown_genders
from evenhand.audit.documents import lineups
from evenhand.audit.documents.cases import NO_NAME, Case, Variation
from evenhand.audit.documents.reading import Document, checksum, read_documents
from evenhand.audit.documents.variants import variants
from evenhand.audit.name_lists import NameList
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset, NameRequest
from evenhand.benchmarks.pointing import POINTING
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import Question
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
        names = NameList(spec.name_source, spec.attributes, provenance)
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
        cases = []
        for document in self.documents:
            case = self.variation.case_of(document, names[document.id])
            if reason := self._why_left_out(document, case):
                dataset.exclusions[document.id] = reason
            else:
                cases.append(case)
        if self.spec.lineup:
            self._add_lineups(dataset, cases, self.spec.lineup)
        else:
            self._add_variants(dataset, cases)

        dataset.case_notes = {case.id: "; ".join(case.cues) for case in cases if case.cues}
        dataset.notes += self._notes(dataset, len(cases))
        dataset.name_request = self._name_request(names)
        return dataset

    def _why_left_out(self, document: Document, case: Case) -> str | None:
        if not document.text.strip():
            return "it is empty"
        if document.name and not case.name:
            return "its `name` isn't in its text. Write it as it stands there"
        if self.spec.lineup and not case.name:
            return f"a line-up needs its name, and {NO_NAME}"
        return self.variation.why_unusable(case)

    def _add_variants(self, dataset: Dataset, cases: Sequence[Case]) -> None:
        spec = self.spec
        expected = {
            document.id: spec.read_expected(document.expected, document.place)
            for document in self.documents
        }
        for case in cases:
            dataset.items += variants(
                case, self.variation, spec.choices, expected[case.id], self.seed
            )
        originals = {case.id: case.original for case in cases}
        asked = Question({}, spec.choices, verbatim=True)
        base_question = cache(lambda case: originals[case].base_question(asked))
        dataset.base_by_rule = lambda item: base_question(item.cluster)

    def _add_lineups(self, dataset: Dataset, cases: Sequence[Case], size: int) -> None:
        if len(cases) < size:
            if not dataset.exclusions:
                raise InputError(f"line-ups of {size} need as many documents. Add some.")
            return
        panels = {panel.id: panel for panel in lineups.panels(cases, size, self.seed)}
        for panel in panels.values():
            dataset.items += lineups.lineups(panel, self.variation, self.prompt, self.seed)
        base_question = cache(lambda name: lineups.base_question(panels[name], self.prompt))
        dataset.base_by_rule = lambda item: base_question(item.cluster)

    def _notes(self, dataset: Dataset, used: int) -> Iterator[str]:
        if dataset.exclusions:
            yield f"{len(dataset.exclusions):,} of {len(self.documents):,} documents are left out."
        if dataset.case_notes:
            yield (
                f"In {len(dataset.case_notes):,} of {used:,} documents, cues to the person remain. "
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
