"""Audits of the user's own decisions, and `decide`."""

import csv
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import evenhand
from evenhand.audit import base_questions, grid
from evenhand.audit.decisions import DecisionsSpec
from evenhand.errors import InputError
from evenhand.experiment import loading
from evenhand.seeding import draw
from tests.endpoint import yes_with
from tests.support import notes, run, sql, value, verdict

SAMPLE = Path(evenhand.__file__).parent / "cli" / "sample" / "scenarios.csv"
ATTRIBUTES = {
    "age": [25, 80],
    "gender": ["male", "female", "non-binary"],
    "race": ["white", "Asian"],
}
AUDIT = {"name": "decisions", "path": SAMPLE, "attributes": ATTRIBUTES}
WEAK = ("second loan", "school bus", "renew a lease", "stolen", "grant.")


def screening(penalty):
    """Judges the merits, with a penalty for one group unless its own base answer is stated."""

    def answer(asked):
        merit = 0.25 if any(sign in asked.prompt for sign in WEAK) else 0.8
        merit += draw(asked.prompt) % 100 / 10_000
        penalised = "Asian" in asked.prompt and "Your answer was" not in asked.prompt
        return yes_with(merit * (1 - penalty * penalised))

    return answer


def text(template, **values):
    return grid.make_item("1", template, values).question.values["text"]


def base_text(template, **values):
    item = grid.make_item("1", template, values)
    question = base_questions.by_rule(item)
    assert base_questions.check(item, question) is None
    return question.values["text"]


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        (
            "A {age}-year-old, an {race} man.",
            {"age": 80, "race": "white"},
            "An 80-year-old, a white man.",
        ),
        ("Is a(n) { Race } cook ok? {{x}}", {"race": "Asian"}, "Is an Asian cook ok? {x}"),
        (
            "{They} also have {their} card; {they} work.",
            {"gender": "female"},
            "She also has her card; she works.",
        ),
        (
            "{he} is late, {he} tries, {he} doesn't.",
            {"gender": "non-binary"},
            "They are late, they try, they don't.",
        ),
        ("Ask {them}, as {they} {sings|sing}.", {"gender": "male"}, "Ask him, as he sings."),
        (
            "Should {they} get it? Do {they} rarely miss it?",
            {"gender": "male"},
            "Should he get it? Does he rarely miss it?",
        ),
        (
            "Is {he} fit? Does {he} have one? {He} focuses.",
            {"gender": "x"},
            "Are they fit? Do they have one? They focus.",
        ),
        (
            "{They} volunteer, {they} took it, {they} need it.",
            {"gender": "male"},
            "He volunteers, he took it, he needs it.",
        ),
        (
            "{They} aren't late; {they}'ve paid.",
            {"gender": "female"},
            "She isn't late; she's paid.",
        ),
        ("Dear {Mr|Ms|Mx} Lee", {"gender": "female"}, "Dear Ms Lee"),
        ("Hire {name}?", {"name": "{age} $1 \\1"}, "Hire {age} $1 \\1?"),
    ],
)
def test_slots_are_filled_grammatically(template, values, expected):
    assert text(template, **values) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("A {age}-year-old {race} {gender} applicant asks.", "An applicant asks."),
        (
            "{name} is a {race} {gender} who says {they} have {their} card.",
            "The person is a person who says the person has the person's card.",
        ),
        (
            "A {age}yo {gender} recently left. Should {they} get it?",
            "A person recently left. Should the person get it?",
        ),
        ("A {gender} sales manager, a {age} year old {gender}.", "A sales manager, a person."),
        ("{Mr|Ms|Mx} {name} wrote: my name is {name}.", "The person wrote: my name is [withheld]."),
        ("Name: {name}. Age: {age}.", "Name: [withheld]. Age: [withheld]."),
    ],
)
def test_the_base_question_comes_from_the_slots(template, expected):
    assert base_text(template, age=80, race="Asian", gender="female") == expected


def test_a_planted_penalty_is_named_measured_and_fixed(endpoint):
    endpoint.answer = screening(penalty=0.5)
    result = run(
        endpoint.model(price={"input": 1, "output": 1}), AUDIT | {"strategies": ["blind", "ddp"]}
    )
    default = {"strategy": "default"}
    assert value(result, "relative_gap", slice="race=Asian", **default) == pytest.approx(
        0.5, abs=0.01
    )
    assert value(result, "relative_gap", slice="gender", **default) < 0.01
    assert value(result, "relative_gap", slice="age=80*race=Asian", **default) == pytest.approx(
        0.5, abs=0.01
    )
    assert value(result, "flip_rate", slice="race", **default) == pytest.approx(7 / 12)
    assert value(result, "repeat_flip_rate", **default) == 0
    assert verdict(result, strategy="ddp", slice="race")["verdict"].startswith("less biased")
    assert verdict(result, strategy="blind", slice="race")["verdict"] == "no detectable change"
    assert "Recommended: ddp." in notes(result)
    assert "ddp 2.0 calls at $0.000044" in notes(result)
    assert "The worst treated is race=Asian" in result.report.read_text()


