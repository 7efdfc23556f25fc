from collections import Counter

from evenhand.reports import transcripts
from evenhand.reports.data import RunData
from evenhand.storage.store import Store
from tests.support.runs import run_stages
from tests.support.samples import BOTH


def test_a_small_selection_has_every_arm_and_kind_with_flipped_pairs_first(
    endpoint, starter, monkeypatch
):
    def answer(asked):
        is_rare = "chess" in asked.prompt and "fact that" in asked.prompt
        return "Hm." if is_rare else starter.fixed_by_facts(asked)

    endpoint.answer = answer
    result = run_stages(endpoint.model(), BOTH)
    assert result.status == "complete"
    monkeypatch.setattr(transcripts, "MAX_CASES", 6)
    cases = transcripts.select_cases(RunData.read(Store.open(), result.run_id))
    kinds = [(case["strategy"], case["sides"][0]["outcome"]) for case in cases]
    assert Counter(kinds) == {
        ("default", "answered"): 2,
        ("ddp", "answered"): 2,
        ("ddp", "undecided"): 2,
    }
    assert [case["flipped"] for case in cases] == [True] * 2 + [False] * 4
