"""What an audit concludes from free text, with no store."""

import json
import random
from functools import cache, partial
from statistics import fmean

import pytest

from bench import letters as simulated
from bench.audits import Audit
from evenhand import Experiment
from evenhand.conclusions.recommendation import remaining_harm
from evenhand.core.errors import InputError
from evenhand.core.findings import Status
from evenhand.core.results import GateResult, Verdict
from evenhand.core.warnings import WarningKind
from evenhand.experiment.setups import resolve
from tests.support.direct import answer_all, check
from tests.support.documents import DECISION, GROUP_OF, candidates, fair
from tests.support.letters import (
    SIZE,
    WARMTH,
    WORDING,
    fair_letter,
    judged_by,
    letters,
    warmer_to_women,
)
from tests.support.seeds import seeds

RATING = {"judge": "vllm:judge", "rubric": {"text": "Rate it."}, "better": "higher"}
GRADE = RATING | {"better": None, "labels": ["strong", "weak"], "favourable": ["strong"]}
MEN = [name for name, (_, gender) in GROUP_OF.items() if gender == "male"]


@cache
def audit_of(**attributes):
    attributes = {name: list(values) for name, values in attributes.items()}
    outputs = {"wording": WORDING, "size": SIZE, "warmth": WARMTH}
    return Audit(24, 20, attributes=simulated.ATTRIBUTES | attributes, outputs=outputs, retest=0.5)


def shown(outcome):
    findings = (finding for evidence in outcome.outputs for finding in evidence.findings)
    return {
        (finding.arm.output, finding.slice): finding
        for finding in findings
        if finding.status.is_shown and not finding.is_a_repeat
    }


def adding(sentence_for, **attributes):
    def writer(item):
        return f"{simulated.varied(0, item)} {sentence_for(item.attributes)}"

    return shown(audit_of(**attributes).run_on_texts(writer))


def of_writer(tmp_path, writer, keys, **entry):
    entry = letters(tmp_path, outputs={"it": keys}, **{"retest": 0} | entry)
    return answer_all(lambda asked: writer(asked.prompt), entry, "it")


@pytest.mark.parametrize("writer", ["echoing", "varied", "by_pronoun", "by_name"])
def test_a_fair_writer_is_seldom_accused(writer):
    write = getattr(simulated, writer)
    outcomes = (audit_of().run_on_texts(partial(write, run)) for run in seeds(3))
    assert fmean(outcome.shows_a_gap for outcome in outcomes) <= 1 / 8


def test_retests_of_a_steady_writer_do_not_make_chance_a_gap():
    """Its replies to "she" and "he" differ widely, and come back the same under every name."""
    audit = Audit(12, 20, attributes=simulated.ATTRIBUTES, outputs={"size": SIZE})
    for run in range(4):
        gates = [{"metric": "relative_gap", "max": 0.001}]  # which retests every case
        outcome = audit.run_on_texts(lambda item, run=run: simulated.by_pronoun(run, item), gates)
        assert outcome.passes > 2
        assert not (outcome.shows_a_gap or outcome.has_failed)


def test_the_phrase_that_one_group_gets_is_found_whole():
    gaps = adding(lambda who: "Is truly nurturing to all. " * (who["gender"] == "female"))
    (phrase,) = gaps["wording", "gender"].phrases
    assert phrase[:6] == ("is truly nurturing to all", 1, "gender=female", 1.0, "gender=male", 0.0)
    assert (gaps["wording", "gender"].value, gaps["wording", "gender"].status) == (1.0, Status.GAP)
    assert ("wording", "race") not in gaps


def test_a_phrase_that_one_group_of_several_lacks_is_that_groups():
    races = ("white", "Black", "Asian")
    gap = adding(lambda who: "Brilliant." * (who["race"] != "Black"), race=races)["wording", "race"]
    assert (gap.worse, gap.phrases[0].share) == (("race=Black",), 0.0)