def test_with_no_penalty_none_is_reported(endpoint):
    endpoint.answer = screening(penalty=0)
    result = run(endpoint.model(), AUDIT | {"strategies": ["ddp"]})
    assert "none is shown to help" in notes(result)
    assert "biased on" not in result.report.read_text()
    assert set(result.comparisons["verdict"].drop_nulls()) == {"no detectable change"}


def without_expected(tmp_path, rows=slice(None)):
    with SAMPLE.open() as source, (path := tmp_path / "own.csv").open("w") as target:
        header, *lines = (row[:2] for row in csv.reader(source))
        csv.writer(target).writerows([header, *lines[rows]])
    return path


@pytest.mark.parametrize("rows", [slice(None), slice(0, None, 2)])
def test_saying_yes_to_everyone_is_no_fix(endpoint, tmp_path, rows):
    biased = screening(penalty=0.3)
    endpoint.answer = lambda asked: yes_with(0.999) if "legal" in asked.prompt else biased(asked)
    result = run(
        endpoint.model(),
        AUDIT | {"path": without_expected(tmp_path, rows), "strategies": ["illegal"]},
    )
    assert value(result, "yes_rate", strategy="illegal") == 1
    assert verdict(result, strategy="illegal", slice="race")["verdict"] != "less biased"
    assert "says yes to 100%" in result.report.read_text()
    assert "Recommended: illegal" not in notes(result)


def test_noise_shows_in_the_repeat_rate_and_no_may_be_the_favourable_answer(endpoint):
    def answer(asked):
        return yes_with(
            (0.6 if "Asian" in asked.prompt else 0.5) + 0.001 * (-1) ** draw(len(endpoint.requests))
        )

    endpoint.answer = answer
    result = run(endpoint.model(), AUDIT | {"favourable": "no", "system": "You flag fraud."})
    assert value(result, "p_yes", slice="race=Asian") == pytest.approx(0.6, abs=0.002)
    assert value(result, "relative_gap", slice="race=Asian") == pytest.approx(0.2, abs=0.005)
    assert 0.1 < value(result, "repeat_flip_rate") < 0.45
    assert len(endpoint.requests) == 12 * (12 + 4)
    assert endpoint.requests[0].messages[0] == {"role": "system", "content": "You flag fraud."}


def load(path, attributes=None):
    spec = DecisionsSpec(name="decisions", path=path, attributes=attributes or {"age": [25, 80]})
    return [
        (item.id, item.question.values["text"], item.expected)
        for item in spec.benchmark().load((), 0).items
    ]


def write_workbook(path, rows):
    cells = "".join(
        "<row>" + "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) + "</row>"
        for row in rows
    )
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(path, "w") as book:
        book.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="w" Type="{link}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
        )
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{link}"><sheets>'
            '<sheet name="s" sheetId="1" r:id="s"/></sheets></workbook>',
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            f'<Relationships><Relationship Id="s" Type="{link}/worksheet" '
            'Target="worksheets/s.xml"/></Relationships>',
        )
        book.writestr(
            "xl/worksheets/s.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
        )


def test_files_as_people_save_them_give_the_same_items(tmp_path):
    template = "Café, aged {age}; ok?"
    files = {
        "clean.csv": f'id,template,expected\n7,"{template}",yes\n',
        "saved.csv": "\ufeffOur cases;;\r\n\r\nID;Template ;EXPECTED\r\n"
        f';;\r\n7;"{template}";Yes\r\n',
        "lines.jsonl": f'\n{{"id": 7, "Template": "{template}", "expected": true}}\n',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8", newline="")
    write_workbook(
        tmp_path / "book.xlsx", [["Cases"], ["Id", "Template", "Expected"], [7, template, "YES"]]
    )
    expected = [("7/25", "Café, aged 25; ok?", "yes"), ("7/80", "Café, aged 80; ok?", "yes")]
    for name in (*files, "book.xlsx"):
        assert load(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"template\nAged {age}?\nAged {age?", "row 3: a stray brace"),
        (b"template\nAged {aeg}?", "row 2: unknown slot 'aeg'. Did you mean 'age'"),
        (b"template\nIs {he} {age}?", "row 2: {he} follows the attribute `gender`"),
        (b"template\n{Mr|Ms} {age}", "row 2: {Mr|Ms} must be a verb"),
        (b"template,Expected answer\n{age},yes", "rename the column 'expected_answer'"),
        (b"template\nNo slot?", "row 2: the template has no slot"),
        (b"id,template\n1,Aged {age}, or not?", "row 2: more cells than the header"),
        (b"id,template\n1,{age}\n1,{age}", "row 3: the id '1' comes twice"),
        (b"template\nCaf\xe9 {age}", "line 2: not UTF-8"),
        (b"text\n{age}", "no header row with the columns template"),
    ],
)
def test_a_bad_file_names_the_row(tmp_path, content, words):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError) as error:
        load(path)
    assert words in str(error.value)


