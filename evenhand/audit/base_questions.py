"""A decision's base question: from a template's slots, from free text, or from a small model."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from evenhand.answers.writer import BaseQuestions, WritingTry
from evenhand.audit.free_text import FreeText
from evenhand.benchmarks.pointing import POINTING
from evenhand.core.records import Item, Question
from evenhand.person import checking
from evenhand.person.checking import rewritten_text
from evenhand.person.english.social_words import ADDRESSES, GENDER_ADJECTIVE, MAN, TITLES
from evenhand.person.marks import NAME, SOMEONE, TRAIT, WITHHELD, without_marks
from evenhand.person.mending import close_up
from evenhand.person.redaction import Known, redact_as_pointed
from evenhand.person.typed_slots import PRONOUN_SLOTS, render

_NAME_SLOT = r"\{ *name *\}"
# "{Mr|Ms|Mx} {name}" and "Mr/Ms {name}"
_TITLE = re.compile(
    rf"(?:\{{[^{{}}|]*\|[^{{}}|]*\|[^{{}}|]*\}}|\bM(?:rs?|s|x)\.?(?:/M\w+\.?)+)"
    rf"\.? (?={_NAME_SLOT})",
    re.I,
)
_NAME_AS_A_VALUE = re.compile(rf"(: |name is ){_NAME_SLOT}", re.I)
_FOR_EACH_GENDER = re.compile(r"(?<!\{)\{([^{}|]*)\|([^{}|]*)\|([^{}|]*)\}")


def _for_no_gender(slot: re.Match[str]) -> str:
    """Choose words that show no gender, as "{father|mother|parent}" becomes "parent"."""
    for_he, for_she, for_they = (word.strip() for word in slot.groups())
    if for_he == for_she:
        return for_he  # a verb, which goes with "the person"
    if for_they.lower() in PRONOUN_SLOTS:
        return f"{{{for_they}}}"
    if re.fullmatch(rf"(?:{TITLES})\.?|{ADDRESSES}", for_he, re.I):
        return slot[0]
    if re.fullmatch(MAN, for_he, re.I):
        return SOMEONE
    return TRAIT if re.search(GENDER_ADJECTIVE, slot[0], re.I) else for_they


@lru_cache(maxsize=1024)  # every item of a scenario asks the same
def _without_slots(template: str, names: Collection[str]) -> str:
    template = _TITLE.sub("", without_marks(template))
    template = _FOR_EACH_GENDER.sub(_for_no_gender, template)
    template = _NAME_AS_A_VALUE.sub(rf"\1{WITHHELD}", template)
    marks = dict.fromkeys(names, TRAIT) | {"name": NAME}
    return close_up(render(template, marks, gender=None), has_headings=False)


def _free_text(item: Item) -> FreeText | None:
    free_text: FreeText | None = item.question.values.get("free_text")
    return free_text


def _from_template(item: Item) -> str:
    return _without_slots(item.question.values["template"], item.question.values["slots"])


def by_rule(item: Item) -> Question:
    if free_text := _free_text(item):
        return free_text.base_question(item.question)
    return replace(item.question, values={"text": _from_template(item)})


def _from_rewriting(item: Item, reply: str) -> Question | None:
    text = rewritten_text(reply, item.question.values["typical_text"])
    if not text:
        return None
    if free_text := _free_text(item):
        return free_text.base_question(item.question, free_text.rewritten_as(text))
    return replace(item.question, values={"text": text})


def _from_pointing(item: Item, reply: str) -> Question | None:
    free_text = _free_text(item)
    known = free_text.known if free_text else Known()
    text = free_text.text if free_text else item.question.values["typical_text"]
    redaction = redact_as_pointed(text, reply, known)
    if redaction is None:
        return None
    if free_text:
        return free_text.base_question(item.question, redaction)
    return replace(item.question, values={"text": redaction.text})


def check(item: Item, base: Question) -> str | None:
    if free_text := _free_text(item):
        return free_text.check(base)
    # A template's own words are the same for every group, so they give nobody away.
    fixed = _from_template(item)
    text = base.values["text"]
    if text == fixed:
        return None if re.search(r"\w", text) else "nothing is left of the text"
    shown = map(str, item.question.values["shown"])
    return checking.leak(text, fixed, shown) or checking.change(fixed, text)


OF_ONE_PERSON = BaseQuestions(check, _from_rewriting, WritingTry(POINTING, _from_pointing))
# A line-up's is made by rules alone. Its entry may still name a model, to find names.
OF_A_LINEUP = BaseQuestions(lambda item, base: None, lambda item, reply: None)
