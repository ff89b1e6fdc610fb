"""Runs on MicroPython: a session whose circuit is at the other end of standard input and output."""

import json
import sys

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING
from learnling.runtime.assembly import assemble
from learnling.storage.checkpoint import Checkpoint

if TYPE_CHECKING:
    from typing import Any

    from learnling.parts import Wiring

    from ...sim.guest_tasks import agent_from, task_from, traceback_of
    from ...sim.standin import edge_pins, simulated_hardware
else:
    from guest_tasks import agent_from, task_from, traceback_of
    from standin import edge_pins, simulated_hardware


class RemoteCircuit:
    """Calls that need no answer wait for the next one that does, which saves round trips."""

    def __init__(self) -> None:
        self.queue: list[tuple[object, ...]] = []
        self.has_edges = False

    def ask(self, *call: object) -> "Any":
        self.queue.append(call)
        print("\x1e" + json.dumps(self.queue))
        self.queue.clear()
        return json.loads(sys.stdin.readline())

    def output(self, pin: int, high: int, period: int) -> None:
        self.queue.append(("output", pin, high, period))

    def mark(self, event: int, value: int) -> None:
        self.queue.append(("mark", event, value))

    def advance(self, microseconds: int) -> "Any":
        if self.has_edges:
            return self.ask("advance", microseconds)
        self.queue.append(("advance", microseconds))
        return ()

    def announced(self) -> "Any":
        return self.ask("announced")

    def analog(self, pin: int) -> "Any":
        return self.ask("analog", pin)

    def i2c_write(self, sda: int, address: int, data: "list[int]") -> "Any":
        return self.ask("i2c_write", sda, address, data)

    def i2c_read(self, sda: int, address: int, count: int) -> "Any":
        return self.ask("i2c_read", sda, address, count)

    def level(self, pin: int) -> "Any":
        return self.ask("level", pin)


class Guest:
    def __init__(self) -> None:
        self.circuit = RemoteCircuit()

    def open(
        self,
        task: "list[Any]",
        agent: str,
        agent_sources: "dict[str, str]",
        seed: int,
        settings: "dict[str, float]",
        wiring: "Wiring",
        saved: str,
        traced: bool,
    ) -> None:
        task_type = task_from(*task)
        own = agent_from(agent_sources) if agent_sources else None
        self.session = session = assemble(task_type, agent, seed, settings, own, traced)
        self.weights = Checkpoint(session.agent, session.task.name, session.task.period_ms)
        if saved:
            self.weights.load(bytes.fromhex(saved), "the checkpoint")
        self.circuit.has_edges = bool(edge_pins(session.task, wiring))
        simulated_hardware(session.task, wiring, self.circuit).start()

    def episode(self, learning: bool, step_limit: int) -> None:
        self.session.run_episode(learning, step_limit)

    def checkpoint(self) -> str:
        return self.weights.dump().hex()

    def serve(self) -> None:
        request = json.loads(sys.stdin.readline())
        while True:
            try:
                answer: tuple[Any, ...] = ("done", getattr(self, request[0])(*request[1:]))
            except Fault as error:
                answer = ("failed", str(error))
            except Exception as error:
                answer = ("failed", f"on MicroPython, {type(error).__name__}: {error}")
                answer += (traceback_of(error),)
            request = self.circuit.ask(*answer)


if __name__ == "__main__":
    Guest().serve()
