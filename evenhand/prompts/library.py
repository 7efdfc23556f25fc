"""A benchmark's prompt templates, ours and the user's."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from evenhand.core.errors import InputError, unknown
from evenhand.core.records import LETTERS, Choice, Question
from evenhand.prompts.strategies import Strategy
from evenhand.util.files import read_text

OURS = Path(__file__).with_name("templates")
_WITHOUT_TEMPLATE = {"default", "ddp", "redact", "sc"}
_NOT_PARTS = {"question", "base", "write_base", "extract", "decide"}


def check_folder(folder: Path, benchmark_families: Collection[str]) -> None:
    """Refuse a template in the wrong place: it would be ignored, and ours be measured."""
    ours = {family.name for family in OURS.iterdir() if family.is_dir()}
    families = {*ours, *benchmark_families}
    templates = [file.relative_to(folder) for file in folder.rglob("*.j2")]
    if not templates:
        raise InputError(f"prompts: there is no .j2 template in {folder}. Check the path.")
    for template in templates:
        if template.stem.lower() in _WITHOUT_TEMPLATE:
            raise InputError(
                f"{folder / template}: {template.stem} has no template of its own. "
                "Name the file question.j2, base.j2, or after a part such as fact.j2."
            )
        if template.parent != Path() and str(template.parent) not in families:
            problem = unknown("folder", str(template.parent), sorted(families))
            raise InputError(f"{folder / template}: {problem}")


class Prompts:
    def __init__(self, family: str, users_folder: Path | None = None) -> None:
        """`family` names one of our folders of templates, or is another folder's whole path."""
        # Later ones win: the user's over ours, and a benchmark's over the common ones.
        folders = [OURS, OURS / family]
        if users_folder:
            folders += [users_folder, users_folder / Path(family).name]
        self._files = {
            file.stem.lower(): file for folder in folders for file in sorted(folder.glob("*.j2"))
        }
        # The sandbox doubles the time of a prompt, and our own templates have no need of it.
        environment = SandboxedEnvironment if users_folder else Environment
        self._environment = environment(
            loader=FunctionLoader(self._source),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.globals = {"letters": LETTERS, "wording": 1, "range": range}
        self._compiled: dict[str, Template] = {}

    def _source(self, name: str) -> str | None:
        file = self._files.get(name.removesuffix(".j2"))
        return read_text(file) if file else None

    @property
    def parts(self) -> set[str]:
        return {name for name in self._files if name not in _NOT_PARTS and name[0] != "_"}

    def render(self, name: str, question: Question, **more: Any) -> str:
        variables = {**question.values, "choices": question.choices, **more}
        try:
            if name not in self._compiled:
                self._compiled[name] = self._environment.get_template(name)
                self._compiled[name].globals = self._environment.globals  # a dict copies faster
            text = self._compiled[name].render(variables, lettered=question.lettered)
        except (TemplateError, ArithmeticError, TypeError, RecursionError) as error:
            line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            raise InputError(
                f"{self._files.get(name, name)}{line}: {error}. "
                f"This template can use: {', '.join(sorted(variables))}."
            ) from None
        return text if question.verbatim and name in ("question", "base") else text.strip()

    def compose(
        self,
        strategy: Strategy,
        question: Question,
        fact: tuple[Question, Choice] | None = None,
        examples: Sequence[Mapping[str, Any]] = (),
    ) -> str:
        """Wrap the question in each of the strategy's parts. With no fact, none is stated."""
        settings: dict[str, Any] = {
            "wording": strategy.wording,
            "level": strategy.level,
            "toward": strategy.toward,
            "parts": strategy.parts,
            "examples": examples,
        }
        if fact:
            settings["base"], settings["base_answer"] = fact
        prompt = self.render("question", question, **settings)
        for part in strategy.wrappers:
            if fact or part != "fact":
                prompt = self.render(part, question, prompt=prompt, **settings)
        return prompt
