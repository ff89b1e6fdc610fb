"""Runs on the Pico: plays a tape to an agent, and times each call by the emulated clock."""

import gc
import json
import time

from player import Player

from learnling.buffers import shorts

CHUNK_ROWS = 200


def play(agent, rows):
    """The tape comes from a file in chunks, since it can be larger than the heap."""
    player = Player(agent)
    chunk = shorts(CHUNK_ROWS * player.width)
    mismatches = allocated = worst_us = 0
    with open("tape", "rb") as tape:
        for first in range(0, rows, CHUNK_ROWS):
            tape.readinto(chunk)
            gc.collect()
            before = gc.mem_alloc()
            for row in range(min(CHUNK_ROWS, rows - first)):
                began = time.ticks_us()
                mismatches += not player.play(chunk, row)
                worst_us = max(worst_us, time.ticks_diff(time.ticks_us(), began))
            allocated += abs(gc.mem_alloc() - before)
    with open("weights", "wb") as file:
        file.write(agent.weights)
    print(json.dumps([mismatches, worst_us, allocated]))
