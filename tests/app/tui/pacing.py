"""When the app has done with a key.

Textual's pilot sleeps until the process uses no CPU. With a keeper in the process that takes up to a second,
and on a busy machine a starved process looks idle. This asks the event loop and the workers instead.
"""

import asyncio
import time

from textual._context import active_app

_LONGEST_WAIT = 2
"""A test may hold a call up on purpose."""
_ENDLESS = ("life", "task", "connect")


async def wait_for_idle(*_limits):
    app, deadline = active_app.get(), time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        await asyncio.sleep(0)
        if asyncio.get_running_loop()._ready:
            continue
        if any(worker.group not in _ENDLESS for worker in app.workers):
            await asyncio.sleep(0.005)
        elif app.screen_stack and _awaits_a_frame(app.screen):
            await asyncio.sleep(0.002)
        else:
            return


def _awaits_a_frame(screen):
    return screen._layout_required or screen._callbacks
