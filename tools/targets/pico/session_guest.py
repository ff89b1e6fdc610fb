"""Runs on the Pico: the deployed session on the chip's own pins and clock."""

import gc
import json
import time

import machine

from learnling.native import TYPE_CHECKING, const
from learnling.runtime.board import Board
from learnling.runtime.deployed import deployed
from learnling.runtime.hardware import Hardware
from learnling.runtime.installation import INITIAL, layout_of, read, table
from learnling.runtime.linking import MARK, connect, give
from learnling.runtime.startup import fresh_code
from learnling.runtime.twin import WHOLE, Twin
from learnling.storage.checkpoint import HEADER_BYTES, Checkpoint
from learnling.trace.board import BoardTracer
from learnling.trace.recorder import recorder_of

if TYPE_CHECKING:
    from typing import Any

_MARKS = const(0x30000000)  # the emulator reports each write to the words from here up


def _mark(event: int, value: int) -> None:
    machine.mem32[_MARKS + 4 * event] = value


class Guest:
    def __init__(self, seed: int, load: bool) -> None:
        layout = layout_of(read("setup.json"))
        code = fresh_code(layout) if layout else None  # while the heap still has large blocks
        self.session, wiring = deployed(None, None, seed, None, {}, False, layout)  # with no proof
        task = self.session.task
        agent: Any = self.session.agent
        kind: Any = Twin
        if hasattr(agent, "facts"):  # the heap has no room for a heavy agent's Python too
            from learnling.repl.shell import ShellTwin

            agent.attach(code, layout)
            kind = ShellTwin
        self.weights = Checkpoint(agent, task.name, task.period_ms)
        if load:
            with open(INITIAL, "rb") as file:  # made for this very agent
                file.seek(HEADER_BYTES)
                file.readinto(agent.weights)
            agent.restore()
        clock: Any = time
        self.hardware = hardware = Hardware(task, Board(wiring, machine, clock))
        hardware.mark = _mark  # type: ignore[method-assign]
        # As in a Robot, so that each step is measured with its cost.
        recorder = recorder_of(self.session)
        recorder.tracer = tracer = BoardTracer(recorder.row, "", None, clock)
        self.twin = kind(code, layout, table, self.session) if code else None
        if self.twin and self.twin.most == WHOLE:
            connect(self.twin.compiled, layout, hardware.board, tracer=tracer)
            first, stop, *_ = layout["trace"]
            state: Any = memoryview(self.twin.compiled.state)
            tracer.row = state[first:stop]
            give(self.twin.compiled, MARK, _MARKS)
        if self.twin:
            self.twin.hasten(WHOLE)
        self.compiled = self.twin.compiled if self.twin and self.twin.level == WHOLE else None
        self.allocated = 0
        gc.collect()
        (self.compiled or hardware).start()

    def episode(self, learning: bool, step_limit: int) -> None:
        session = self.session
        sleep = (self.compiled or self.hardware).sleep
        sleep(0)  # the host's pause does not make a step late
        run_episode = self.compiled and self.compiled.run_episode
        if not run_episode:
            session.step_limit = step_limit
            session.begin(learning)
        before = gc.mem_alloc()  # type: ignore[attr-defined]
        sleep(0)  # nor does that count, which takes 8 ms
        if run_episode:
            run_episode(learning, step_limit)
        while not run_episode and session.advance():
            pass
        self.allocated += abs(gc.mem_alloc() - before)  # type: ignore[attr-defined]

    def pause(self) -> None:
        """Fetch the machine code's state, which takes long enough to alarm the watchdog."""
        self.hardware.board.scheduler.stop()
        if self.twin:
            self.twin.relax()

    def checkpoint(self) -> None:
        self.pause()
        with open("checkpoint", "wb") as file:
            for section in self.weights.sections():
                file.write(section)

    def measurements(self) -> None:
        self.pause()
        print(json.dumps({"allocated_bytes": self.allocated, "overruns": self.hardware.overruns}))
