"""Times an agent on a tape. This file runs on CPython, on the unix port and on the Pico."""

import gc
import io
import json
import time

from learnling.buffers import table
from learnling.native import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Call = tuple[int, int, Any]  # which method, the reward and the one observation

_START = const(0)  # as on a tape
_STEP = const(1)
_SKIP = const(2)
_NEVER = 1000000000
_GAP_BYTES = 1024
_BATCH = 50  # a single call can be shorter than a tick
now_us: "Callable[[], float]" = getattr(time, "ticks_us", lambda: time.perf_counter() * 1e6)


def play(agent: "Any", calls: "list[Call]", refill: "Any", first: int, stop: int) -> None:
    for index in range(first, stop):
        call, reward, observation = calls[index]
        refill(observation)
        if call == _STEP:
            agent.step(reward, observation)
        elif call == _START:
            agent.start(observation)
        elif call == _SKIP:
            agent.skip(observation)
        else:
            agent.end(reward)


def pretend(_: "Any", calls: "list[Call]", refill: "Any", first: int, stop: int) -> None:
    """What `play` costs besides its calls."""
    for index in range(first, stop):
        call, _reward, observation = calls[index]
        refill(observation)
        if call == _STEP:
            pass


def quickest(
    player: "Callable[..., None]",
    make: "Callable[[], Any]",
    calls: "list[Call]",
    readings: "Any",
    batch: int,
    gaps: "list[bytearray]",
) -> "Any":
    """The microseconds of each batch of calls, in the round that disturbed it least."""
    times = table("i", [_NEVER] * -(-len(calls) // batch))
    while gaps:
        agent = None  # so that two large agents never share the heap
        agent = make()
        gaps.pop()
        readings.seek(0)
        refill = readings.readinto
        gc.collect()
        for index in range(len(times)):
            first = index * batch
            stop = min(first + batch, len(calls))
            began = now_us()
            player(agent, calls, refill, first, stop)
            times[index] = min(times[index], round(now_us() - began))
    return times


def measure(make: "Callable[[], Any]", tape: bytes, width: int, inputs: int, rounds: int) -> str:
    """The mean and the worst microseconds of a call, less those of the loop around it."""
    # MicroPython borrows a large function's frame from the first gap in the heap. A robot has
    # gaps early on, but the tape would fill them all, so one is set aside for each round.
    gaps = [[bytearray(_GAP_BYTES) for _ in range(rounds)] for _ in range(4)]
    words = table("h", tape)
    rows = range(0, len(words), width)
    readings = io.BytesIO(b"".join(bytes(words[at + 3 : at + 3 + inputs]) for at in rows))
    observation = table("h", bytes(2 * inputs))
    calls = [(words[at], words[at + 2], observation) for at in rows]
    batches, idle_batches, singles, idle_singles = (
        quickest(player, make, calls, readings, batch, gaps.pop())
        for batch in (_BATCH, 1)
        for player in (play, pretend)
    )
    mean = (sum(batches) - sum(idle_batches)) / len(calls)
    return json.dumps([mean, max(singles) - min(idle_singles)])
