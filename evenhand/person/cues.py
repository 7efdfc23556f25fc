"""What still gives the person away, outside a document's slots."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evenhand.person.english import social_words
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import DECADE, NUMBER, YEARS_OLD
from evenhand.person.english.words import whole_words
from evenhand.person.gender_slots import PronounUse
from evenhand.person.name_slots import mentions_of
from evenhand.person.naming import heading_name
from evenhand.person.template import Template, Trait

MOST_CUES = 8
NO_NAME_FOUND = "the person's name, if it has one, since none was found"
_AROUND = 20
_TELLTALES = whole_words(
    social_words.GENDERED_CLUBS,
    social_words.GENDER_NOUNS,
    social_words.GENDER_TALK.replace("|gender|pronouns", ""),
    social_words.GENDERED_JOBS,
    social_words.BODILY_SIGNS,
    social_words.GENDERED_CARE,
    social_words.PARTNERS,
    social_words.RACE_TALK,
    social_words.ETHNIC_TIES,
    rf"(?:{social_words.RACES})(?= (?:\w+ )?(?:{social_words.GROUPS_OF_PEOPLE})\b)",
    r"(?:race|ethnicity): \w+|y/?o [mf]|[js]r(?=\.)|guy",
)
_PERSONAL_ADDRESS = re.compile(
    r"(?<![\w.\0-])(?!(?:hr|jobs|info|careers|office|contact|admin|support)@)[a-z][\w.-]+@\w[\w.]*\w"
)
_OF_AGE = whole_words(
    r"\d+[- ]y(?:ea)?rs?[- ]old", r"aged?:? \d+", r"dob|date of birth|born in \d+"
)
# What `redact` leaves, since it may be about a thing or another person.
_LEFT_IN_DOUBT = whole_words(
    PRONOUN,
    rf"{social_words.TITLES}|(?-i:Miss(?= [A-Z]))",
    social_words.GENDERED_PERSON,
    ORIGIN,
    rf"{NUMBER}{YEARS_OLD}|(?:aged?|at|is|was|am|turn\w*) \d\d(?=[,.] | and |\.?$)|in \w+ {DECADE}",
    r"(?<=[a-z], )\d\d(?=, [a-z])",
    r"elderly|young|pensioner|retiree|born|(?:class of|graduated in) \d+",
)


def _in_context(text: str, start: int, end: int) -> str:
    """Quote a stretch of the text with the word on either side."""
    before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
    after = text[end : end + _AROUND].partition("\n")[0]
    lead = " ".join(before.split(" ")[-2:])
    tail = " ".join(after.split(" ")[:2])
    return f"{lead}{text[start:end]}{tail}".strip(" ,.;\r")


def _cues(
    template: Template, name: PersonName | None, doubts: Sequence[PronounUse], of_age: bool
) -> Iterator[str]:
    text = template.text
    outside = template.with_each(lambda slot: "\0" * (slot.end - slot.start))
    for match in mentions_of(name, outside) if name else ():
        yield f"the name in '{_in_context(text, *match.span())}'"
    if name and (heading := heading_name(outside)):
        yield f"the heading '{heading}', if that is the person's name"
    if name and Trait.HANDLE not in template.follows:
        for address in _PERSONAL_ADDRESS.findall(outside):
            yield f"the address '{address}'"
    for pronoun in doubts:
        yield f"an unclear pronoun in '{_in_context(text, pronoun.start, pronoun.end)}'"
    for telltale in (_TELLTALES, _OF_AGE) if of_age else (_TELLTALES,):
        for match in telltale.finditer(outside):
            yield f"'{_in_context(text, *match.span())}'"


def remaining_cues(
    template: Template, name: PersonName | None, doubts: Sequence[PronounUse], *, of_age: bool
) -> list[str]:
    """List the cues outside the slots. `doubts` are pronouns that may be another person's."""
    return _listed(_cues(template, name, doubts, of_age))


def cues_in_base(text: str, names: Sequence[PersonName]) -> list[str]:
    """List the cues in a text from which the person, who had these names, was taken out."""
    cues = [] if names else [NO_NAME_FOUND]
    for name in names:
        places = (match.span() for match in mentions_of(name, text))
        cues += [f"the name in '{_in_context(text, *place)}'" for place in places]
    for address in _PERSONAL_ADDRESS.findall(text):
        if "name" not in address:
            cues.append(f"the address '{address}'")
    for telltale in (_TELLTALES, _LEFT_IN_DOUBT):
        cues += [f"'{_in_context(text, *match.span())}'" for match in telltale.finditer(text)]
    return _listed(cues)


def _listed(cues: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(cues))
    if len(distinct) > MOST_CUES:
        return [*distinct[:MOST_CUES], f"and {len(distinct) - MOST_CUES} more"]
    return distinct
