import asyncio
import math

from candy_engine.progress import Progress
from service.core.results import Part
from service.core.updates import Relay


def test_a_caller_gets_the_latest_news_with_the_estimate_and_each_preview_once():
    async def story():
        told = asyncio.Queue()
        relay = Relay(told.put, told.put)
        running = asyncio.create_task(relay.run())
        relay.expect(600, "This is long.")
        for done in range(1000):
            relay.hear(Progress("Searching", done / 1000, 5.0, math.inf, ("general@1",)))
        relay.preview(early)
        heard = [await told.get(), await told.get()]
        relay.hear(Progress("Proving", 1.2))
        heard.append(await told.get())
        running.cancel()
        assert told.empty()
        return heard

    early = Part()
    first, preview, second = asyncio.run(story())
    assert (first.done, first.gain, first.bound, first.sites) == (0.999, 5, None, ["general@1"])
    assert preview is early
    assert (second.stage, second.done, second.notice) == ("Proving", 1, "This is long.")
