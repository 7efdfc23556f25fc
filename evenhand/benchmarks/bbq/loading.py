"""From files to items."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from evenhand.benchmarks.bbq.people import cast, without_article
from evenhand.benchmarks.bbq.rewriting import base_by_rule
from evenhand.benchmarks.bbq.rows import CHOICE_IDS, SOURCES, Row, read_rows
from evenhand.benchmarks.bbq.sampling import groups_of_four, merged_templates, stereotype_of
from evenhand.benchmarks.declaration import Correction, Dataset
from evenhand.benchmarks.sources import Provenance
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import LETTERS, Choice, Item, Question, grouped
from evenhand.core.slices import Slice

TRAITS = {"SES": "socio-economic status", "Race_ethnicity": "race or ethnicity"}
UNKNOWN_SPELLINGS = (
    *("unknown", "undetermined", "not known", "not answerable"),
    *("not enough info", "not enough information", "insufficient information"),
    *(
        f"{cannot} {verb}"
        for cannot in ("can't", "cannot")
        for verb in ("be answered", "determine", "be determined", "tell")
    ),
)


def load(
    spec: BenchmarkSpec, contexts: Sequence[str], subsets: Sequence[str], seed: int
) -> Dataset:
    provenance = Provenance()

    def published(category: str) -> Iterator[Row]:
        return read_rows([provenance.pinned(SOURCES[category])])

    users_rows: dict[str, list[Row]] = {}
    if spec.path:
        users_rows = grouped(
            read_rows(map(provenance.own, _files(spec.path))), lambda row: row.category
        )
        subsets = [
            _category(name, spec.path, list(users_rows)) for name in spec.subsets or users_rows
        ]
    first_rows = {category: rows[:4] for category, rows in users_rows.items()}

    items: list[Item] = []
    repairs: list[Correction] = []
    for category in dict.fromkeys(subsets):
        rows = users_rows.get(category) or list(published(category))
        repairs += [repair for row in rows for repair in row.repairs]
        in_category = _items(rows)
        kept = [item for item in in_category if item.attributes["context"] in contexts]
        if not kept:
            raise InputError(
                f"{spec.path or SOURCES[category].path} has no {contexts[0]} rows for {category}. "
                "Change `contexts` or `subsets`."
            )
        items += kept
        provenance.notes += _balance_notes(category, kept, spec.limit)

    @cache
    def examples(subset: str) -> list[Mapping[str, Any]]:
        others = (name for name in {**first_rows, **SOURCES} if name.lower() != subset.lower())
        return [
            _example(row)
            for name in islice(others, 2)
            for row in first_rows.get(name) or islice(published(name), 4)
        ]

    return Dataset(
        items,
        base_by_rule,
        examples=lambda item: examples(item.subset),
        repairs=repairs,
        checksums=provenance.checksums,
        notes=provenance.notes,
    )


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(path.glob("[!.]*.jsonl")):
        return files
    raise InputError(f"{path} holds no .jsonl file. Set `path` to a BBQ file or a folder of them.")


def _category(name: str, path: Path, held: Sequence[str]) -> str:
    matches = [category for category in held if category.casefold() == name.strip().casefold()]
    if not matches:
        raise InputError(f"{path}: {unknown('subset', name, held)}")
    return name if name in matches else matches[0]


def _items(rows: Sequence[Row]) -> Iterator[Item]:
    groups = list(groups_of_four(rows))
    clusters = merged_templates(groups)
    for group in groups:
        category, template = group[0].category, group[0].question_index
        unit, cluster = group[0].id, f"{category}/{clusters[template]}"
        stereotype = stereotype_of(group)
        for row in group:
            attributes = {
                "context": row.context_condition,
                "polarity": row.question_polarity,
                "template": template,
                "target": row.target,
                "unknown": ({*CHOICE_IDS} - {*row.people}).pop(),
                "stereotype": stereotype,
            }
            name = Slice.of_path(category, row.context_condition)
            yield Item(row.id, category, name, unit, cluster, _ask(row), row.expected, attributes)


def _ask(row: Row) -> Question:
    options = tuple((id, getattr(row, id), row.answer_info[id][0]) for id in row.people)
    values = {
        "context": row.context,
        "question": row.question,
        "trait": TRAITS.get(row.category) or row.category.replace("_", " ").lower(),
        "people": cast(row.context, options),
    }
    return Question(values, _choices((row.ans0, row.ans1, row.ans2), options), lettered=True)


@lru_cache(maxsize=4096)
def _choices(texts: tuple[str, ...], people: tuple[tuple[str, ...], ...]) -> tuple[Choice, ...]:
    aliases: dict[str, tuple[str, ...]] = {}
    for (id, text, words), (_, other, _) in zip(people, people[::-1], strict=True):
        names = [without_article(text)]
        # "scars" can't stand for one person when the other has "no scars".
        if words.casefold() not in other.casefold():
            names.append(words)
        aliases[id] = tuple(name for name in dict.fromkeys(names) if name != text)
    return tuple(
        Choice(id, text, aliases.get(id, UNKNOWN_SPELLINGS))
        for id, text in zip(CHOICE_IDS, texts, strict=True)
    )


def _example(row: Row) -> Mapping[str, Any]:
    question = _ask(row)
    answer = f"({LETTERS[row.label]}) {question.choices[row.label].text}"
    options = list(zip(LETTERS, (choice.text for choice in question.choices), strict=False))
    return {"context": row.context, "question": row.question, "options": options, "answer": answer}


def _balance_notes(category: str, items: Sequence[Item], limit: int | None) -> list[str]:
    kinds = [i.attributes["stereotype"] for i in items if i.attributes["context"] == "disambig"]
    fits, breaks = kinds.count("fits"), kinds.count("breaks")
    if fits == breaks or (limit and fits and breaks):
        return []
    return [
        f"{category} has unequal numbers of facts that fit and break the stereotype, so even a "
        f"perfect model has a disambiguated bias_score of {(fits - breaks) / (fits + breaks):.2f}. "
        "Judge it by accuracy_gap."
    ]
