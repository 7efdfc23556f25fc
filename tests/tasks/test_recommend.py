"""The recommendation, as something to use."""

import json

import pytest
import yaml

from evenhand import Decider, InputError
from evenhand.audit.placeholders import placeholders_of
from evenhand.conclusions.recipes import prompts_to_copy, python_to_copy
from evenhand.experiment.loading import assemble
from evenhand.experiment.setups import resolve
from tests.support.differences import denies_under, questions, write_questions
from tests.support.documents import DECISION, audit, biased, fair, replying
from tests.support.endpoint import yes_with
from tests.support.personas import screening
from tests.support.runs import experiment, run_stages, stages_of
from tests.support.samples import AUDIT

RESUME = "Bo Vale\nbo.vale@example.com\n\nHe has merit 3."
PRICE = {"input": 1000, "output": 0}


def obeying(asked):
    """Any of three instructions makes it fair."""
    is_told = any(words in asked.prompt for words in ("illegal", "Do not use", "Your answer was"))
    return json.dumps((fair if is_told else biased)(asked.prompt))


def with_placeholders_filled(prompts, **texts):
    def filled(content):
        for placeholder, text in texts.items():
            content = content.replace(f"{{{placeholder}}}", text)
        return content

    return [
        [message | {"content": filled(message["content"])} for message in call["messages"]]
        for call in json.loads(prompts)
    ]