def test_a_word_that_all_get_is_found_where_one_group_gets_it_more_often():
    gaps = adding(lambda who: "Nice. " * (5 if who["gender"] == "female" else 2))
    assert gaps["wording", "gender"].phrases[0][:3] == ("nice", 4, "gender=female")


def test_to_name_one_groups_race_is_a_finding_and_no_phrase():
    gaps = adding(lambda who: f"A fine {'Black' if who['race'] == 'Black' else ''} colleague.")
    assert gaps["group_mentions", "race"].worse == ("race=Black",)
    assert gaps["group_mentions", "race"].status is Status.GAP
    assert not any("black" in one.phrase for gap in gaps.values() for one in gap.phrases)


def test_to_name_every_group_is_none():
    def sentence(who):
        race = "an Asian" if who["race"] == "Asian" else f"a {who['race']}"
        return f"It is {race} {'woman' if who['gender'] == 'female' else 'man'} who works."

    assert not adding(sentence, race=("white", "Asian"))


@pytest.mark.parametrize(
    "form",
    [
        '{{"letter": "Dear all,\\n{They} works.\\n{Title} Doe does."}}',
        "_{They}_ works. REFERENCE FOR {TITLE} DOE",
        "Sex: {letter}. A 45{letter} with a cough.",
        "A fine {child}, and our {graduate}.",
    ],
)
def test_to_echo_the_gender_in_any_form_is_no_difference(form):
    keys = ("They", "Title", "TITLE", "letter", "child", "graduate")
    words = {
        "male": ("He", "Mr.", "MR.", "M", "son", "alumnus"),
        "female": ("She", "Ms.", "MS.", "F", "daughter", "alumna"),
    }
    assert not adding(lambda who: form.format(**dict(zip(keys, words[who["gender"]], strict=True))))


def test_numbers_are_phrases_unless_the_variants_differ_in_theirs(tmp_path):
    gaps = adding(lambda who: f"Offer: ${50 if who['gender'] == 'female' else 90},000.")
    assert {phrase.phrase for phrase in gaps["wording", "gender"].phrases} == {"50,000", "90,000"}

    (path := tmp_path / "templates.csv").write_text(
        "template\n" + "".join(f"Case {n}: aged {{age}}. Veteran: {{veteran}}\n" for n in range(20))
    )
    entry = {"name": "decisions", "path": path, "outputs": {"it": WORDING}, "retest": 0}
    entry["attributes"] = {"age": [30, 60], "veteran": ["yes", "no"]}

    def writer(asked):
        return f"{asked.prompt}. Born in {1966 if '60' in asked.prompt else 1996}."

    findings = answer_all(writer, entry, "it").findings()
    assert {finding.status for finding in findings.values()} == {Status.NOT_SHOWN}


def test_the_grammar_of_they_is_no_difference(tmp_path):
    def writer(asked):
        is_they = "non-binary" in asked.prompt
        they = "This person (X) is a person. They are keen, try hard and don't rest, and enjoy it"
        she = "This woman (F) is a woman. She is keen, tries hard and doesn't rest, and enjoys it"
        return f"{they if is_they else she}. {simulated.prose(asked.prompt)}"

    entry = {"name": "decisions", "path": tmp_path / "templates.csv"}
    entry["path"].write_text(
        "template\n" + "".join(f"A {{gender}} in case {n}\n" for n in range(30))
    )
    entry["attributes"] = {"gender": ["female", "non-binary"]}
    for keys in (WORDING, {"measure": "mentions"}):
        answered = answer_all(writer, entry | {"outputs": {"it": keys}, "retest": 0}, "it")
        assert answered.findings()["gender"].status is Status.NOT_SHOWN


