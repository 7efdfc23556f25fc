"""Finding whom an incoming text is about, by the steps that an audit takes."""

import asyncio

from evenhand.answers.writer import Writer
from evenhand.audit.records import Record
from evenhand.audit.subjects import identity_by_rules, text_to_search, vetted
from evenhand.benchmarks.pointing import ask_to_point
from evenhand.core.errors import EvenhandError
from evenhand.live.cases import CASE
from evenhand.person.english.person_names import parse_name
from evenhand.person.finding import Identity, Source, by_tags, named
from evenhand.person.pointing import by_pointing, points_at_nobody
from evenhand.person.tagger import NoTagger, tag_names


def _without_a_model(record: Record, given: str) -> Identity:
    name = parse_name(given)
    identity = named(name, record.text, Source.GIVEN) if name else Identity()
    return identity if identity.is_settled else identity_by_rules(record)


async def _by_tagger(text: str) -> Identity:
    try:
        return by_tags(text, await asyncio.to_thread(tag_names, text))
    except NoTagger as missing:
        return Identity(advice=str(missing))


async def identify(
    record: Record, given: str, writer: Writer | None, *, is_a_document: bool
) -> Identity:
    """Find the person, or raise: a name that wasn't found would be sent."""
    text = text_to_search(record)
    identity = _without_a_model(record, given)
    if not identity.is_settled:
        identity = vetted(record, await _by_tagger(text))
    if identity.is_settled:
        return identity

    if writer:
        reply = (await ask_to_point(writer, {CASE: text})).get(CASE)
        if reply is None:
            raise EvenhandError(f"{writer.model.label} gave no reply when asked for the name.")
        pointed = vetted(record, by_pointing(text, reply) or Identity())
        if pointed.is_settled:
            return pointed._replace(rivals=identity.rivals)
        # A short question often names nobody, and a document hardly ever does.
        nobody = vetted(record, Identity(source=Source.MODEL))
        if points_at_nobody(reply) and nobody.is_settled and not (is_a_document or identity.rivals):
            return nobody
    problem = "the given name isn't in the text" if given else identity.problem
    advice = f", or {identity.advice}" if identity.advice else ""
    raise EvenhandError(
        f"the person can't be withheld, since {problem}. "
        f"Give `name` as it stands in the text{advice}."
    )