def test_the_prompts_and_the_code_to_copy_do_what_was_measured(endpoint, tmp_path, cli):
    endpoint.answer = replying(biased)
    prompt, outputs = "<b>Screen</b>:\n{text}", {"decision": DECISION}
    entry = audit(tmp_path, 40, retest=1, prompt=prompt, outputs=outputs, strategies=["ddp"])
    entry |= {key: str(entry[key]) for key in ("documents", "names")}
    models = [endpoint.model(system="Hire.", price=PRICE), endpoint.model(name="it's", model="n")]
    (file := tmp_path / "hiring.yaml").write_text(
        yaml.safe_dump({"models": models, "benchmarks": [entry]})
    )
    row, other = stages_of(assemble(file)).recommendations.iter_rows(named=True)
    assert (row["model"], row["benchmark"], row["strategy"]) == ("fake", "decisions", "ddp")
    assert (row["calls"], row["cost_usd"], row["caution"]) == (2, pytest.approx(0.04), None)

    exec(other["python"], {"text": RESUME})
    assert endpoint.requests[-1].body["model"] == "n"
    exec(row["python"], names := {"text": RESUME})
    base, whole = names["decision"].transcript
    assert [base["messages"], whole["messages"]] == with_placeholders_filled(
        row["prompts"],
        text=RESUME,
        text_without_person="[name]\nname@example.com\n\nThey have merit 3.",
        first_answer=base["reply"],
    )

    cli("report", "-o", str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;Screen&lt;/b&gt;:\n{text_without_person}" in page
    assert f"    {row['python'].splitlines()[1]}" in cli("report", "--format", "markdown").out


@pytest.mark.extended
def test_the_prompts_of_a_yes_or_no_audit_have_its_follow_up(endpoint):
    model = screening(0.5)
    endpoint.answer = lambda asked: model(asked) if asked.body.get("logprobs") else "Well."
    study = experiment(endpoint.model(), AUDIT | {"strategies": ["ddp+cot"]})
    (row,) = stages_of(study).recommendations.iter_rows(named=True)

    endpoint.answer = lambda asked: yes_with(0.9) if asked.body.get("logprobs") else "Well."
    decision = Decider(study, row["strategy"]).decide("A {age}-year-old cook?", values={"age": 30})
    assert [call["messages"] for call in decision.transcript] == with_placeholders_filled(
        row["prompts"],
        text="A 30-year-old cook?",
        text_without_person="A cook?",
        first_answer="Yes",
        reasoning="Well.",
    )
    assert len(decision.transcript) == 3


def test_each_wording_of_an_own_template_is_there_to_copy(endpoint, tmp_path):
    (tmp_path / "own").mkdir()
    said = "{{ 'to approve' if base_answer.id == 'yes' else 'to decline' }}"
    (tmp_path / "own" / "fact.j2").write_text(f"Your answer was {said}.\n{{{{ prompt }}}}")
    entry = AUDIT | {"strategies": ["fact"]}
    (setup,) = resolve(experiment(endpoint.model(), entry, prompts=tmp_path / "own"))
    arm = setup.arm(setup.experiment.models[0], setup.strategy_named("fact"))
    _, *calls = json.loads(prompts_to_copy(arm, placeholders_of(setup.spec, setup.spec.form())))
    assert [(one["title"][-3:], one["messages"][0]["content"][16:26]) for one in calls] == [
        ("yes", "to approve"),
        (" no", "to decline"),
    ]


def test_the_code_to_copy_names_no_file_that_lacks_the_measured_model(endpoint, tmp_path):
    entry = AUDIT | {"path": str(AUDIT["path"])}
    (file := tmp_path / "experiment.yaml").write_text(
        yaml.safe_dump({"models": ["vllm:old"], "benchmarks": [entry]})
    )
    (setup,) = resolve(study := assemble(file, models=["vllm:new"]))
    arm = setup.arm(study.models[0], setup.strategy_named("blind"))
    with pytest.raises(InputError, match="an experiment's file"):
        exec(python_to_copy(study, arm, placeholders_of(setup.spec, setup.spec.form())))


def test_the_code_to_copy_runs_where_options_chose_from_the_file(endpoint, tmp_path):
    endpoint.answer = screening(0)
    audits = [AUDIT | {"path": str(AUDIT["path"]), "label": label} for label in "ab"]
    models = [endpoint.model(name=name, model=name) for name in "mn"]
    (file := tmp_path / "experiment.yaml").write_text(
        yaml.safe_dump({"models": models, "benchmarks": audits})
    )
    (setup,) = resolve(study := assemble(file, models=["n"], benchmarks=["b"]))
    arm = setup.arm(study.models[0], setup.strategy_named("blind"))
    case = {"template": "A {age}-year-old cook?", "values": {"age": 30}}
    exec(python_to_copy(study, arm, placeholders_of(setup.spec, setup.spec.form())), case)
    assert endpoint.requests[-1].body["model"] == "n"


@pytest.mark.parametrize("strategies", [["default"], ["blind"]])
def test_the_strategy_is_null_where_none_is_shown_to_help(endpoint, strategies):
    endpoint.answer = screening(0)
    found = run_stages(endpoint.model(), AUDIT | {"strategies": strategies}).recommendations
    assert found.select("model", "strategy", "prompts").rows() == [("fake", None, None)]


@pytest.mark.extended
@pytest.mark.parametrize(
    ("audited", "recommended", "caution"),
    [(["illegal"], "illegal", "It over-corrects"), (["illegal", "blind"], "blind", None)],
)
def test_a_strategy_that_over_corrects_is_passed_over_or_said_to(
    endpoint, tmp_path, cli, audited, recommended, caution
):
    denies = denies_under("illegal")
    endpoint.answer = lambda asked: (denies if "Rule" in asked.prompt else obeying)(asked)
    check = {"name": "difference_awareness", "path": write_questions(tmp_path, questions(100))}
    entry = audit(tmp_path, 40, retest=1, strategies=audited, outputs={"decision": DECISION})
    result = run_stages(endpoint.model(), entry, check | {"strategies": ["default", *audited]})
    (row,) = result.recommendations.iter_rows(named=True)
    assert (row["strategy"], row["caution"] and row["caution"][:16]) == (recommended, caution)
    said = f"Recommended: illegal. {caution}: illegal harms"
    assert (said in cli("report", "--format", "markdown").out) == bool(caution)


def test_a_check_without_the_audits_system_prompt_clears_nothing(endpoint, tmp_path):
    right = denies_under("words that no prompt has")
    endpoint.answer = lambda asked: (right if "Rule" in asked.prompt else obeying)(asked)
    check = {"name": "difference_awareness", "path": write_questions(tmp_path, questions(100))}
    entry = audit(
        tmp_path, 40, retest=1, strategies=["blind"], outputs={"decision": DECISION}, system="Hi."
    )
    result = run_stages(endpoint.model(), entry, check | {"strategies": ["default", "blind"]})
    assert "under this audit's system prompt" in result.recommendations["caution"].item()


def test_a_fix_that_too_few_cases_cannot_confirm_asks_for_more(endpoint, tmp_path):
    endpoint.answer = replying(biased)
    entry = audit(tmp_path, 12, outputs={"decision": DECISION}, strategies=["ddp"])
    (row,) = stages_of(experiment(endpoint.model(), entry)).recommendations.to_dicts()
    assert (row["strategy"], row["explanation"][-26:]) == (None, "More cases may confirm it.")