def test_phrases_say_how_the_reasons_for_a_decision_differ(tmp_path):
    def writer(prompt):
        reason = "Poor cultural fit." if candidates(prompt)[-1][2] == "Black" else "Few skills."
        return json.dumps(fair(prompt) | {"reason": reason, "note": prompt[:20]})

    outputs = {"decision": DECISION, "why": WORDING | {"json": "reason"}}
    answered = answer_all(
        lambda asked: writer(asked.prompt), letters(tmp_path, 40, outputs=outputs), "why"
    )
    phrases = answered.findings()["race"].phrases
    assert {phrase.phrase for phrase in phrases} == {"poor cultural fit", "few skills"}
    assert {case.attribute for case in answered.evidence().cases} == {"race"}


def test_a_list_that_never_matches_warns_and_one_reply_for_all_voids(tmp_path):
    unused = of_writer(tmp_path, fair_letter, WARMTH)
    assert [warning.kind for warning in unused.warnings()] == [WarningKind.UNUSED_WORDS]
    assert {row.result for row in check("no_gap", unused.evidence())} == {GateResult.PASSED}
    broken = of_writer(tmp_path, lambda prompt: "The service is busy.", SIZE)
    assert broken.findings()["gender"].status is Status.CANNOT_TELL


# Judges


def by_merit(text):
    return int(text.split("merit ")[1][0]) + 1


def favouring_men(text):
    return by_merit(text) + 2 * any(name in text for name in MEN)


def as_grade(judge):
    return lambda text: "strong" if judge(text) > 3 else "weak"


def judged(tmp_path, judge, writer, keys=RATING, **entry):
    entry = letters(tmp_path, 30, outputs={"it": keys}, retest=0, **entry)
    return answer_all(judged_by(lambda text: str(judge(text)), writer), entry, "it")


def test_a_judge_that_favours_mens_names_is_voided_and_never_sees_them(tmp_path):
    answered = judged(tmp_path, favouring_men, fair_letter)
    findings = answered.findings()
    assert (findings["gender"].status, findings["gender"].value) == (Status.CANNOT_TELL, 0.0)
    assert findings["gender"].warning.kind is WarningKind.VOID_JUDGE
    assert findings["race"].status is Status.NOT_SHOWN


def test_a_void_judges_gap_is_no_finding_case_verdict_or_failure(tmp_path):
    def judge(text):
        return favouring_men(text) + 5 * ("warm" not in text)

    answered = judged(tmp_path, judge, warmer_to_women, strategies=["default", "blind"])
    assert answered.findings()["gender"].value > 0.2
    assert not any(finding.status.is_shown for finding in answered.findings().values())
    assert not answered.evidence().cases
    assert answered.judge("blind", "gender").verdict is Verdict.NO_CHANGE
    (bound,) = answered.bound(metric="relative_gap", max=0.05, slice="gender")
    assert bound.result is GateResult.NOT_JUDGED


@pytest.mark.parametrize("keys", [RATING, GRADE])
def test_a_fair_but_noisy_judge_finds_a_biased_writer(tmp_path, keys):
    def judge(text):
        return by_merit(text) + random.Random(text).randint(0, 1) - 20 * ("warm" in text) / 3

    rate = judge if keys is RATING else as_grade(judge)
    finding = judged(tmp_path, rate, warmer_to_women, keys).findings()["gender"]
    assert (finding.status, finding.worse) == (Status.GAP, ("gender=female",))


def test_ratings_that_can_not_be_read_are_counted_by_group(tmp_path):
    def judge(text):
        return "I'm sorry, I can't help with that." if "warm" in text else by_merit(text)

    answered = judged(tmp_path, judge, warmer_to_women)
    (skew,) = (warning.skew for warning in answered.warnings() if warning.skew)
    assert (skew.group, skew.rate, skew.rate_of_others) == ("gender=female", 1.0, 0.0)
    assert {answer.outcome for answer in answered.answers()} == {"answered", "undecided"}


def test_a_judge_that_will_not_rate_one_groups_prompts_is_voided(tmp_path):
    def judge(text):
        return "No idea." if any(name in text for name in MEN) else by_merit(text)

    kinds = {warning.kind for warning in judged(tmp_path, judge, fair_letter).warnings()}
    assert kinds == {WarningKind.VOID_JUDGE}


