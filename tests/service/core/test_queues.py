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


def test_a_plan_pauses_for_a_quick_call_but_is_never_starved():
    class Idle(threading.Event):
        pauses = 0

        def wait(self, timeout):
            self.pauses += 1
            return super().wait(timeout)

    release = threading.Event()

    async def story():
        quick = Lane("quick", threads=1, queue=0)
        slow, quick.idle = Lane("slow", threads=1, queue=0, after=quick), Idle()
        await quick.run(int)
        await slow.run(checkpoint)
        assert quick.idle.pauses == 0
        endless = asyncio.create_task(quick.run(lambda: release.wait(60)))
        await asyncio.sleep(0)
        await slow.run(lambda: [checkpoint() for _ in range(1000)])
        assert 0 < quick.idle.pauses < 1000
        assert not endless.done()
        release.set()
        await endless

    asyncio.run(story())
