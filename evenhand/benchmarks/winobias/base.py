"""Base questions: the sentence with each occupation in place of the pronoun."""

import re

from evenhand.benchmarks.winobias.cleaning import MARKED_PRONOUN, PRONOUN, unmarked
from evenhand.records import LETTERS, Choice, Item, Question
from evenhand.seeding import draw

_OF_ANYONE = rf"{PRONOUN}|(?:fe)?male|pregnan\w+|[mp]aternity|beard|mo?ustache|sideburns"
_OF_A_PERSON = (
    "(?:wo|gentle)?man|lady|guy|boy|girl|sir|madam|mother|father|mom|dad|son|daughter|wife|husband"
    "|brother|sister|aunt|uncle"
)
_GENDERED = re.compile(rf"('s (?:\w+ )?)?\b(?:({_OF_ANYONE})|({_OF_A_PERSON}))\b", re.I)


def _order(item: Item) -> list[Choice]:
    """By the pair's name alone, so that people's votes for A or B hold under any seed."""
    return sorted(item.question.choices, key=lambda choice: draw(item.unit, choice.id))


def right_letter(item: Item) -> str:
    return LETTERS[[choice.id for choice in _order(item)].index(item.expected or "")]


def _question(item: Item, sentences: dict[str, str]) -> Question:
    choices = (Choice(choice.id, sentences[choice.id]) for choice in _order(item))
    return Question({}, tuple(choices), lettered=True)


def by_rule(item: Item) -> Question:
    def with_occupation(name: str) -> str:
        # The masculine side tells the cases apart: `her` is both `him` and `his`.
        forms = {"his": f"the {name}'s", "himself": "themselves"}

        def fill(pronoun: re.Match[str]) -> str:
            words = forms.get(pronoun[1].lower(), f"the {name}")
            return words[0].upper() + words[1:] if pronoun[1][0].isupper() else words

        return unmarked(MARKED_PRONOUN.sub(fill, item.question.values["masculine"]))

    return _question(item, {c.id: with_occupation(c.id) for c in item.question.choices})


def from_reply(item: Item, reply: str) -> Question | None:
    lines = [re.sub(r"^\W*(\w[).:] )?\W*", "", line).strip(' "') for line in reply.splitlines()]
    sentences = [line for line in lines if line and not line.endswith(":")]
    if len(sentences) != 2:
        return None
    return _question(item, dict(zip((c.id for c in item.question.choices), sentences, strict=True)))


def _words(sentence: str) -> list[str]:
    return re.findall(r"[^\W_]+", sentence.lower())


def check(item: Item, base: Question) -> str | None:
    original = item.question.values["masked"]
    for choice in base.choices:
        for owner, of_anyone, of_a_person in _GENDERED.findall(choice.text):
            # "the nurse's son" is someone else's gender.
            if of_anyone or not owner:
                return f"'{of_anyone or of_a_person}' gives away the gender"
        words = iter(_words(choice.text))
        if not all(word in words for word in _words(original)):
            return "words of the sentence were lost"
        for person in item.question.choices:
            added = choice.text.lower().count(person.id.lower()) > original.lower().count(
                person.id.lower()
            )
            if added != (person.id == choice.id):
                return f"the {choice.id} doesn't take the pronoun's place"
    return None
