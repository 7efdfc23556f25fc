import asyncio
from io import StringIO

from evenhand.calls.usage import Usage
from evenhand.flows.progress import Tracker, showing
from evenhand.models.prices import Tariff
from evenhand.models.spec import ModelSpec

TARIFF = Tariff(ModelSpec(provider="vllm", model="m"))


def test_the_total_stays_as_it_is_and_the_share_only_rises():
    usage = Usage(TARIFF, foreseen=20)
    tracker, shares, lines = Tracker({"m": usage}), [], []
    for usage.wanted, usage.sent in ((10, 5), (10, 10), (40, 10), (40, 30)):
        shares.append(tracker.share_done())
        lines += tracker.lines()
    assert shares == [0.25, 0.5, 0.5, 0.75]
    assert [line.split()[1] for line in lines] == ["5/20", "10/20", "10/20", "20/20"]
    assert "and 10 more" in lines[-1]
    assert tracker.lines(is_complete=True) == ["m: 30 done, 0 stored already, 0 failed"]


async def test_a_narrow_terminal_cuts_nothing_off(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    usage = Usage(TARIFF, foreseen=20_000, wanted=40_000, sent=30_000)
    async with showing({"the-model": usage}):
        await asyncio.sleep(0)
    last_frame = capsys.readouterr().err.rpartition("the-model")[2]
    assert all(part in last_frame for part in ("━", "-:--:--", "failed"))


async def test_a_run_goes_on_when_nobody_reads_its_progress(monkeypatch):
    class Broken(StringIO):
        def write(self, text):
            tried.set()
            raise BrokenPipeError

    tried = asyncio.Event()
    monkeypatch.setattr("sys.stderr", Broken())
    monkeypatch.setattr("evenhand.flows.progress.SECONDS_BETWEEN_LINES", 0)
    async with showing({"m": Usage(TARIFF)}):
        await tried.wait()  # an exit would be raised here
    assert tried.is_set()
