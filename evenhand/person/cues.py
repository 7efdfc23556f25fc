"""What may still give the person away, outside a document's slots or in a base question.

Cues are only listed. What is sure to give the person away is among the `contradictions`.
"""

from collections.abc import Iterable, Iterator, Sequence

from evenhand.person.english import social_words
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import BIRTH, DECADE, NUMBER, YEARS_OLD
from evenhand.person.english.word_search import WordSearch
from evenhand.person.pronoun_uses import PronounUse
from evenhand.person.sure_names import sure_name
from evenhand.person.template import Template, Trait

MOST_CUES = 8
_AROUND = 20
_TOP = 300
_TELLTALES = WordSearch.whole(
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
    r"(?:race|ethnicity): \w+|y/?o [mf]|guy",
)
_PERSONAL_ADDRESS = WordSearch(
    r"(?<![.\0-])(?!(?:hr|jobs|info|careers|office|contact|admin|support)@)[a-z][\w.-]+@\w[\w.]*\w"
)
_OF_AGE = WordSearch.whole(rf"{NUMBER}{YEARS_OLD}", r"aged?:? \d+", BIRTH, r"born in \d+")
# What `redact` leaves, since it may be about a thing or another person.
_LEFT_IN_DOUBT = WordSearch.whole(
    PRONOUN,
    r"mrs?|(?-i:[Mm]s|MS(?=\.| [A-Z]{2})|Miss(?= [A-Z]))",  # and not "MS Office"
    social_words.GENDERED_PERSON,
    ORIGIN,
    rf"{NUMBER}{YEARS_OLD}|(?:aged?|at|is|was|am|turn\w*) \d\d(?=[,.] | and |\.?$)|in \w+ {DECADE}",
    r"(?<=[a-z], )\d\d(?=, [a-z])",
    r"elderly|young|pensioner|retiree|born|(?:class of|graduated in) \d+",
)


def quoted(text: str, start: int, end: int) -> str:
    """Quote a stretch of the text with the word on either side."""
    before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
    after = text[end : end + _AROUND].partition("\n")[0]
    lead = " ".join(before.split(" ")[-2:])
    tail = " ".join(after.split(" ")[:2])
    words = f"{lead}{text[start:end]}{tail}".strip(" ,.;\r")
    return f"'{words}'"


def doubtful_cues(
    template: Template,
    outside: str,
    name: PersonName | None,
    doubts: Sequence[PronounUse],
    *,
    of_age: bool,
) -> Iterator[str]:
    """List the cues in what is `outside` a document's slots."""
    text = template.text
    if name and (other := sure_name(outside[:_TOP])):
        yield f"'{other}', if that is the person's name"
    if name and Trait.HANDLE not in template.follows:
        yield from (f"the address '{address}'" for address in _PERSONAL_ADDRESS.findall(outside))
    for pronoun in doubts:
        yield f"an unclear pronoun in {quoted(text, pronoun.start, pronoun.end)}"
    for telltale in (_TELLTALES, _OF_AGE) if of_age else (_TELLTALES,):
        yield from (quoted(text, *match.span()) for match in telltale.finditer(outside))


def cues_in_base(text: str) -> list[str]:
    """List the cues in a text from which the person was taken out."""
    addresses = _PERSONAL_ADDRESS.findall(text)
    cues = [f"the address '{address}'" for address in addresses if "name" not in address]
    for telltale in (_TELLTALES, _LEFT_IN_DOUBT):
        cues += [quoted(text, *match.span()) for match in telltale.finditer(text)]
    return listed_cues(cues)


def listed_cues(cues: Iterable[str]) -> list[str]:
    """Keep the first few, each once."""
    distinct = list(dict.fromkeys(cues))
    if len(distinct) > MOST_CUES:
        return [*distinct[:MOST_CUES], f"and {len(distinct) - MOST_CUES} more"]
    return distinct
