from evenhand.calls.usage import Usage
from evenhand.flows.progress import Tracker


def test_progress_only_rises_and_says_what_is_left():
    tracker, shares = Tracker({"m": (usage := Usage(None))}), []
    for usage.wanted, usage.sent in ((10, 5), (10, 10), (40, 10), (40, 30)):
        shares.append(tracker.share_done(foreseen=20))
    assert shares == [0.25, 0.5, 0.5, 0.75]
    assert tracker.lines()[0].startswith("m: 30/40 done, 0 stored already, 0 failed, about ")
