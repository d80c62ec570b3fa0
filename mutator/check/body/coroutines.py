"""Runs the body of an `async def` property. Imported on demand, since asyncio is slow to load."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor

from .leaks import Leak

__tracebackhide__ = True


def complete(body: Awaitable[object], *, open_ok: bool) -> object:
    """Run an async body to its end, and return its result.

    It runs on the thread's current event loop, which async fixtures use, or else on a new one.
    """
    if asyncio._get_running_loop() is not None:
        # `check` was called from async code, and a thread can run only one loop.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(complete, body, open_ok=open_ok).result()
    if loop := _current_loop():
        return loop.run_until_complete(_watched(body, open_ok))
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.get_loop().run_until_complete(_watched(body, open_ok))


def _current_loop() -> asyncio.AbstractEventLoop | None:
    """The thread's open event loop, if it has one.

    This reads asyncio's internals, because `get_event_loop` would create a missing loop and never
    close it.
    """
    thread = getattr(vars(asyncio.events)["_event_loop_policy"], "_local", None)
    loop: asyncio.AbstractEventLoop | None = getattr(thread, "_loop", None)
    return None if loop is None or loop.is_closed() else loop


async def _watched(body: Awaitable[object], open_ok: bool) -> object:
    """Await the body, and raise `Leak` if it leaves a task running."""
    before = asyncio.all_tasks()
    result = await body
    if not open_ok and asyncio.all_tasks() - before:
        await asyncio.sleep(0)  # a task that was just cancelled needs one turn to end
        if left := asyncio.all_tasks() - before:
            for task in left:
                task.cancel()
            names = sorted(getattr(task.get_coro(), "__qualname__", "?") for task in left)
            raise Leak(f"a task running: {', '.join(names)}")
    return result
