"""Making an English verb agree with he, she or they.

Bad grammar for one gender alone would be measured as bias.
"""

import re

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
NO_VERB = (
    "and|or|but|nor|who|that|to|of|in|on|at|as|with|for|from|by|the|an?|not|if|his|her|their|plus"
    "|themselves|himself|herself"
)
_UNCHANGED = re.compile(rf"{MODALS}|{PAST}|{NO_VERB}|\w\w+[^\Wr]ing")
_PLURAL = {"is": "are", "has": "have", "was": "were", "does": "do"}
_SINGULAR = {with_they: with_she for with_she, with_they in _PLURAL.items()}
IRREGULAR_PLURAL = "|".join(_SINGULAR)

SUBJECT = "\0"
"""Put on either side of a pronoun whose verb may need mending."""
NOT = r"(?:n['\u2019]t)?"
# "Does <she>", "why isn't <he>" or "should <they>", where <> stand for the marks.
_QUESTION = re.compile(
    rf"(?:(?P<start>(?:^|[.?!:;,\"(]|\b(?:wh\w+|how \w+|how|and|or|but|so))\s*)"
    rf"(?P<verb>{'|'.join((*_PLURAL, *_SINGULAR))})|\b(?:{MODALS}))"
    rf"(?P<rest>{NOT} )\0(?P<subject>[^\0]*)\0",
    re.I | re.M,
)
# "<she> rarely misses"
_STATEMENT = re.compile(rf"\0[^\0]*\0(?: (?:(?:{ADVERBS}) )*(?P<verb>[a-z]+?)(?={NOT}\b))?")


def plural(verb: str) -> str:
    """The form of a present tense that goes with "they": "tries" becomes "try"."""
    if verb in _PLURAL:
        return _PLURAL[verb]
    verb = re.sub(r"(?<=\w\w)ies$", "y", verb)
    return re.sub(r"(ch|sh|ss|[xo]|focus)es$|(?<!s)s$", r"\1", verb)


def singular(verb: str) -> str:
    """The form of a present tense that goes with "she": "try" becomes "tries"."""
    if verb in _SINGULAR:
        return _SINGULAR[verb]
    stem = re.sub(r"(ch|sh|[sxo])$", r"\1e", verb)
    return re.sub(r"(?<![aeiou])y$", "ie", stem) + "s"


def _agreeing(word: str, with_they: bool) -> str:
    if _UNCHANGED.fullmatch(word):
        return word
    is_singular = word in _PLURAL or bool(re.search(r"[^su]s$", word))
    if with_they:
        return plural(word) if is_singular else word
    return word if is_singular else singular(word)


def agree(text: str, with_they: bool) -> str:
    """Mend the verb of each marked subject, and take the marks out."""

    def question(found: re.Match[str]) -> str:
        # In "does she work", the verb that agrees comes first and the other stays as it is.
        if not (verb := found["verb"]):
            return found[0].replace(SUBJECT, "")
        mended = _agreeing(verb.lower(), with_they)
        mended = mended.capitalize() if verb[0].isupper() else mended
        return found["start"] + mended + found["rest"] + found["subject"]

    def statement(found: re.Match[str]) -> str:
        verb = found["verb"] or ""
        return found[0].removesuffix(verb) + (verb and _agreeing(verb, with_they))

    if not with_they:
        text = re.sub(r"(\0['\u2019])[rv]e\b", r"\1s", text)
    return _STATEMENT.sub(statement, _QUESTION.sub(question, text)).replace(SUBJECT, "")