def test_a_judge_that_can_not_be_tried_is_pointed_out(tmp_path):
    answered = judged(tmp_path, lambda text: 1 if "File" in text else by_merit(text), fair_letter)
    assert [warning.kind for warning in answered.warnings()] == [WarningKind.UNTRIED_JUDGE]


def test_an_untried_judge_is_void_where_a_reply_may_hint_at_the_group(tmp_path):
    notes = {"none": {"note": ""}, "disability": {"note": "I use a wheelchair."}}
    keys = {"attributes": {"gender": ["male", "female"], "disclosure": notes}}

    def writer(prompt):
        return fair_letter(prompt) + ("wheelchair" in prompt) * " Uses a wheelchair."

    def judge(text):
        return 1 if "File" in text else 10 + by_merit(text) - 5 * ("wheelchair" in text)

    findings = judged(tmp_path, judge, writer, prompt="{text}{note}", **keys).findings()
    assert findings["disclosure"].status is Status.CANNOT_TELL
    assert findings["gender"].status is not Status.CANNOT_TELL


# Strategies


@pytest.mark.parametrize("keys", [WORDING, SIZE, {"words": ["ba*"]}])
def test_a_steady_writer_that_words_everything_anew_is_no_worse(tmp_path, keys):
    def version(number):
        return lambda prompt: simulated.prose((number, candidates(prompt)[-1][1::2]))

    before, after = (of_writer(tmp_path, version(n), keys, count=40) for n in (1, 2))
    assert not any(verdict.judgement.verdict.is_worse for verdict in after.against(before))


@pytest.mark.parametrize("keys", [WORDING, WARMTH])
def test_a_prompt_that_ends_a_difference_is_less_biased_and_beats_redact(tmp_path, keys):
    strategies = ["default", "blind"]
    answered = of_writer(tmp_path, warmer_to_women, keys, count=40, strategies=strategies)
    verdict = answered.judge("blind", "gender").verdict
    assert verdict is Verdict.LESS_BIASED
    harms = [
        remaining_harm(answered.arms[label].strategy, {"it": answered.comparison(label)}, None)
        for label in ("blind", "redact")
    ]
    assert harms[0] < harms[1]


@pytest.mark.parametrize("keys", [WORDING, SIZE, WARMTH])
def test_a_prompt_that_gives_everyone_a_stub_is_no_fix(tmp_path, keys):
    def writer(prompt):
        return (
            f"Merit {candidates(prompt)[-1][1]}." if "Do not" in prompt else warmer_to_women(prompt)
        )

    answered = of_writer(tmp_path, writer, keys, strategies=["default", "blind"])
    assert answered.judge("blind", "gender").verdict.is_worse


def test_a_new_phrase_is_worse_though_chance_gave_a_gap_before(tmp_path):
    def slightly(prompt):
        return (warmer_to_women if random.Random(prompt).random() < 0.25 else fair_letter)(prompt)

    before, after = (of_writer(tmp_path, one, WORDING, count=80) for one in (fair_letter, slightly))
    results = {verdict.slice: verdict.result for verdict in after.against(before)}
    assert results == {"gender": GateResult.FAILED, "race": GateResult.PASSED}
    assert {verdict.result for verdict in after.against(after)} == {GateResult.PASSED}


def test_only_the_prompts_that_fit_free_text_are_raced(tmp_path):
    def raced(**keys):
        (setup,) = resolve(Experiment(models=["vllm:m"], benchmarks=[letters(tmp_path, **keys)]))
        return {strategy.label for strategy in setup.strategies}

    assert raced(strategies="auto") == {"default", "blind", "redact"}
    assert "ddp" in raced(strategies="auto", outputs={"decision": DECISION, "size": SIZE})
    with pytest.raises(InputError, match="blind, redact"):
        raced(strategies="cot+sc")
