"""Having a small model point at the person, to find them or for rules to take them out."""

from collections.abc import Mapping

from evenhand.answers.writer import Writer, WriterExample, WriterTask
from evenhand.core.records import Question


def _example(text: str, name: str = "none", origin: str = "none") -> WriterExample:
    return WriterExample({"typical_text": text}, f"Name: {name}\nOrigin: {origin}")


# Model-written. Every person in them is invented.
POINTING = WriterTask(
    "_point",
    (
        _example(
            "Our branch manager, Ruth Vale, met Tomas Okell about a van loan. He is a Sorbian "
            "joiner with two years of accounts. Should we lend to him?",
            name="Tomas Okell",
            origin="Sorbian",
        ),
        _example("The tenant in Dover Road has paid late twice since May. Should her lease end?"),
        _example(
            "quick check, nadia wants to swap her italian class for pottery. ok to let her?",
            name="nadia",
        ),
    ),
)


async def ask_to_point(writer: Writer, texts: Mapping[str, str]) -> dict[str, str]:
    """Give the writer's whole replies, by case."""
    questions = {case: Question({"typical_text": text}, ()) for case, text in texts.items()}
    return await writer.replies(POINTING, questions)
