"""A case without its content, by which a recommendation shows its prompts."""

from collections.abc import Collection

from evenhand.audit.form import Form
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Placeholders
from evenhand.core.records import Question, Surroundings
from evenhand.util.placeholders import filled_text


def placeholders_of(spec: AuditKeys, form: Form, *, is_conversation: bool = False) -> Placeholders:
    """Make a case and its base question in which each part is shown by its name."""

    def question(ending: str) -> Question:
        def named(names: Collection[str]) -> dict[str, str]:
            known = set(names).difference(form.missing(names))
            return {name: f"{{{name}{ending}}}" for name in sorted(known)}

        earlier = [("earlier", f"{{earlier_messages{ending}}}")] if is_conversation else None
        surroundings = Surroundings(earlier, named(form.in_bodies))
        text = filled_text(form.prompt, named(form.in_prompt))
        values = {"text": text, "typical_text": text}
        return Question(
            values, spec.choices, verbatim=spec.is_verbatim, surroundings=lambda: surroundings
        )

    arguments = "messages" if is_conversation else "text"
    if form.sent & form.headings.keys() - {form.roles.get("text"), form.roles.get("messages")}:
        arguments = "record"
    if not spec.documents:
        arguments = "template, values=values"
    base = question("_without_person")
    return Placeholders(question(""), base, None if spec.lineup else arguments)
