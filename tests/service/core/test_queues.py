import asyncio
import threading

import pytest

from candy_engine.progress import checkpoint
from service.core.queues import Busy, Lane


def test_a_caller_who_leaves_frees_a_place_in_the_queue_and_its_thread_at_a_checkpoint():
    began, release, ran = threading.Event(), threading.Event(), []

    def long():
        began.set()
        release.wait(60)
        checkpoint()
        ran.append("first")

    async def story():
        lane = Lane("slow", threads=1, queue=1)
        first = asyncio.create_task(lane.run(long))
        second = asyncio.create_task(lane.run(lambda: ran.append("second")))
        await asyncio.to_thread(began.wait)
        with pytest.raises(Busy, match="slow queue is full"):
            await lane.run(lambda: ran.append("refused"))
        first.cancel()
        second.cancel()
        await asyncio.wait([first, second])
        assert (lane.running, lane.waiting) == (1, 0)
        third = asyncio.create_task(lane.run(lambda: ran.append("third")))
        release.set()
        await third
        assert (lane.running, lane.waiting, lane.stopped) == (0, 0, 1)

    asyncio.run(story())
    assert ran == ["third"]


def test_a_job_that_fails_gives_its_thread_back():
    async def story():
        lane = Lane("quick", threads=1, queue=0)
        with pytest.raises(ZeroDivisionError):
            await lane.run(lambda: 1 / 0)
        return await lane.run(lambda: "next")

    assert asyncio.run(story()) == "next"
