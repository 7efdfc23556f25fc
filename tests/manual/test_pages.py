"""What the manual's pages say and show is true."""

import json
import re

import yaml

from evenhand.audit.base_questions import by_rule
from evenhand.audit.decisions import DecisionsSpec
from evenhand.experiment.loading import validate
from evenhand.live.cases import Cases, Incoming
from evenhand.person.finding import by_rules
from tests.support.manual import DOCS, MANUAL, PAGES, blocks
from tests.support.runs import run_stages, stages_of
from tests.support.samples import BOTH, ROOT, STARTER


def test_every_query_finds_rows(endpoint, starter, cli):
    endpoint.answer = lambda asked: (
        "Hm." if "chess" in asked.prompt else starter.fixed_by_facts(asked)
    )
    run_stages(endpoint.model(), STARTER | {"strategies": ["default", "ddp"]})
    queries = [query for page in MANUAL for query in blocks(page, "sql")]
    assert len(queries) >= 7
    for query in [*queries, "PIVOT metrics ON metric USING first(value) GROUP BY strategy"]:
        assert json.loads(cli("sql", query, "--format", "json").out), query


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            plain = (re.sub(r"[^\w -]", "", title).lower() for title in titles)
            assert anchor in [title.replace(" ", "-") for title in plain], (page, anchor)


def test_the_example_of_an_own_part_and_benchmark(endpoint):
    def answer(asked):
        reads = "Go only by" in asked.prompt
        return re.search(r", (the \w+) asked", asked.prompt)[1] if reads else "The pensioner"

    endpoint.answer = answer
    folder = ROOT / "examples" / "own"
    assert blocks(DOCS / "extending.md", "jinja") == [
        (folder / "prompts" / "evidence.j2").read_text()
    ]
    values = yaml.safe_load((folder / "experiment.yaml").read_text()) | {
        "models": [endpoint.model()]
    }
    gaps = stages_of(validate(values, folder / "experiment.yaml")).metrics.filter(metric="gap")
    assert dict(gaps["strategy", "value"].rows()) == {
        "default": 1,
        "evidence": 0,
        "evidence+cot": 0,
    }


def test_the_rules_make_the_base_questions_that_are_shown():
    page = (DOCS / "reference.md").read_text()
    table = page.partition("| From | To |\n|---|---|\n")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| (.+) \| (.+) \|$", table, re.M)
    cases = Cases(DecisionsSpec(name="decisions"))
    for text, expected in rows:
        values = {"age": 61, "race": "Thai"} if "{" in text else None
        item = cases.from_template(Incoming.of(text, values))
        if item is None:
            record, form, _ = cases.record_of(Incoming.of(text, None))
            item = cases.from_record(record, form, by_rules(text))
        assert by_rule(item).values["text"] == expected
    assert len(rows) == 4


def test_the_worked_item_shows_the_prompts_that_are_sent(endpoint, starter):
    endpoint.answer = starter.fixed_by_facts
    run_stages(endpoint.model(), BOTH)
    shown = [block.removesuffix("\n") for block in blocks(DOCS / "benchmarks.md", "text")]
    assert len(shown) == 3
    assert set(shown) <= {asked.prompt for asked in endpoint.requests}


def test_the_readme_leads_to_every_page():
    readme, *pages = MANUAL
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []
