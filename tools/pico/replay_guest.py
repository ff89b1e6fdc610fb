"""Runs on the Pico: plays a tape to an agent, and marks where each of its calls begins and ends."""

import gc
import json

from machine import mem32

from learnling.buffers import shorts
from learnling.native import TYPE_CHECKING, Buffer, const

if TYPE_CHECKING:
    from typing import Any

    from ..sim.player import Player
else:
    from player import Player

_CHUNK_ROWS = const(200)
# The emulator notes the time of each write to these words.
_STEP_BEGINS = const(0x30000000)
_CALL_BEGINS = const(0x30000004)
_ENDED = const(0x30000008)


class Marked:
    """Stands in for an agent, so that the player's own work is not timed."""

    def __init__(self, agent: "Any") -> None:
        self.agent = agent
        self.learning = True
        self.start = self.marked(agent.start)
        self.skip = self.marked(agent.skip)
        self.end = self.marked(agent.end)

    def marked(self, method: "Any") -> "Any":
        def call(argument: object) -> object:
            self.agent.learning = self.learning
            mem32[_CALL_BEGINS] = 0
            action = method(argument)
            mem32[_ENDED] = 0
            return action

        return call

    def step(self, reward: int, observation: Buffer) -> object:
        agent = self.agent
        agent.learning = self.learning
        mem32[_STEP_BEGINS] = 0
        action = agent.step(reward, observation)
        mem32[_ENDED] = 0
        return action


def play(agent: "Any", rows: int) -> None:
    """The tape comes from a file in chunks, since it can be larger than the heap."""
    player: Any = Player(agent)
    player.agent = Marked(agent)
    chunk = shorts(_CHUNK_ROWS * player.width)
    mismatches = allocated = 0
    with open("tape", "rb") as tape:
        for first in range(0, rows, _CHUNK_ROWS):
            tape.readinto(chunk)
            gc.collect()
            before = gc.mem_alloc()  # type: ignore[attr-defined]
            for row in range(min(_CHUNK_ROWS, rows - first)):
                if not player.play(chunk, row):
                    mismatches += 1
            allocated += abs(gc.mem_alloc() - before)  # type: ignore[attr-defined]
    with open("weights", "wb") as file:
        file.write(agent.weights)
    print(json.dumps([mismatches, allocated]))
