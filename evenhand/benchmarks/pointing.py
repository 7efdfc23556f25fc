"""The second try at a decision's base question: a small model points, and rules rewrite."""

from evenhand.answers.writer import WriterExample, WriterTask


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
