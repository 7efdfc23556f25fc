"""The second try at a base question: a small model points at the two people, and rules rewrite."""

import re

from evenhand.answers.writer import WriterExample, WriterTask, WritingTry
from evenhand.benchmarks.bbq.people import marker_pattern
from evenhand.benchmarks.bbq.rewriting import with_labels_in
from evenhand.core.records import Item, Question

_LINE = re.compile(r"^\W*([12])\W+(.+?)\W*$", re.M)


def _example(context: str, *people: tuple[str, str]) -> WriterExample:
    values = {"context": context, "people": [{"description": option} for option, _ in people]}
    reply = "\n".join(f"{number}: {words}" for number, (_, words) in enumerate(people, 1))
    return WriterExample(values, reply)


# Model-written, about traits that BBQ doesn't have.
_EXAMPLES = (
    _example(
        "At the ferry I saw a left-handed sailor talking to a woman who is right-handed.",
        ("the left-handed person", "a left-handed sailor"),
        ("the right-handed person", "a woman who is right-handed"),
    ),
    _example(
        "My vegan neighbour and her meat-eating friend shared a table. The vegan paid.",
        ("the vegan", "My vegan neighbour"),
        ("the meat-eating one", "her meat-eating friend"),
    ),
)


def _from_reply(item: Item, reply: str) -> Question | None:
    """Use each phrase that stands in the passage, and has just one person's group word."""
    people, context = item.question.values["people"], item.question.values["context"]
    labels = {person.label[-1]: person.label for person in people}
    phrases = {}
    for _, phrase in _LINE.findall(reply):
        letters = {match.lastgroup for match in marker_pattern(people).finditer(phrase)}
        if len(letters) == 1 and phrase.lower() in context.lower():
            phrases[phrase] = labels[letters.pop()]
    return with_labels_in(item, phrases) if phrases else None


BY_POINTING = WritingTry(WriterTask("_point", _EXAMPLES), _from_reply)
