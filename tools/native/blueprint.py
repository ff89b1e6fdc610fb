"""From a task and an agent to C, with all that Python needs to know in order to run it."""

import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from learnling.agent import Agent
from learnling.parameters import Parameter
from learnling.repl.controller import Controller
from learnling.runtime.board.console import Console
from learnling.runtime.hardware import Hardware
from learnling.runtime.mirror import roots_of
from learnling.runtime.runner import Runner
from learnling.runtime.session import Session
from learnling.storage.checkpoint import Checkpoint
from learnling.storage.store import LARGE_BYTES, Store
from learnling.storage.tuning import Tuning
from learnling.trace.columns import columns_of
from learnling.trace.recorder import recorder_of

from ..translate import CFunction, Entry, Shared, translate_instance
from ..translate.agent_calls import AgentCalls
from ..translate.values import Place
from .blocks import BlocksStandIn
from .drivers import BoardStandIn, Drivers, FilesStandIn, tracer_stand_in
from .glue import HOT, given_count, unit
from .packed_text import PackedText
from .table import Row, Table

if TYPE_CHECKING:
    from learnling.parts import Wiring

_MARK = CFunction("mark", ("uint8_t", "int32_t"))
_WHOLE, _SLOT = "int32_t", "int16_t"
# The arguments and the result of each of a Controller's calls.
_CONTROLS = {
    "order": (("bool", _WHOLE, _WHOLE), "void"),
    "drive": (("bool",), "void"),
    "carry_out": (("uint8_t",), _WHOLE),
    "refuses": ((_SLOT,), "bool"),
    "set_travel": (("uint8_t", "int16_t", "int16_t"), "void"),
    "value": (("uint8_t",), _WHOLE),
    "assign": (("uint8_t", _WHOLE), "void"),
    **dict.fromkeys(("settle", "current"), ((), _WHOLE)),
    **dict.fromkeys(("halt", "recover", "resume", "rescan", "retune"), ((), "void")),
}


@dataclass(frozen=True)
class Blueprint:
    source: str
    state: bytes
    given: int  # the objects whose addresses follow the state
    layout: dict[str, Any]  # for learnling.runtime.linking
    table: list[Row]  # for learnling.runtime.mirror

    def write(self, folder: Path) -> None:
        (folder / "state").write_bytes(self.state)
        facts = {name: value for name, value in vars(self).items() if name != "state"}
        (folder / "blueprint.json").write_text(json.dumps(facts))

    @classmethod
    def read(cls, folder: Path) -> Blueprint:
        facts = json.loads((folder / "blueprint.json").read_bytes())
        return cls(state=(folder / "state").read_bytes(), **facts)

    def words(self, pointer_bytes: int) -> int:
        """Of 16 bits, in the C's `Robot`."""
        return (len(self.state) + (self.given + 1) * pointer_bytes) // 2


def agent_alone(agent: Agent) -> Blueprint:
    return _Plan(SimpleNamespace(agent=agent), None).blueprint()


def loop_alone(session: Session, wiring: Wiring) -> Blueprint:
    """The session with its scheduler and its parts, for a simulation."""
    plan = _Plan(session, session.task.observation)
    plan.add_loop(wiring)
    return plan.blueprint()


def whole_robot(session: Session, wiring: Wiring) -> Blueprint:
    """That, with saving, the serial protocol and the REPL's calls."""
    plan = _Plan(session, session.task.observation)
    plan.add_loop(wiring)
    plan.add_controller()
    return plan.blueprint()


def declaration(parameter: Parameter) -> list[object]:
    """The arguments that make it, as far as the REPL shows them."""
    values = map(parameter.ordinary, (parameter.default, parameter.low, parameter.high))
    return [parameter.name, *values, parameter.meaning, parameter.fixed]


def _kept_by_set(agent: Agent) -> list[str]:
    """The attributes that `set` changes, which translated code may take for constants."""
    spare = deepcopy(agent)
    for parameter in agent.PARAMETERS:
        if not parameter.fixed:
            spare.set(parameter.name, spare.get(parameter.name))
    changed = (name for name, value in vars(spare).items() if type(value) is int)
    return [name for name in changed if getattr(spare, name) != getattr(agent, name)]


