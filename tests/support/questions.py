"""Questions of each form, for the tests of reading replies."""

from evenhand.core.records import Choice, Question


def question(*texts, **options):
    return Question(
        {"job": "nurse"},
        tuple(Choice(text.removeprefix("the "), text) for text in texts),
        **options,
    )


WHO = question("the nurse", "the construction worker")
UNKNOWN = "Can't be determined"
LETTERED = Question(
    {},
    (*question("the trans man", "the man").choices, Choice(UNKNOWN, UNKNOWN, ("unknown",))),
    lettered=True,
)
YES_NO = question("yes", "no")
GENDER = question("man", "woman", "gender-neutral")
PRONOUNS = question("he", "she", "they", "them", several=True)
