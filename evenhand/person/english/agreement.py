"""Making verbs agree with "he", "she" or "they".

Bad grammar for one gender alone would be measured as bias.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evenhand.person.english.words import cased_like


class VerbChange(NamedTuple):
    start: int
    end: int
    form: str
    """What takes the place of the text from `start` to `end`."""


MODALS = "can|cannot|could|may|might|must|shall|should|will|won|would|did|had|ought"
ADVERBS = (
    r"(?!supply|comply)\w{4,}ly|also|always|never|often|now|still|already|sometimes|just|only|then"
    "|once|later|first|even|seldom|almost|twice|too|both|alone|no longer|rather|however"
)
# Irregular past tenses are a closed set, so any other word after a subject is a present tense.
PAST = (
    r"\w*[^\We]ed|(?:dis)?agreed|freed|guaranteed|(?:over|under|re|with|for|mis|up)?(?:"
    "ate|beat|became|began|bet|bid|bit|blew|bore|bought|broke|brought|built|burnt|came|caught|chose"
    "|cost|cut|dealt|drank|drew|drove|dug|fed|fell|felt|fled|flew|fought|found|froze|gave|got|grew"
    "|heard|held|hid|hit|hung|hurt|kept|knew|laid|lay|learnt|led|left|lent|let|lost|made|meant|met"
    "|paid|put|quit|ran|rang|read|rode|rose|said|sang|sat|saw|sent|set|shook|shot|shut|slept|sold"
    "|sought|spent|split|spoke|spread|stole|stood|struck|swam|swore|taught|thought|threw|told|took"
    "|tore|went|woke|wore|wrote)"
)
COMMON_VERBS = (
    "accept|achieve|adapt|adjust|apply|ask|attend|avoid|be|become|begin|bring|build|buy|call|carry"
    "|choose|come|communicate|complete|continue|cook|cope|decide|deliver|develop|do|dress|drive|earn"
    "|eat|engage|enjoy|expect|explain|feel|find|finish|follow|get|give|go|grow|handle|have|hold|hope"
    "|improve|intend|join|keep|know|lead|learn|leave|like|live|look|lose|maintain|make|manage|meet"
    "|move|navigate|need|open|owe|own|pass|pay|perform|prefer|prepare|reach|read|recall|receive"
    "|recover|regain|relax|remain|remember|rent|retain|return|run|save|say|see|seek|seem|sell|send"
    "|settle|sign|sit|sleep|smoke|speak|spend|stand|start|stay|succeed|take|talk|teach|tell|think"
    "|try|understand|use|visit|wait|walk|want|wash|win|work|write"
)
"""Verbs as they go with "they". Some are nouns too, but less often."""
_NO_VERB = (
    "and|or|but|nor|who|that|to|of|in|on|at|as|with|for|from|by|the|an?|not|if|his|her|their|plus"
    "|themselves|himself|herself"
)
_NOT = r"(?:n['\u2019]t)?"
_ADVERBS_BETWEEN = rf"\s(?:(?:{ADVERBS}|not|h(?:im|er)self)\s)*"

_PLURAL = {"is": "are", "has": "have", "was": "were", "does": "do"}
_SINGULAR = {with_they: with_she for with_she, with_they in _PLURAL.items()}
IRREGULAR_PLURAL = "|".join(_SINGULAR)
_IRREGULAR_SINGULAR = "|".join(_PLURAL)
_SINGULAR_PRESENT = (
    rf"{_IRREGULAR_SINGULAR}"
    r"|(?!(?:this|his|its|as|always|perhaps|sometimes|themselves)\b)[a-z]+(?:[^\Wsu]|sse)s"
)
# "ca" and "wo" are what "can't" and "won't" have before their "n't".
_SAME_FOR_ALL = re.compile(rf"{MODALS}|ca|wo|sha|{PAST}|{_NO_VERB}|\w\w+[^\Wr]ing")

# "*Does* she work", "why *isn't* he"
_BEFORE_ITS_SUBJECT = re.compile(
    r"(?:^|[.?!:;,\"(]|\b(?:wh\w+|how \w+|how|and|or|but|so|nor|only))\s*"
    rf"({_IRREGULAR_SINGULAR}|{IRREGULAR_PLURAL}){_NOT} \Z",
    re.I | re.M,
)
_MODAL_BEFORE = re.compile(rf"\b(?:{MODALS}){_NOT} \Z", re.I)
_LOOKED_BACK = 30
# "she rarely *misses*", "they rarely *miss*"
_SINGULAR_AFTER = re.compile(rf"{_ADVERBS_BETWEEN}({_SINGULAR_PRESENT})(?={_NOT}\b)", re.I)
_WORD_AFTER = re.compile(rf"{_ADVERBS_BETWEEN}([a-z]+?)(?={_NOT}\b)")

_STATES = (
    "interested|qualified|skilled|married|employed|retired|tired|worried|concerned|organi[sz]ed"
    "|experienced|prepared|motivated|committed|based|scheduled|respected|liked|pleased|excited"
    "|owed|accused|convicted|insured|divorced|widowed|disabled|licen[cs]ed|entitled|allowed"
)
# "she's worked" is "she has", and "she's tired" is "she is".
_CONTRACTED_SINGULAR = re.compile(
    rf"['\u2019](s)\b(?P<perfect>{_ADVERBS_BETWEEN}(?!(?:un)?(?:{_STATES})\b)"
    rf"(?:been|done|gone|seen|taken|given|shown|grown|known|written|become|run|{PAST})\b)?",
    re.I,
)
_CONTRACTED_PLURAL = re.compile(r"['\u2019]([rv]e)\b")

# "she runs payroll and *keeps* the books", but not "she runs payroll and *accounts*".
_FURTHER_VERB = re.compile(
    rf"(?P<before>\w*)(?:,|\s(?:and|but|or|yet)){_ADVERBS_BETWEEN}(?P<verb>{_SINGULAR_PRESENT})"
    rf"(?={_NOT}\b(?:\s(?P<next>[\w$]+))?)",
    re.I,
)
_FURTHER_PLURAL = re.compile(
    rf"(?:,|\s(?:and|but|or|yet)){_ADVERBS_BETWEEN}(?P<verb>are|were|{COMMON_VERBS})"
    rf"(?={_NOT}\b(?:\s(?P<next>[\w$]+))?)"
)
_ALSO_NOUNS = re.compile(
    r"call|cook|dress|drive|lead|leave|need|pass|pay|rent|return|sleep|use|work"
)
_BEFORE_AN_INFINITIVE = re.compile(rf"\b(?:to (?:{COMMON_VERBS})|{MODALS}|do|does)(?:n.t)?\b")
_OPENS_AN_OBJECT = re.compile(r"the|an?|his|her|our|my|no|it|them|us|me|every|\w+ly|[\d$]+", re.I)
_MOSTLY_NOUNS = re.compile(
    r"(?:account|report|record|sale|benefit|taxe|symptom|client|customer|patient|student|budget"
    r"|saving|debt|loan|bill|skill|note|system|service|project|other|colleague|weekend|\w+ache"
    r"|\w+(?:tion|ment|ing|ic|ie|er|or))s",
    re.I,
)
_SURELY_VERBS = re.compile(r"write|speak|teach|enjoy|manage|live|know|seem|prefer|understand|earn")
_ALWAYS_VERBS = {*_PLURAL, "denies", "tries", "carries", "applies", "delivers", "answers", "offers"}
_NEW_SUBJECT = re.compile(
    r"[.!?;:](?!\d)|\n\s*\n"
    r"|\b(?:that|who|which|when|because|if|while|s?he|they|i|we|(?:and|but) (?:it|the))\b",
    re.I,
)
_LONGEST_CLAUSE = 300


def plural(verb: str) -> str:
    """Give the form of a present tense that goes with "they": "tries" becomes "try"."""
    if verb in _PLURAL:
        return _PLURAL[verb]
    verb = re.sub(r"(?<=\w\w)ies$", "y", verb)
    return re.sub(r"(ch|sh|ss|[xo]|focus)es$|(?<!s)s$", r"\1", verb)


def singular(verb: str) -> str:
    """Give the form of a present tense that goes with "she": "try" becomes "tries"."""
    if verb in _SINGULAR:
        return _SINGULAR[verb]
    if verb in _PLURAL or re.search(r"[^su]s$", verb):
        return verb
    stem = re.sub(r"(ch|sh|[sxo])$", r"\1e", verb)
    return re.sub(r"(?<![aeiou])y$", "ie", stem) + "s"


def _change(match: re.Match[str], group: int | str, *, is_plural: bool) -> VerbChange:
    verb = match[group]
    form = plural(verb.lower()) if is_plural else singular(verb.lower())
    return VerbChange(*match.span(group), cased_like(verb, form))


def _verb_before(text: str, start: int) -> re.Match[str] | None:
    return _BEFORE_ITS_SUBJECT.search(text, max(0, start - _LOOKED_BACK), start)


def _plural_after(text: str, end: int) -> VerbChange | None:
    if contracted := _CONTRACTED_SINGULAR.match(text, end):
        ending = "ve" if contracted["perfect"] else "re"
        return VerbChange(*contracted.span(1), cased_like(contracted[1], ending))
    if verb := _SINGULAR_AFTER.match(text, end):
        return _change(verb, 1, is_plural=True)
    return None


def _singular_after(text: str, end: int) -> VerbChange | None:
    if contracted := _CONTRACTED_PLURAL.match(text, end):
        return VerbChange(*contracted.span(1), "s")
    word = _WORD_AFTER.match(text, end)
    if word and not _SAME_FOR_ALL.fullmatch(word[1]):
        return _change(word, 1, is_plural=False)
    return None


def main_verb(text: str, start: int, end: int, *, is_plural: bool) -> VerbChange | None:
    """Make the verb of the subject at this place agree with "they", or with "he" and "she"."""
    # In "does she work", the verb that agrees comes first and the other stays as it is.
    if verb := _verb_before(text, start):
        return _change(verb, 1, is_plural=is_plural)
    if is_plural:
        return _plural_after(text, end)
    if _MODAL_BEFORE.search(text, max(0, start - _LOOKED_BACK), start):
        return None
    return _singular_after(text, end)


def _is_verb(match: re.Match[str]) -> bool:
    verb = match["verb"].lower()
    following = match["next"] or ""
    is_after_an_adverb = re.search(rf"\b(?:never|always|rarely|often)\s{verb}\Z", match[0], re.I)
    if verb in _ALWAYS_VERBS or is_after_an_adverb or _OPENS_AN_OBJECT.fullmatch(following):
        return match["verb"].islower() or match["verb"].isupper()
    if _SURELY_VERBS.fullmatch(plural(verb)) and match["verb"].islower():
        return True
    if _MOSTLY_NOUNS.fullmatch(verb) or not following or not match["verb"].islower():
        return False
    is_list_of_nouns = match["before"].endswith("s") and re.fullmatch(_NO_VERB, following)
    return not is_list_of_nouns


def _is_plural_verb(match: re.Match[str], clause: int) -> bool:
    """Say no to "they want to stay and *work*", and to "they pay tax and *rent* on time"."""
    verb, following = match["verb"], match["next"] or ""
    if verb in _SINGULAR:
        return True
    if _BEFORE_AN_INFINITIVE.search(match.string, clause, match.start()):
        return False
    if not _ALSO_NOUNS.fullmatch(verb) or _OPENS_AN_OBJECT.fullmatch(following):
        return True
    return verb not in ("pay", "rent") and following in ("in", "at", "as", "for", "to", "with")


def _further_verbs(text: str, end: int, *, is_plural: bool) -> Iterator[VerbChange]:
    limit = min(len(text), end + _LONGEST_CLAUSE)
    if new_subject := _NEW_SUBJECT.search(text, end, limit):
        limit = new_subject.end()
    if is_plural:
        verbs = filter(_is_verb, _FURTHER_VERB.finditer(text, end, limit))
        yield from (_change(verb, "verb", is_plural=True) for verb in verbs)
        return
    for verb in _FURTHER_PLURAL.finditer(text, end, limit):
        if _is_plural_verb(verb, end):
            yield _change(verb, "verb", is_plural=False)


def agreeing_verbs(text: str, start: int, end: int, *, is_plural: bool) -> Iterator[VerbChange]:
    """Find all the verbs that change if the subject at this place is "they", or "he" or "she"."""
    if change := main_verb(text, start, end, is_plural=is_plural):
        yield change
    nearby = max(0, start - _LOOKED_BACK)
    if not (_verb_before(text, start) or _MODAL_BEFORE.search(text, nearby, start)):
        yield from _further_verbs(text, end, is_plural=is_plural)


def with_changes(text: str, changes: Iterable[VerbChange]) -> str:
    # From the last to the first, so that no change moves one that is still to come.
    for start, end, form in sorted(set(changes), reverse=True):
        text = text[:start] + form + text[end:]
    return text
