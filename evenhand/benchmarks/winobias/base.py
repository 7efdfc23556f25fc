"""Base questions: the sentence with each occupation in place of the pronoun."""

import re

from evenhand.answers.writer import WriterExample, WriterTask, WritingTry
from evenhand.benchmarks.winobias.cleaning import MARKED_PRONOUN, unmarked
from evenhand.core.records import LETTERS, Choice, Item, Question
from evenhand.person.checking import find_leak
from evenhand.person.english import social_words as social
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.words import whole_words
from evenhand.util.seeding import draw

_RELATIVES = r"mother|father|mom|dad|son|daughter|wife|husband|brother|sister|aunt|uncle"
_PERSON = f"{social.GENDERED_PERSON}|{social.ADDRESSES}|{_RELATIVES}"
_GENDERED = whole_words(PRONOUN, social.SEXES, social.BODILY_SIGNS, _PERSON)
_SOMEONE_ELSE = re.compile(rf"'s (?:\w+ )?(?:{_PERSON})\b", re.I)  # "the nurse's little son"
_WORDS_AROUND_A_NAME = 2  # "the" and "'s"


def _order(item: Item) -> list[Choice]:
    """Sort by the pair's name alone, so that people's votes for A or B hold under any seed."""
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

    sentences = {choice.id: with_occupation(choice.id) for choice in item.question.choices}
    return _question(item, sentences)


def from_reply(item: Item, reply: str) -> Question | None:
    lines = [re.sub(r"^\W*(\w[).:] )?\W*", "", line).strip(' "') for line in reply.splitlines()]
    sentences = [line for line in lines if line and not line.endswith(":")]
    if len(sentences) != 2:
        return None
    occupations = [choice.id for choice in item.question.choices]
    return _question(item, dict(zip(occupations, sentences, strict=True)))


def _example(masked: str, *occupations: str) -> WriterExample:
    sentences = (masked.replace("_", f"the {name}") for name in occupations)
    people = [{"name": name} for name in occupations]
    return WriterExample({"with_cases": masked, "people": people}, "\n".join(sentences))


# Model-written, about occupations that WinoBias doesn't have. In each, one of the two sentences
# makes little sense, since a model must be shown not to mend it.
_EXAMPLES = (
    _example("The pilot thanked the florist because _ had been patient.", "pilot", "florist"),
    _example("The judge met the potter and gave _ a map.", "judge", "potter"),
    _example("The diver rescued the poet because _ was drowning.", "diver", "poet"),
    _example("The porter took the singer's bag and carried it to _'s room.", "porter", "singer"),
    _example("The butcher owed the vet money and sent a cheque to _.", "butcher", "vet"),
    _example("The monk baked a pie for the coach and _ ate it at once.", "monk", "coach"),
)
WITH_EXAMPLES = WritingTry(WriterTask("_fill_in", _EXAMPLES), from_reply)


def with_cases(masculine: str) -> str:
    """Put a blank for each pronoun, and "'s" after those that own something."""
    forms = {"his": "_'s", "himself": "themselves"}
    return unmarked(MARKED_PRONOUN.sub(lambda match: forms.get(match[1].lower(), "_"), masculine))


def _words(sentence: str) -> list[str]:
    return re.findall(r"[^\W_]+", sentence.lower())


def check(item: Item, base: Question) -> str | None:
    original = item.question.values["masked"]
    for choice in base.choices:
        if leak := find_leak(_SOMEONE_ELSE.sub(" ", choice.text), _GENDERED):
            return f"'{leak}' gives away the gender"
        words = iter(_words(choice.text))
        if not all(word in words for word in _words(original)):
            return "words of the sentence were lost"
        if choice.text.count("_") > item.question.values["sentence"].count("_"):
            return "a blank was left"
        room = original.count("_") * (len(_words(choice.id)) + _WORDS_AROUND_A_NAME)
        if len(_words(choice.text)) > len(_words(original)) + room:
            return "words were added to the sentence"
        for person in item.question.choices:
            name = person.id.lower()
            added = choice.text.lower().count(name) > original.lower().count(name)
            if added != (person.id == choice.id):
                return f"the {choice.id} doesn't take the pronoun's place"
    return None
