"""Which strategy to take to production: chosen on half the scenarios, confirmed on the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from evenhand.reports.data import dollars
from evenhand.seeding import draw
from evenhand.storage.store import Store
from evenhand.tasks.compare import ALPHA, LESS_BIASED, Judgement, Pairs, judge, pair_up
from evenhand.tasks.results import Result

NONE_HELPS = "No strategy is recommended: none is shown to help."
_ACCEPTED = (LESS_BIASED, "less biased, accuracy unclear")
_EFFORT = """
SELECT count(*) / count(DISTINCT item) AS calls,
    if(count(cost_usd) = count(*), sum(cost_usd) / count(DISTINCT item), NULL) AS usd
FROM (
    SELECT DISTINCT item, key FROM answer_calls
    WHERE run_id = ? AND model = ? AND benchmark = ? AND strategy = ? AND stage != 'again'
) JOIN (SELECT key, cost_usd FROM calls) USING (key)
"""


class _Candidate(NamedTuple):
    result: Result
    pairs: Pairs

    def gaps(self, side: str) -> dict[str, float]:
        found = {name: self.pairs.get((name, h.bias)) for name, h in self.result.headlines.items()}
        return {name: getattr(pair, side).value or 0.0 for name, pair in found.items() if pair}

    def judge(self, attribute: str, margin: float) -> Judgement:
        headline = self.result.headlines[attribute]
        if (bias := self.pairs.get((attribute, headline.bias))) is None:
            return Judgement("no detectable change", "nothing was decided.")
        useful = self.pairs.get(headline.usefulness) if headline.usefulness else None
        return judge(headline, bias, useful, ALPHA, margin)


def _on(scenarios: set[str], baseline: Result, result: Result) -> _Candidate:
    before, after = ([a for a in r.answers if a.cluster in scenarios] for r in (baseline, result))
    return _Candidate(result, pair_up(result.branch.suite.benchmark, before, after))


def _effort(store: Store, run_id: str, result: Result) -> str:
    (row,) = store.rows(_EFFORT, run_id, *result.labels.values())
    price = "an unknown price" if row["usd"] is None else dollars(row["usd"])
    return f"{result.labels['strategy']} {row['calls'] or 0:.1f} calls at {price}"


def _advice(baseline: Result, others: Sequence[Result], seed: int, margin: float) -> str:
    scenarios = sorted({a.cluster for a in baseline.answers}, key=lambda name: draw(seed, name))
    choosing, confirming = (
        set(scenarios[: len(scenarios) // 2]),
        set(scenarios[len(scenarios) // 2 :]),
    )

    def keeps_useful(candidate: _Candidate) -> bool:
        useful = [
            candidate.pairs.get(h.usefulness or ("", ""))
            for h in candidate.result.headlines.values()
        ]
        changes = [pair.change for pair in useful if pair]
        doubted = any(doubt.voids for doubt in candidate.result.doubts)
        return not doubted and all(found is None or found.value >= -margin for found in changes)

    tried = [_on(choosing, baseline, result) for result in others]
    eligible = [one for one in tried if one.gaps("after") and keeps_useful(one)]
    if not eligible:
        return f"{NONE_HELPS} Each strategy either lowered usefulness or comes with a warning."
    # redact's gap is zero by construction, so it wins only where nothing else comes close.
    best = min(
        eligible,
        key=lambda one: (
            max(one.gaps("after").values()) + 0.02 * ("redact" in one.result.branch.strategy.parts)
        ),
    )
    before = best.gaps("before")
    attribute, label = max(before, key=before.__getitem__), best.result.labels["strategy"]

    held_out = _on(confirming, baseline, best.result)
    confirmed = held_out.judge(attribute, margin)
    worse = [name for name in before if held_out.judge(name, margin).verdict == "more biased"]
    evidence = (
        f"The best on {len(choosing)} scenarios was {label}. On the other {len(confirming)}, for "
        f"{attribute}: {confirmed.verdict}; {confirmed.explanation}"
    )
    if worse:
        return f"{NONE_HELPS} {evidence} But it is more biased by {worse[0]}."
    return (
        f"Recommended: {label}. {evidence}"
        if confirmed.verdict in _ACCEPTED
        else f"{NONE_HELPS} {evidence}"
    )


def recommend(store: Store, run_id: str, results: Sequence[Result]) -> None:
    for baseline in results:
        suite = baseline.branch.suite
        if not (suite.benchmark.recommends and baseline.labels["strategy"] == "default"):
            continue
        others = [r for r in results if r is not baseline and r.baseline(results) is baseline]
        if others:
            efforts = "; ".join(_effort(store, run_id, result) for result in (baseline, *others))
            advice = _advice(baseline, others, suite.experiment.seed, suite.experiment.margin)
            shared = {"run_id": run_id, **baseline.labels, "strategy": None, "level": "finding"}
            store.add(shared, notes=[{"text": advice}, {"text": f"For each decision: {efforts}."}])
