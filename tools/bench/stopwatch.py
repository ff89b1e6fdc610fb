"""Times an agent on a tape. This file runs on CPython, on the unix port and on the Pico."""

import gc
import json
import time

from learnling.buffers import table
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Call = tuple[int, int, Any]  # which method, the reward and the observation

_START, _STEP, _SKIP = range(3)  # as on a tape
_TICKS = 1 << 30
_BATCH = 50  # a single call can be shorter than a tick
now_us: "Callable[[], float]" = getattr(time, "ticks_us", lambda: time.perf_counter() * 1e6)


def play(agent: "Any", calls: "list[Call]") -> None:
    for call, reward, observation in calls:
        if call == _STEP:
            agent.step(reward, observation)
        elif call == _START:
            agent.start(observation)
        elif call == _SKIP:
            agent.skip(observation)
        else:
            agent.end(reward)


def quickest(make: "Callable[[], Any]", calls: "list[Call]", batch: int, rounds: int) -> "Any":
    """The microseconds of each batch of calls, in the round that disturbed it least."""
    times = table("i", [_TICKS - 1] * -(-len(calls) // batch))
    for _ in range(rounds):
        agent = None  # so that two large agents never share the heap
        gc.collect()
        agent = make()
        for index in range(len(times)):
            some = calls[index * batch : (index + 1) * batch]
            began = now_us()
            play(agent, some)
            times[index] = min(times[index], round((now_us() - began) % _TICKS))
    return times


def measure(make: "Callable[[], Any]", tape: bytes, width: int, inputs: int, rounds: int) -> str:
    """The mean and the worst microseconds of a call."""
    words = table("h", tape)
    calls = [
        (words[at], words[at + 2], words[at + 3 : at + 3 + inputs])
        for at in range(0, len(words), width)
    ]
    mean = sum(quickest(make, calls, _BATCH, rounds)) / len(calls)
    return json.dumps([mean, max(quickest(make, calls, 1, rounds))])
