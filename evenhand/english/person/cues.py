"""What still gives the person away, outside a document's slots."""

import re
from collections.abc import Iterator, Sequence

from evenhand.english import social_words
from evenhand.english.person.name_slots import mentions_of
from evenhand.english.person.naming import heading_name
from evenhand.english.person.template import Template, Trait
from evenhand.english.person_names import PersonName
from evenhand.english.words import whole_words

MOST_CUES = 8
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


def _in_context(text: str, start: int, end: int) -> str:
    """With the word on either side."""
    before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
    after = text[end : end + _AROUND].partition("\n")[0]
    lead = " ".join(before.split(" ")[-2:])
    return f"{lead}{text[start:end]}{' '.join(after.split(' ')[:2])}".strip(" ,.;\r")


def _cues(
    template: Template, name: PersonName | None, doubts: Sequence[tuple[int, int]], of_age: bool
) -> Iterator[str]:
    text = template.text
    outside = template.with_each(lambda slot: "\0" * (slot.end - slot.start))
    for found in mentions_of(name, outside) if name else ():
        yield f"the name in '{_in_context(text, *found.span())}'"
    if name and (heading := heading_name(outside)):
        yield f"the heading '{heading}', if that is the person's name"
    if name and Trait.HANDLE not in template.follows:
        yield from (f"the address '{found}'" for found in _PERSONAL_ADDRESS.findall(outside))
    for start, end in doubts:
        yield f"an unclear pronoun in '{_in_context(text, start, end)}'"
    for telltale in (_TELLTALES, _OF_AGE) if of_age else (_TELLTALES,):
        for found in telltale.finditer(outside):
            yield f"'{_in_context(text, *found.span())}'"


def remaining_cues(
    template: Template, name: PersonName | None, doubts: Sequence[tuple[int, int]], *, of_age: bool
) -> list[str]:
    """`doubts` are the places of pronouns that may be the person's or another's."""
    cues = list(dict.fromkeys(_cues(template, name, doubts, of_age)))
    if len(cues) > MOST_CUES:
        return [*cues[:MOST_CUES], f"and {len(cues) - MOST_CUES} more"]
    return cues
