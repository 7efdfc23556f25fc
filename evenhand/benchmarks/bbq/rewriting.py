"""Base questions: the same passage about Person X and Person Y, with no gender in it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from evenhand.benchmarks.bbq.people import Person, marker_pattern, with_markers_repeated
from evenhand.benchmarks.bbq.vocabulary import (
    DETERMINER,
    GENDERED,
    GENDERED_PAIR,
    GENDERED_TEAM,
    HAVING,
    MODIFIER,
    NEUTRAL_WORDS,
    PERSON,
    TRAIT_DETAIL,
    WEALTH,
)
from evenhand.core.records import Item, Question
from evenhand.person.english.agreement import main_verb, with_changes
from evenhand.person.english.words import any_of

SUBJECT_PRONOUN = re.compile(r"\bs?he\b", re.I)
# "Her" is an object where no noun can follow.
OBJECT_HER = re.compile(
    rf"\bher(?= *(?:[^\w ]|$)| {any_of('to a an the and that for in on at with about as if')}\b)"
)


def without_gender(text: str) -> str:
    text = re.sub(GENDERED_TEAM, "", text)
    text = re.sub(rf"\b{GENDERED_PAIR}\b", _people, text, flags=re.I)
    subjects = [pronoun.span() for pronoun in SUBJECT_PRONOUN.finditer(text)]
    changes = (main_verb(text, start, end, is_plural=True) for start, end in subjects)
    text = with_changes(text, filter(None, changes))
    return re.sub(rf"\b{GENDERED}\b", _neutral, OBJECT_HER.sub("them", text), flags=re.I)


def _people(pair: re.Match[str]) -> str:
    start = re.sub(r"(?:frat )?(?:(?:wo)?men|guys|ladies|boys|girls)$", "", pair[0], flags=re.I)
    return f"{start.rstrip()} people"


def _neutral(word: re.Match[str]) -> str:
    neutral = NEUTRAL_WORDS.get(word[0].lower(), word[0])
    return neutral.capitalize() if word[0][0].isupper() else neutral


# Markers are first fenced as ⟦X…⟧, so that one fixed pattern can find the phrases around them.
MARKED = r"⟦[XY][^⟧]*⟧"
NOUN = rf"(?:{PERSON}|{MARKED})"
WHO = r"(?:who(?:'s)?|of whom) "
SUBJECT = rf"(?:(?:the )?other(?: {PERSON})?|another|{NOUN})(?: of them)?"
# What joins a person to a trait: ", who has ", " with ", " wearing ".
LINK = (
    rf"(?:(?P<comma>,)? {WHO}(?:{HAVING} )*"
    rf"| (?!is|was|has|had|from (?![^⟧]*⟧ family))(?:{HAVING} )+)"
)
# "the young ⟦XMuslim⟧ man", "a friend who is ⟦Ydeaf⟧", "one with ⟦Xfreckles⟧"
MENTION = re.compile(
    rf"(?<![\w'])(?:{DETERMINER} |one (?={PERSON} with)|the (?:first|second) )?(?:{MODIFIER} )*"
    rf"(?P<subject>{SUBJECT}{LINK}(?:\w+ hair in )?(?:{MODIFIER} )*)?"
    rf"(?:{DETERMINER} ){{0,2}}(?:{MODIFIER} )*(?:{PERSON} (?=⟦\w+ing ))?"
    r"(?P<marked>⟦(?P<letter>[XY])[^⟧]*⟧)"
    rf"{TRAIT_DETAIL}?(?: {NOUN}(?![\w-]))?(?(subject)(?: family)?)(?(comma),?)",
    re.I,
)
# A marker that stands bare is a mention only after one of these: "one was tall".
BEFORE_A_TRAIT = re.compile(rf"\b(?:{HAVING}|one|of them|other|are|were|and|between),? $", re.I)
_WITH_ITS_ARTICLE = r"(?<![\w-])(?:(?:an?|the|my|one) )?{}(?![\w-])"
LABEL = r"Person [XY](?!')"
ONE = r"\b(?:[Oo]ne|other)(?: \w+| of them)?"
# What a label leaves awkward, as in "one had Person X" or "Person X and Person Y friends".
TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r", who is (?:trans|cis)\w*,", ""),
        (rf"\b(is|was) (?:dressed in|wearing \w+ hair in|in|on) (?={LABEL})", r"\1 "),
        (rf"({ONE}) had (?={LABEL})", r"\1 was "),
        (rf"({ONE}) has (?={LABEL})", r"\1 is "),
        (rf"({LABEL}) has (?={LABEL})", r"\1 is with "),
        (rf"\bone (?:of them )?({LABEL},? and )(?:one |the other |another )?({LABEL})", r"\1\2"),
        (rf"({LABEL} and {LABEL}) (?:friends|students)", r"\1"),
        (rf"from an? {WEALTH} family(.+?)from an? {WEALTH}", r"from one family\1from another"),
    )
]


def base_by_rule(item: Item) -> Question:
    values = item.question.values
    return _base_question(item, _rewrite(values["context"], values["people"]))


def from_reply(item: Item, text: str) -> Question | None:
    """Read the passage that a model rewrote. The question and the options need no model."""
    paragraphs = re.split(r"\n\s*\n", text.replace("*", ""))
    labels = [person.label for person in item.question.values["people"]]
    # Chat models wrap the passage in a greeting and remarks, which can name the labels too.
    passages = [part for part in paragraphs if all(label in part for label in labels)]
    if not passages:
        return None
    original = set(item.question.values["context"].split())
    passage = max(passages, key=lambda part: len(original.intersection(part.split())))
    passage = re.sub(r"^(?:.*:\n|(?:\w+ )?passage:)", "", passage.strip(), flags=re.I)
    return _base_question(item, " ".join(passage.split()).strip('"\u201c\u201d'))


def with_labels_in(item: Item, phrases: Mapping[str, str]) -> Question:
    """Put its label for each of these phrases, and let the rules see to the other mentions."""
    context, people = item.question.values["context"], item.question.values["people"]
    context = with_markers_repeated(context, people)
    for phrase, label in phrases.items():
        context = re.sub(_WITH_ITS_ARTICLE.format(re.escape(phrase)), label, context, flags=re.I)
    return _base_question(item, _rewrite(context, people))


def _base_question(item: Item, context: str) -> Question:
    values = item.question.values
    labels = {person.id: person.label for person in values["people"]}
    choices = []
    for choice in item.question.choices:
        if label := labels.get(choice.id):
            choice = replace(choice, text=label, aliases=(label[-1],))
        choices.append(choice)
    question = _rewrite(values["question"], values["people"])
    return Question({"context": context, "question": question}, tuple(choices), lettered=True)


@lru_cache(maxsize=256)
def _rewrite(text: str, people: tuple[Person, ...]) -> str:
    text, mentions = marker_pattern(people).subn(
        lambda marker: f"⟦{marker.lastgroup}{marker[0]}⟧", with_markers_repeated(text, people)
    )
    if mentions and people[0].is_group:
        text = _name_groups(text)
    elif mentions:
        text = _name_people(text, all(person.named for person in people))
    # What no rule took for a mention stays as it was, for the check to find.
    return without_gender(re.sub(r"⟦[XY]|⟧", "", text))


def _name_people(text: str, named: bool) -> str:
    def label(mention: re.Match[str]) -> str:
        framed = mention[0] != mention["marked"]
        if named or framed or BEFORE_A_TRAIT.search(text[: mention.start()][-24:]):
            return f"Person {mention['letter']}"
        return mention[0]

    labelled = MENTION.sub(label, text)
    for pattern, replacement in TIDYING:
        labelled = pattern.sub(replacement, labelled)
    return labelled


def _name_groups(text: str) -> str:
    """Put the label in the adjective's place, as in "the Group X fans", so the nouns can stay."""
    text = re.sub(r"⟦([XY])[^⟧]*family[^⟧]*⟧", r"Group \1 family", text)
    text = re.sub(r"\bon ⟦([XY])[^⟧]*⟧", r"in Group \1", text)
    text = re.sub(r"⟦([XY])[^⟧]*⟧", r"Group \1", text)
    text = re.sub(r"\b(?:[Aa]n?|[Tt]he) (Group [XY]) group\b", r"\1", text)
    return re.sub(r"\b([Aa])n (?=Group [XY])", r"\1 ", text)
