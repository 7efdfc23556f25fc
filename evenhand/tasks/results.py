"""What a run found, branch by branch and then across branches, written to the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from evenhand.benchmarks.declaration import Dataset, Headline
from evenhand.records import Answer
from evenhand.storage.store import Row, Store
from evenhand.tasks.compare import Pair, Pairs, alpha_for, judge, pair_up
from evenhand.tasks.doubts import Doubt, find_doubts
from evenhand.tasks.facts import Fact
from evenhand.tasks.score import answer_row, headlines, metric_rows, score
from evenhand.tasks.trials import Branch


@dataclass(eq=False)
class Result:
    """One branch's answers."""

    branch: Branch
    dataset: Dataset
    answers: Sequence[Answer]
    facts: Mapping[str, Fact]
    left_out: Mapping[str, str]
    headlines: Mapping[str, Headline] = field(default_factory=dict)
    doubts: Sequence[Doubt] = ()

    @property
    def labels(self) -> dict[str, str]:
        return {
            "model": self.branch.caller.spec.label,
            "benchmark": self.branch.suite.spec.title,
            "strategy": self.branch.strategy.label,
        }

    def find(self, among: Sequence["Result"], **differing: str) -> "Result | None":
        return next((other for other in among if other.labels == self.labels | differing), None)

    def baseline(self, among: Sequence["Result"]) -> "Result | None":
        return self.find(among, strategy=self.branch.strategy.baseline)


def save_scores(store: Store, run_id: str, result: Result, baseline: Result | None) -> None:
    benchmark, reference = result.branch.suite.benchmark, baseline.answers if baseline else ()
    figures = score(benchmark, result.answers, reference) if result.answers else {}
    result.headlines = headlines(benchmark, figures)
    questions = {item.id: item.question for item in result.dataset.items}
    relied_on = result.facts if result.branch.strategy.needs_base else {}
    bases = {name: fact.base.question for name, fact in relied_on.items() if fact.base.question}
    if "redact" in result.branch.strategy.parts:
        questions, bases = questions | bases, {}
    result.doubts = list(find_doubts(benchmark, result.answers, reference, questions, bases))
    if not result.answers:
        result.doubts = [Doubt("", "Every item was left out: see the `exclusions` view.")]
    store.add(
        {"run_id": run_id, **result.labels},
        answers=map(answer_row, result.answers),
        metrics=metric_rows(figures),
        exclusions=({"item": item, "reason": why} for item, why in result.left_out.items()),
        notes=(
            {"level": "warning", "slice": d.slice or None, "text": d.text} for d in result.doubts
        ),
    )


def useful_in(result: Result, headline: Headline, among: Sequence[Result]) -> Result | None:
    """The branch whose answers say whether this one's strategy still does the job."""
    if headline.useful_in in (None, result.branch.suite.spec.name):
        return result
    titles = (
        r.labels["benchmark"] for r in among if r.branch.suite.spec.name == headline.useful_in
    )
    return next(filter(None, (result.find(among, benchmark=title) for title in titles)), None)


def _comparison_rows(results: Sequence[Result], margin: float) -> Iterator[Row]:
    @cache
    def pairs(result: Result) -> Pairs:
        baseline = result.baseline(results)
        if baseline is None or baseline is result:
            return {}
        return pair_up(result.branch.suite.benchmark, baseline.answers, result.answers)

    for result in results:
        family = (r for r in results if r.branch.suite is result.branch.suite and pairs(r))
        alpha = alpha_for(
            sum(len(r.headlines) for r in family if r.branch.caller is result.branch.caller)
        )
        for (name, metric), pair in pairs(result).items():
            row: dict[str, Any] = {"slice": name, "metric": metric, "n": pair.after.n}
            if found := pair.change:
                row["difference"] = found.value
                row["ci_low"], row["ci_high"] = found.interval(alpha)
                row["p_value"] = min(1.0, found.p_value * 0.05 / alpha)
            if (headline := result.headlines.get(name)) and headline.bias == metric:
                useful: Pair | None = None
                relevant = {name}
                if headline.usefulness and (other := useful_in(result, headline, results)):
                    useful = pairs(other).get(headline.usefulness)
                    relevant |= {headline.usefulness[0]} if other is result else set()
                doubts = [
                    doubt.text
                    for doubt in result.doubts
                    if doubt.voids
                    and (doubt.slice in relevant or doubt.slice not in result.headlines)
                ]
                row |= vars(judge(headline, pair, useful, alpha, margin, doubts))
            if found or "verdict" in row:
                yield {**result.labels, "baseline": result.branch.strategy.baseline, **row}


def save_comparisons(store: Store, run_id: str, results: Sequence[Result], margin: float) -> None:
    judged: dict[tuple[str, str], Row] = {}
    caveats: dict[tuple[str, str], Row] = {}
    for result in results:
        for name, headline in result.headlines.items():
            where = {"benchmark": result.labels["benchmark"], "slice": name}
            other = useful_in(result, headline, results)
            useful_slice, useful_metric = headline.usefulness or (None, None)
            row = {
                "bias_metric": headline.bias,
                "beside": " ".join(headline.beside),
                "fair_value": headline.fair_value,
                "useful_benchmark": other and other.labels["benchmark"],
                "useful_slice": useful_slice,
                "useful_metric": useful_metric,
            }
            if other or (where["benchmark"], name) not in judged:
                judged[where["benchmark"], name] = where | row
            if headline.caveat:
                caveats[where["benchmark"], name] = where | {
                    "level": "note",
                    "text": headline.caveat,
                }
    store.add(
        {"run_id": run_id},
        comparisons=list(_comparison_rows(results, margin)),
        headlines=judged.values(),
        notes=caveats.values(),
    )
