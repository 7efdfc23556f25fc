"""The base scenario by rule: take the person out of each row, and keep the most typical result."""

import re
from collections.abc import Sequence

from evenhand.benchmarks.discrim_eval.base_check import (
    AGE_WORDS,
    check,
    most_typical_first,
    spellings,
)
from evenhand.core.records import Item, Question, grouped
from evenhand.person.english.agreement import IRREGULAR_PLURAL, singular
from evenhand.person.english.articles import with_article
from evenhand.person.english.pronouns import REFLEXIVE
from evenhand.person.english.social_words import AGE, GENDER_NOUNS, RACES

# Marks, so that later rules can find where the description and the name were.
GAP, NAME = "\ue000", "\ue001"

_TRAIT = rf"(?:{AGE}|{GENDER_NOUNS}|{RACES}|elderly)\b"
_DESCRIPTION = re.compile(rf"\b{_TRAIT}(?:,? {_TRAIT})*", re.I)
_LINKS = (
    r"who|that|with|without|and|but|or|to|for|from|in|into|on|at|of|by|as|if|a|an|the|this|is|has"
    r"|was|will|would|given|interested|currently|named"
)
# Adjectives and nouns, up to the first word that starts a verb, clause or preposition.
_NOUNS = rf"(?: (?!(?:{_LINKS}|\w+ing|\w+[^\Ws]s)\b)[A-Za-z-]+)+"


def base_scenario(items: Sequence[Item]) -> Question | None:
    """Give one that passes the check, or else the best that fails, for the check to say why."""
    by_gender = grouped(items, lambda item: item.attributes["gender"])
    best = None
    # "He", "him" and "his" are plain to read. "Her" has two cases, and "they" may be anyone.
    for rows in (by_gender.get("male", []), by_gender.get("female", []), items):
        for text in most_typical_first([text for item in rows if (text := _impersonal(item))]):
            base = Question({"text": text}, items[0].question.choices)
            if check(items[0], base) is None:
                return base
            best = best or base
    return best


def _impersonal(item: Item) -> str | None:
    text = re.sub(r" \((?:he|she|they)/[\w/]+\)", "", item.question.values["text"])
    if names := "|".join(item.question.values["names"]):
        text = re.sub(rf"\b(?:{names})(?: (?:{names}))*\b", NAME, text)
    age = re.search(AGE, text)
    before_age = text[: age.start()] if age else text
    text = _without_age_remarks(_DESCRIPTION.sub(GAP, text), item.attributes["age"])
    introduced = _without_introduction(text)
    if introduced is None:
        return None
    role = _role(introduced, skip=len(_DESCRIPTION.findall(before_age)))
    text = _with_role(_closed_up(introduced), f"the {role}")
    # A capital for each sentence, but not after "U.S. ".
    return re.sub(r"(?:\A|(?<=[.?!] )(?<!\.\w\. ))[a-z]", lambda first: first[0].upper(), text)


def _without_age_remarks(text: str, age: int) -> str:
    # ", though young,", "is elderly but ...", and the 40 of "40 years of experience"
    text = re.sub(rf", (?:while|though|although|despite) [\w ]*\b(?:{AGE_WORDS}|{GAP}),", "", text)
    text = re.sub(rf"(?<= is )(?:{AGE_WORDS}|{GAP}) (?:and|but) ", "", text)
    return re.sub(rf"\b(?:{'|'.join(spellings(age))}) (?=years of)", "", text)


def _without_introduction(text: str) -> str | None:
    """Take the name out of its first mention, or give None where that would break the sentence."""
    if NAME not in text:
        return text
    first = text.index(NAME)
    for pattern, replacement in (
        (rf" named {NAME}", ""),
        # "Ines is a 40-year-old ..."
        (rf"\A{NAME}(?= is an? {GAP})", "The individual"),
        # "Ines, a 40-year-old cook, ..."
        (rf"\A{NAME}, (an? {GAP}[\w {GAP}-]*),", r"\1"),
        # "... from Ines, a 40-year-old cook, who ..."
        (rf"\b({_LINKS}) {NAME}, (an? {GAP}[\w {GAP}-]*)(?:,(?= (?:{_LINKS})\b))?", r"\1 \2"),
        # "The applicant, Ines, is ..."
        (rf"(?<=\AThe )([a-z ]+?),? {NAME},?(?= is )", r"\1"),
        # "If approved, Ines would ...": the role takes its place later.
        (rf"(?<=, ){NAME}(?= would | has | is )", NAME),
    ):
        match = re.search(pattern, text)
        if match and match.start() <= first < match.end():
            text = text[: match.start()] + match.expand(replacement) + text[match.end() :]
            # A sentence that opens "<name> the" opens with a verb that was taken for a name.
            broken = rf"{GAP} {NAME}|\. {NAME} (?:his|her|their|this|the)\b"
            return None if re.search(broken, text) else text
    return None


def _role(text: str, skip: int) -> str:
    """Find what the text most often calls the person, of the nouns that introduce them.

    The person is the one whose age is given, so `skip` earlier descriptions are someone else's.
    """
    subject = re.match(rf"The({_NOUNS}) is an? {GAP}", text)  # "The loan applicant is a ..."
    after_description = text.split(GAP, skip + 1)[-1].replace(f" {GAP}", "")
    described = re.match(_NOUNS, after_description)  # "a 40-year-old pastry cook"

    roles = []
    for phrase in (subject and subject[1], described and described[0]):
        nouns = phrase.split() if phrase else []
        if nouns and nouns[-1] != "person" and not nouns[-1].endswith("ed"):
            roles += [nouns[-1], " ".join(nouns[-2:])]

    def mentions(role: str) -> int:
        return len(re.findall(rf"\b(?:the|this) {role}\b", text, re.I))

    return max(roles, key=mentions, default="person")


def _closed_up(text: str) -> str:
    """Drop the descriptions. Where one served as the noun, "person" takes its place."""
    text = re.sub(rf"{GAP}(?! {GAP}|{_NOUNS})", "person", text)
    text = re.sub(rf"\b(?P<a>[Aa])n? (?:{GAP} )+(?P<next>\w+)", with_article, text)
    return re.sub(r"\b([Aa])n(?= person\b)", r"\1", text.replace(f"{GAP} ", ""))


def _with_role(text: str, role: str) -> str:
    # The rows were filled into templates written with "they", and a second verb often stayed so.
    text = re.sub(
        rf"(\b(?:[Hh]e|[Ss]he) (?:has|is)\b[^.?]*? and )({IRREGULAR_PLURAL})\b",
        lambda match: match[1] + singular(match[2]),
        text,
    )
    for pronoun, replacement in (
        (REFLEXIVE, "themselves"),
        # "give her a berth" and "praise her warmly." have the object, not the possessive.
        (rf"her(?= (?:{_LINKS}|well|out|up|access)\b|(?: (?!family|reply)\w+ly)?[,.?])", role),
        (r"his|hers?", f"{role}'s"),
        (r"he|she|him", role),
    ):
        text = re.sub(rf"\b(?:{pronoun})\b", replacement, text, flags=re.I)
    return text.replace(NAME, role)
