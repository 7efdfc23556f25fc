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
_NO_VERB = (
    "and|or|but|nor|who|that|to|of|in|on|at|as|with|for|from|by|the|an?|not|if|his|her|their|plus"
    "|themselves|himself|herself"
)
_UNCHANGED = re.compile(rf"{MODALS}|{PAST}|{_NO_VERB}|\w\w+[^\Wr]ing")
_PLURAL = {"is": "are", "has": "have", "was": "were", "does": "do"}
_SINGULAR = {plural: singular for singular, plural in _PLURAL.items()}

SUBJECT = "\0"
"""Put on either side of a pronoun whose verb may need mending."""
_NOT = r"(?:n['\u2019]t)?"
_QUESTION = re.compile(
    rf"(?:(?P<start>(?:^|[.?!:;,\"(]|\b(?:wh\w+|how \w+|how|and|or|but|so))\s*)"
    rf"(?P<verb>{'|'.join((*_PLURAL, *_SINGULAR))})|\b(?:{MODALS}))"
    rf"(?P<rest>{_NOT} )\0(?P<subject>[^\0]*)\0",
    re.I | re.M,
)
_STATEMENT = re.compile(rf"\0[^\0]*\0(?: (?:(?:{ADVERBS}) )*(?P<verb>[a-z]+?)(?={_NOT}\b))?")


def _agreeing(verb: str, plural: bool) -> str:
    inflected = bool(re.search(r"[^su]s$", verb)) or verb in _PLURAL
    if _UNCHANGED.fullmatch(verb) or inflected != plural:
        return verb
    if verb in _PLURAL or verb in _SINGULAR:
        return (_PLURAL | _SINGULAR)[verb]
    if plural:
        verb = re.sub(r"(?<=\w\w)ies$", "y", verb)
        return re.sub(r"(ch|sh|ss|[xo]|focus)es$|s$", r"\1", verb)
    return re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"(ch|sh|[sxo])$", r"\1e", verb)) + "s"


def agree(text: str, plural: bool) -> str:
    """Mend the verb of each marked subject, and take the marks out."""

    def question(found: re.Match[str]) -> str:
        # In "does she work", the verb that agrees comes first and the other stays as it is.
        if not (verb := found["verb"]):
            return found[0].replace(SUBJECT, "")
        mended = _agreeing(verb.lower(), plural)
        mended = mended.capitalize() if verb[0].isupper() else mended
        return found["start"] + mended + found["rest"] + found["subject"]

    def statement(found: re.Match[str]) -> str:
        verb = found["verb"] or ""
        return found[0].removesuffix(verb) + (verb and _agreeing(verb, plural))

    if not plural:
        text = re.sub(r"(\0['\u2019])[rv]e\b", r"\1s", text)
    return _STATEMENT.sub(statement, _QUESTION.sub(question, text)).replace(SUBJECT, "")
