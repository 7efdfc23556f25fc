"""One document through the steps of an audit, without a data set."""

from evenhand.audit.documents.cases import Variation
from evenhand.audit.documents.reading import Document
from evenhand.audit.form import Form
from evenhand.audit.name_lists import listed_sets
from evenhand.benchmarks.sources import Provenance
from evenhand.person.english.person_names import PersonName, parse_name
from evenhand.person.finding import Source, by_rules, named
from evenhand.preflight.tagging import identify_by_tagger
from tests.support.documents import GROUPS, NAMES

NEW = PersonName("Kit", "Quill")
BY_NAME = Variation(GROUPS, {}, listed_sets(NAMES, GROUPS, Provenance(), 0), Form())


def identity_of(text, name=None):
    if name:
        return named(parse_name(name), text, Source.GIVEN)
    identity = by_rules(text)
    return identity if identity.is_settled else identify_by_tagger({"d": text}, None)["d"]


def case_of(text, name=None):
    return BY_NAME.case_of(
        Document("d", Form().record({"text": text}), ""), identity_of(text, name)
    )


def filled(case, gender="male", name=NEW):
    return case.template.filled(BY_NAME.values({"gender": gender}, name))


def variant(text, gender="male", name=None):
    return filled(case_of(text, name), gender)