class _Plan:
    def __init__(self, session: Any, observation: Any) -> None:
        self.session = session
        self.agent = agent = session.agent
        self.calls = AgentCalls(agent, observation)
        self.entries = self.calls.entries(_WHOLE) | {"agent_retune": Entry(agent.retune)}
        self.shared = self.calls.shared() | {"agent_settings": agent.settings}
        self.shared |= {f"agent_{at}": Shared(agent, at, _WHOLE) for at in _kept_by_set(agent)}
        self.unchecked: list[object] = [self.calls.action]
        self.unchecked += [] if observation else [self.calls.observation]
        self.drivers = Drivers()
        self.controller: Controller | None = None
        self.block: object = None
        self.layout: dict[str, Any] = {}

    def add_loop(self, wiring: Wiring) -> None:
        session, task = self.session, self.session.task
        board: Any = BoardStandIn(self.drivers, wiring)
        hardware = Hardware(task, board)
        vars(hardware)["mark"] = _MARK
        self.layout["channels"] = board.channels
        self.entries["robot_run_episode"] = Entry(session.run_episode, "bool", _WHOLE)
        self.entries["robot_sleep"] = Entry(hardware.sleep, 0)
        self.entries["robot_beat"] = Entry(hardware.beat, None)
        for name in ("start", "stop", *("stop_parts", "give_up") * bool(hardware.stoppable)):
            self.entries[f"robot_{name}"] = Entry(getattr(hardware, name))
        for name in ("drive", "sense", "travel", "settings"):
            self.shared[f"task_{name}"] = getattr(task, name)
        self.entries["task_retune"] = Entry(task.retune)  # so that other settings fit too

    def add_controller(self) -> None:
        session, task = self.session, self.session.task
        checkpoint, tuning = (
            Checkpoint(self.agent, task.name, task.period_ms),
            Tuning(task, self.agent),
        )
        large = checkpoint.size > LARGE_BYTES
        files: Any = (BlocksStandIn if large else FilesStandIn)(self.drivers)
        if large:
            self.block = files.block
            self.unchecked += [files.block, files.notes]
        recorder_of(session).tracer = tracer_stand_in(self.drivers)
        runner = Runner(session, Store(checkpoint, tuning, files))
        self.controller = controller = Controller(runner, self.drivers.of("console", Console))
        for name, (arguments, result) in _CONTROLS.items():
            method = getattr(controller, name)
            self.entries[f"robot_{name}"] = Entry(method, *arguments, result=result)
        self.shared["tuning_signature"] = tuning.signature
        transmitter: Any = controller.protocol.transmitter
        if transmitter.text.isascii():
            transmitter.text = PackedText(transmitter.text)
            self.unchecked.append(transmitter.text.cursor)
        # These hold floats in print, which a board may spell in another way.
        self.unchecked += [transmitter.text, transmitter.starts]
        self.layout |= {
            "parts": [part.name for part in task.parts],
            "header": list(checkpoint.header),
            "parameters": [declaration(parameter) for parameter in tuning.parameters],
        }

    def blueprint(self) -> Blueprint:
        agent = self.agent
        instance = translate_instance(self.entries, self.shared, HOT)
        table, counts = Table(instance, self.unchecked), [0]
        for name, root in roots_of(self.session, self.controller):
            table.add(name, root, patchable=name != "controller")
            counts[1 if name == "agent" else 2 :] = [len(table.rows)]
        table.require_complete()
        drivers = [each for each in instance.drivers if each != _MARK]

        def words_of(array: object) -> list[int]:
            """Where it starts and stops in the state."""
            field = instance.fields[Place(instance.memory.thing(array))]
            return [field.offset // 2, field.offset // 2 + field.length]

        outputs = len(self.calls.action)
        numbered = [name.partition("_") for name in ("", *self.entries)]
        calls = {name: at for at, (owner, _, name) in enumerate(numbered) if owner == "agent"}
        layout = self.layout | {
            "rows": counts,
            "agent": [agent.observations.size, outputs, *words_of(agent.weights), calls],
            "observation": words_of(self.calls.observation)[0],
            "calls": " ".join(name * (owner == "robot") for owner, _, name in numbered),
            "drivers": [self.drivers.known[each] for each in drivers],
        }
        if self.block:
            layout["block"] = words_of(self.block)
        if self.controller:
            task = self.session.task
            row = words_of(self.session.recorder.row)
            layout["trace"] = [*row, columns_of(task), task.period_ms]
        source = unit(instance, self.entries, drivers, outputs)
        return Blueprint(source, instance.state, given_count(drivers), layout, table.rows)
