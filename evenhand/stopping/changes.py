"""Whether the rest of a run could change a strategy's verdict."""

from evenhand.conclusions.strategies import Compared
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.stats.changes import Change

_SHOWN = (Verdict.MORE_BIASED, Verdict.LESS_BIASED, Verdict.LESS_BIASED_LESS_ACCURATE)


def settles_verdicts(compared: Compared, margin: float, tolerance: float) -> bool:
    slices = compared.comparison.headlines
    return bool(slices) and all(_settles(compared, name, margin, tolerance) for name in slices)


def _settles(compared: Compared, name: Slice, margin: float, tolerance: float) -> bool:
    _, _, comparison, others, alpha = compared
    share, level = comparison.extent
    judgement = comparison.judge(name, alpha, margin, others)
    if judgement.verdict in _SHOWN:
        return True
    bias = comparison.change_in_bias(name)
    if (
        bias is None
        or judgement.detectable is None
        or judgement.verdict is Verdict.ACCURACY_UNCLEAR
    ):
        return False

    def is_out_of_reach(change: Change, *directions: int) -> bool:
        return not any(change.could_be_shown(one, alpha, share) for one in directions)

    is_slight = max(map(abs, bias.interval(alpha * level))) <= tolerance
    if not (is_slight or is_out_of_reach(bias, 1, -1)):
        return False
    useful = comparison.usefulness(name, others)
    loss = useful.change if useful else None
    if loss is None or judgement.verdict is Verdict.LESS_ACCURATE:
        return True
    return loss.least(alpha * level) > -margin or is_out_of_reach(loss, -1)
