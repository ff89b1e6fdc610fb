"""A Robot as Python objects. One that is machine code has them once something has needed them.

They are never dropped. The collector takes some of the machine code's words for pointers, so they
would often stay in the heap all the same, and the next need would load a second copy.
"""

from learnling import load, unload
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING
from learnling.repl.controller import Controller
from learnling.runtime.board.console import Console
from learnling.runtime.hardware import Hardware
from learnling.runtime.runner import Runner
from learnling.runtime.twin import LEARNER, NOTHING, WHOLE
from learnling.storage.checkpoint import Checkpoint
from learnling.storage.files import Files
from learnling.storage.store import LARGE_BYTES, Store
from learnling.storage.tuning import Tuning
from learnling.trace.board import BoardTracer
from learnling.trace.recorder import recorder_of

if TYPE_CHECKING:
    from typing import Any

# The modules that the loop does not need. They are dropped after each call, to spare the heap.
_TRANSIENT = (
    "link.phrases storage.calibration storage.copies storage.inspection runtime.assembly "
    "runtime.choosing runtime.deployed runtime.firmware runtime.installation "
    "runtime.known_runs runtime.linking runtime.loading runtime.proof runtime.replay "
    "runtime.startup repl.exercises repl.calls repl.policy repl.probes repl.rehearsal "
    "repl.running repl.selftest repl.travel repl.watch trace.columns"
)


def _controller(robot: "Any", session: "Any") -> Controller:
    task, agent = session.task, session.agent
    checkpoint = Checkpoint(agent, task.name, task.period_ms)
    kind = load("storage.bulk", "Store") if checkpoint.size > LARGE_BYTES else Store
    store = kind(checkpoint, Tuning(task, agent), robot.files)
    robot.console = robot.console or Console(robot.board.clock)
    recorder = recorder_of(session)
    columns = load("trace.columns", "columns_of")(task)
    robot.tracer = BoardTracer(recorder.row, columns, robot.console, robot.board.clock)
    recorder.tracer = robot.tracer
    return Controller(Runner(session, store), robot.console)


def _announce(obstacle: str, rest: str) -> None:
    print(f"{obstacle} is not as it was deployed, so {rest}. For full speed, deploy again")


class Objects:
    def __init__(self, robot: "Any", whole: bool = True) -> None:
        """`whole` says that the deployed machine code has this task, on these pins."""
        from learnling.runtime.deployed import deployed
        from learnling.runtime.installation import layout_of, read, table

        setup = read("setup.json")
        layout = layout_of(setup)
        session, robot.board.wiring = deployed(*robot.arguments, layout=layout)  # type: ignore[misc]
        task, agent = session.task, session.agent
        compiled = robot.compiled
        if not compiled:
            robot.names = agent.name, task.name
            robot.files = Files(agent.name + "-" + task.name)
        Hardware(task, robot.board)
        self.twin: Any = None
        self.obstacle = ""
        shell = hasattr(agent, "facts")
        # A heavy agent in Python is of another shape than its code, and needs that code's heap.
        if agent.name != setup.get("agent") or not layout or ("shell" in layout and not shell):
            self.controller = _controller(robot, session)
            if layout and agent.name == setup.get("agent"):
                _announce("the agent's shape", "the agent is viper")
            return
        from learnling.runtime.linking import connect
        from learnling.runtime.startup import compactly, proved_code

        self.compactly = compactly
        code = compiled or proved_code(setup, layout)
        if shell:
            agent.attach(code, layout)  # type: ignore[attr-defined]
        self.controller = _controller(robot, session)
        kind = load("repl.shell", "ShellTwin") if shell else load("runtime.twin", "Twin")
        twin = kind(code, layout, table, session, self.controller)
        if compiled:
            twin.follow()
        elif whole:
            connect(code, layout, robot.board, files=robot.files)
            robot.compiled = code
        else:
            twin.most = LEARNER
        self.twin = twin

    def current(self) -> "Any":
        twin = self.twin
        return twin.compiled if twin and twin.level == WHOLE else self.controller

    def prepare(self, level: int) -> None:
        """Hand over to machine code up to this level, and say so once if it cannot be."""
        obstacle = self.twin and self.compactly(self.twin.hasten, level)
        if self.twin and obstacle and obstacle != self.obstacle:
            self.obstacle = obstacle
            rest = "only the agent is machine code"
            if not self.twin.level:
                obstacle, rest = "the agent's shape", "the agent is viper"
            _announce(obstacle, rest)

    def finish(self) -> None:
        """After each call."""
        self.prepare(NOTHING)
        for name in _TRANSIENT.split() if ON_MICROPYTHON else ():
            unload("learnling." + name)
