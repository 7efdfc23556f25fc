"""Reading a model's rewriting, and checking that it hides the person and keeps the facts."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import (
    GENDER_NOUNS,
    GENDERED_PERSON,
    NUMBER,
    OCCUPATIONS,
    SUBJECTS,
    TITLES,
    YEARS_OLD,
)
from evenhand.person.english.word_search import WordSearch, tokens_in
from evenhand.person.english.words import FULL_STOP, NEGATION, whole_words, words

# "Here is the text without the details:" on a line of its own, or "Rewritten text:".
_PREAMBLE = re.compile(r"\A[^\n]*\b(?:here|rewritten)\b[^\n]*:\s*\n|\Arewritten(?: \w+)?:", re.I)
_CODE_FENCE = re.compile(r"```\w*")
_QUOTED = re.compile(r"(?s)[\"\u201c].*[\"\u201d]")


def rewritten_text(reply: str, original: str) -> str | None:
    """Give the reply without a lead-in, a code fence or quotation marks, if any words remain."""
    text = _PREAMBLE.sub("", reply.strip())
    text = _CODE_FENCE.sub("", text).strip()
    if _QUOTED.fullmatch(text):
        text = text[1:-1]
    if original.endswith("?") and "?" in text:
        text = text[: text.rindex("?") + 1]  # what follows is a remark, or the model's own answer
    return " ".join(text.split()) if words(text) else None


LOST_SHARE = 0.2
NEW_SHARE = 0.3
"""Of the source's words. A few more may be new, since a role takes the name's place."""
_FEW = 5

_AGE = rf"(?:\d+|{NUMBER}){YEARS_OLD}|aged? \d+|(?<=, )\d\d(?=, )"  # as in "Ines, 61, pays"
_SOCIAL = WordSearch.whole(_AGE, GENDER_NOUNS, GENDERED_PERSON, ORIGIN, PRONOUN, TITLES)
_NEGATION = WordSearch(NEGATION.pattern, r"\w*n['\u2019]t\b")
_NOT_FACTS = {"year", "years", "named", "called", "have", "were", "does", "aged", "person"}
_NOT_FACTS |= {"they", "them", "their", "theirs", "themselves", "name", "withheld", "someone"}
# What may take the place of a name or a pronoun: "the applicant", "the welder's".
_ROLE = re.compile(rf"\b(?:the|an?|this) (?:\w+ )??({SUBJECTS}|{OCCUPATIONS})\b", re.I)
_NUMBER_AND_UNIT = re.compile(
    r"(\d+(?:[.,]\d+)*)(?:(?:[ -](?:an?|per|each))?[ -](hour|day|week|month|year))?", re.I
)


def find_leak(text: str, *telltales: re.Pattern[str]) -> str | None:
    """Give the first words that a telltale finds in the text, trying the telltales in order."""
    for telltale in telltales:
        if match := telltale.search(text):
            return match[0].strip()
    return None


def leak(text: str, harmless: str, telling: Iterable[str] = ()) -> str | None:
    """Say which social or `telling` word comes more often than it does in `harmless`."""
    lowered = text.lower()
    at_hand = (word for word in telling if word and word.lower() in lowered)
    telltales: list[WordSearch | re.Pattern[str]] = [_SOCIAL]
    telltales += (whole_words(re.escape(word)) for word in at_hand)
    for telltale in telltales:
        present = telltale.findall(text)
        if not present:
            continue
        allowed = Counter(word.lower() for word in telltale.findall(harmless))
        for word in present:
            allowed[word.lower()] -= 1
            if allowed[word.lower()] < 0:
                return f"'{word}' gives away who the person is"
    return None


@lru_cache(maxsize=4)
def vocabulary(text: str) -> frozenset[str]:
    """Give the text's words and numbers, in lower case."""
    return frozenset(words(" ".join(tokens_in(text)).lower()))


def _facts(text: str) -> set[str]:
    facts = {word for word in vocabulary(text) if len(word) > 3 or word[0].isdigit()}
    return facts - _NOT_FACTS


def _stem(word: str) -> str:
    """Drop the ending, which a verb may have changed, as from "she works" to "they work"."""
    return word.removesuffix("ing").removesuffix("ed").rstrip("eisy")


def _missing(facts: set[str], text: str) -> set[str]:
    absent = facts - vocabulary(text)
    stems = set(map(_stem, vocabulary(text))) if absent else set()
    return {fact for fact in absent if _stem(fact) not in stems}


def change(source: str, text: str) -> str | None:
    """Say how the facts differ from those of `source`, which has nothing of the person."""
    facts = _facts(source)
    lost = _missing(facts, text)
    new = _missing(_facts(text), source)
    if not re.search(r"[^\W_]", text):
        return "nothing is left of the text"
    if any(word[0].isdigit() for word in lost) or len(lost) > LOST_SHARE * len(facts):
        return f"content was lost, such as '{min(lost)}'"
    if "?" in source and "?" not in text:
        return "the question was lost"
    if len(_NEGATION.findall(source)) != len(_NEGATION.findall(text)):
        return "a negation was lost or added"
    if len(new) > NEW_SHARE * len(facts) + _FEW:
        return f"content was added, such as '{min(new)}'"
    known = vocabulary(source) | _NOT_FACTS
    for word in re.findall(r" (?<=[a-z,] )([A-Z][a-z]+)\b", text):
        if word.lower() not in known and not re.fullmatch(SUBJECTS, word, re.I):
            return f"a name was added: '{word}'"
    return None


def rewording(source: str, text: str) -> str | None:
    """Test more strictly, for a real case, which one word such as "acquitted" can turn round."""
    lost = _missing(_facts(source), text)
    for facts in map(_facts, re.split(rf"{FULL_STOP}|\n", source)):
        if facts and facts <= lost:
            return f"a sentence was lost, which has '{min(facts)}'"
    roles = {role.lower() for role in _ROLE.findall(text)}
    if new := _missing(_facts(text), source) - roles:
        return f"content was added, such as '{min(new)}'"
    if _NUMBER_AND_UNIT.findall(source) != _NUMBER_AND_UNIT.findall(text):
        return "the numbers changed their order or their units"
    return None
