import asyncio

import pytest

from evenhand.util.concurrency import in_background, side_by_side, wait_for


async def test_a_coroutine_can_be_waited_for_where_a_loop_is_running():
    assert wait_for(asyncio.sleep(0, "done")) == "done"


def test_the_background_loop_can_give_itself_work():
    """A finalizer does that, if the garbage collector happens to run on the loop's thread."""

    async def start_more():
        return in_background(asyncio.sleep(0, "done"))

    assert in_background(start_more()).result().result() == "done"


async def test_the_first_error_stops_the_other_jobs_and_is_raised_as_it_is():
    async def fail():
        raise KeyError("first")

    with pytest.raises(KeyError, match="first"):
        await side_by_side([asyncio.Event().wait(), fail()])