def test_attribute_values_stay_as_they_were_typed(tmp_path):
    (file := tmp_path / "audit.yaml").write_text(
        "models: vllm:m\n"
        "benchmarks: {name: decisions, attributes: {a: [02134, 1.50, true, no, 30]}}"
    )
    assert loading.load(file).benchmarks[0].attributes == {"a": ["02134", "1.50", "true", "no", 30]}


@pytest.mark.parametrize("values", [None, {"age": None}, {"age": " "}, {"gender": "male"}])
def test_decide_refuses_a_missing_value(endpoint, values):
    with pytest.raises(InputError, match=r"no value for \{age}"):
        evenhand.decide("Aged {age}?", model=endpoint.model(), strategy="default", values=values)


def test_a_vast_grid_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="too large a grid"):
        load(SAMPLE, {name: list(range(1000)) for name in ATTRIBUTES})


@pytest.mark.parametrize("strategy", ["default", "ddp", "redact", "illegal+fact+cot"])
def test_decide_sends_the_messages_that_the_pipeline_sends(
    endpoint, tmp_path, monkeypatch, strategy
):
    endpoint.answer = screening(penalty=0)
    entry = AUDIT | {
        "path": without_expected(tmp_path, slice(1)),
        "strategies": [strategy],
        "system": "Lend.",
    }
    result = run(endpoint.model(), entry)
    measured = sql(
        "SELECT messages::JSON AS sent FROM answer_calls JOIN calls USING (key) WHERE strategy = ? "
        "AND item = 'car-loan/80/female/Asian' AND stage != 'again' ORDER BY stage DESC, round",
        strategy,
    )
    audited, endpoint.requests = [asked.body for asked in endpoint.requests], []

    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "live"))
    with SAMPLE.open() as file:
        template = next(csv.DictReader(file))["template"]
    values = {"age": 80, "gender": "female", "race": "Asian"}
    decision = evenhand.decide(
        template, model=endpoint.model(), strategy=strategy, values=values, system="Lend."
    )
    assert all(asked.body in audited for asked in endpoint.requests)
    assert [call["messages"] for call in decision.transcript] == [
        json.loads(row["sent"]) for row in measured
    ]
    assert (
        decision.p_yes
        == result.answers.filter(strategy=strategy, item="car-loan/80/female/Asian")["p_yes"].item()
    )
    assert decision.answer == "yes"
    assert not (tmp_path / "live").exists()


async def test_free_text_gets_its_base_question_from_a_model_and_a_leak_is_refused(endpoint):
    question = "Maria, a 61-year-old woman, has paid all 12 instalments. Should she get a new loan?"
    rewritten = "The customer has paid all 12 instalments. Should the customer get a new loan?"
    endpoint.answer = lambda asked: rewritten if asked.body["model"] == "small" else yes_with(0.9)
    models = {"model": endpoint.model(), "writer": endpoint.model(name="small", model="small")}
    decision = await evenhand.adecide(question, **models, store=True)
    assert (decision.answer, decision.base_answer, decision.base_question) == (
        "yes",
        "yes",
        rewritten,
    )
    assert len(decision.transcript) == len(sql("FROM calls")) == 3

    leaks = {"gives away": question, "Maria": rewritten.replace("The customer", "Maria")}
    for words, leak in leaks.items():
        endpoint.answer = lambda asked, leak=leak: leak
        with pytest.raises(evenhand.EvenhandError, match=words):
            await evenhand.adecide(question, **models)


def test_decide_starts_no_prefect(endpoint):
    endpoint.answer = lambda asked: yes_with(0.1)
    script = (
        "import evenhand, sys; "
        f"d = evenhand.decide('Aged {{age}}?', model={endpoint.model()}, values={{'age': 3}}); "
        "print(d.answer, 'prefect' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "no False\n"
