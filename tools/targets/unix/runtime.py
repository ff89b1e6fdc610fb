"""The device modules on MicroPython's unix port, in lockstep with the rig over a pipe."""

import json
import sys
from pathlib import Path
from typing import Any

from learnling.errors import Fault

from ...project.recipe import checkpoint_of
from ...sim.circuit import Circuit, plain_wiring
from ...sim.runtime import Runtime
from ...toolchains import start_micropython

GUEST = Path(__file__).with_name("guest.py")


class MicroPython(Runtime):
    takes_heavy_agents = False

    def open(self) -> None:
        recipe = self.recipe
        twin = recipe.build()
        wiring = plain_wiring(twin.task)
        self.circuit = Circuit(self.rig, wiring)
        self.guest = self.enter_context(start_micropython(GUEST))
        self.callback(self.guest.kill)
        task = recipe.portable_task()
        saved = checkpoint_of(twin).dump().hex() if recipe.load else ""
        agent = twin.agent.name, recipe.agent_sources()
        self.call("open", task, *agent, recipe.seed, recipe.settings, wiring, saved, recipe.traced)

    def episode(self, learning: bool, step_limit: int) -> None:
        self.call("episode", learning, step_limit)

    def checkpoint(self) -> bytes:
        return bytes.fromhex(self.call("checkpoint"))

    def send(self, message: object) -> None:
        print(json.dumps(message, ensure_ascii=False), file=self.guest.stdin, flush=True)

    def call(self, *request: object) -> Any:
        """Serve the guest's calls on the circuit until it answers the request."""
        self.send(request)
        for line in self.guest.stdout or ():
            printed, marker, message = line.partition("\x1e")
            sys.stderr.write(printed)  # by the task
            if not marker:
                continue
            *unanswered, (name, *arguments) = json.loads(message)
            for method, *given in unanswered:
                getattr(self.circuit, method)(*given)
            if name == "done":
                return arguments[0]
            if name == "failed":
                fault = Fault(arguments[0])
                fault.__notes__ = arguments[1:]
                raise fault
            self.send(getattr(self.circuit, name)(*arguments))
        raise Fault("micropython stopped without an answer: version 1.24 or later is needed")


RUNTIME = MicroPython
