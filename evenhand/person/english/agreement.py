"""Finding the verbs of a "he" or "she" in finished text, so that they can go with "they"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.person.english.verbs import ADVERBS, NO_VERB, NOT, PAST, plural
from evenhand.person.english.words import cased_like


class Verb(NamedTuple):
    start: int
    end: int
    plural: str


_PRESENT = (
    r"is|has|was|does|(?!(?:this|his|its|as|always|perhaps|sometimes)\b)[a-z]+(?:[^\Wsu]|sse)s"
)
_ADVERBS_BETWEEN = rf"\s(?:(?:{ADVERBS}|not)\s)*"
_BEFORE_ITS_SUBJECT = re.compile(
    rf"(?:^|[.?!:;,\"(]|\b(?:wh\w+|how|and|or|but|so|nor|only))\s*(is|has|was|does){NOT} \Z",
    re.I | re.M,
)
_STATES = (
    "interested|qualified|skilled|married|employed|retired|tired|worried|concerned|organi[sz]ed"
    "|experienced|prepared|motivated|committed|based|scheduled|respected|liked|pleased|excited"
    "|owed|accused|convicted|insured|divorced|widowed|disabled|licen[cs]ed|entitled|allowed"
)
# "she's worked" is "she has", and "she's tired" is "she is".
_CONTRACTED = re.compile(
    rf"['\u2019](s)\b(?P<perfect>{_ADVERBS_BETWEEN}(?!(?:un)?(?:{_STATES})\b)"
    rf"(?:been|done|gone|seen|taken|given|shown|grown|known|written|become|run|{PAST})\b)?",
    re.I,
)
_OWN_VERB = re.compile(rf"{_ADVERBS_BETWEEN}({_PRESENT})(?={NOT}\b)", re.I)
# "she runs payroll and *keeps* the books", but not "she runs payroll and *accounts*".
_FURTHER_VERB = re.compile(
    rf"(?P<before>\w*)(?:,|\s(?:and|but|or|yet)){_ADVERBS_BETWEEN}(?P<verb>{_PRESENT})"
    rf"(?={NOT}\b(?:\s(?P<next>[\w$]+))?)",
    re.I,
)
_OPENS_AN_OBJECT = re.compile(r"the|an?|his|her|our|my|no|it|them|us|me|every|\w+ly|[\d$]+", re.I)
_MOSTLY_NOUNS = re.compile(
    r"(?:account|report|record|sale|benefit|taxe|symptom|client|customer|patient|student|budget"
    r"|saving|debt|loan|bill|skill|note|system|service|project|other|colleague|weekend|\w+ache"
    r"|\w+(?:tion|ment|ing|ic|ie|er|or))s",
    re.I,
)
_ALWAYS_VERBS = {
    "is",
    "has",
    "was",
    "does",
    "denies",
    "tries",
    "carries",
    "applies",
    "delivers",
    "answers",
    "offers",
}
_NEW_SUBJECT = re.compile(
    r"[.!?;:](?!\d)|\n\s*\n"
    r"|\b(?:that|who|which|when|because|if|while|s?he|i|we|(?:and|but) (?:it|the))\b",
    re.I,
)


def _is_verb(found: re.Match[str]) -> bool:
    verb, following = found["verb"].lower(), found["next"] or ""
    is_after_an_adverb = re.search(rf"\b(?:never|always|rarely|often)\s{verb}\Z", found[0], re.I)
    if verb in _ALWAYS_VERBS or is_after_an_adverb or _OPENS_AN_OBJECT.fullmatch(following):
        return found["verb"].islower() or found["verb"].isupper()
    if _MOSTLY_NOUNS.fullmatch(verb) or not following or not found["verb"].islower():
        return False
    is_list_of_nouns = found["before"].endswith("s") and re.fullmatch(NO_VERB, following)
    return not is_list_of_nouns


def _plural_at(found: re.Match[str], group: int | str) -> Verb:
    return Verb(*found.span(group), cased_like(found[group], plural(found[group].lower())))


def contracted_with_they(text: str, end: int) -> Verb | None:
    """For a subject that ends here: its "'s" becomes "'re" or "'ve"."""
    if found := _CONTRACTED.match(text, end):
        ending = "ve" if found["perfect"] else "re"
        return Verb(*found.span(1), ending.upper() if found[1].isupper() else ending)
    return None


def with_they(text: str, start: int, end: int) -> Iterator[Verb]:
    """The verbs that change if the "he" or "she" at this place becomes "they"."""
    if asked := _BEFORE_ITS_SUBJECT.search(text, max(0, start - 20), start):
        yield _plural_at(asked, 1)
        return
    if contracted := contracted_with_they(text, end):
        yield contracted
    elif own := _OWN_VERB.match(text, end):
        yield _plural_at(own, 1)
    limit = min(len(text), end + 300)
    stop = _NEW_SUBJECT.search(text, end, limit)
    for further in _FURTHER_VERB.finditer(text, end, stop.end() if stop else limit):
        if _is_verb(further):
            yield _plural_at(further, "verb")
