"""The one object that a person needs at the REPL."""

import gc
import sys

import learnling.errors  # noqa: F401  (it stays loaded, so that there is only ever one Fault)
from learnling import load, unload
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, const
from learnling.runtime.twin import LEARNER, NOTHING, WHOLE

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.parts import Wiring
    from learnling.repl.objects import Objects
    from learnling.runtime.board import Board
    from learnling.runtime.board.console import Console
    from learnling.runtime.compiled import Compiled
    from learnling.storage.files import Files
    from learnling.task import Task
    from learnling.trace.board import BoardTracer

_TRIES = const(3)
_ANY = const(-1)  # of the levels in runtime.twin: the one that takes no work to reach


class Robot:
    """Its run loop is machine code, or Python objects, or both by turns."""

    latest: "Robot | None" = None  # the one that `learnling monitor` attaches to

    # runtime.startup sets these.
    names: "tuple[str, str]"  # of the agent and the task
    board: "Board"
    files: "Files"
    compiled: "Compiled | None" = None
    objects: "Objects | None" = None
    # With machine code alone, repl.running lends it these for each run.
    console: "Console | None" = None
    tracer: "BoardTracer | None" = None

    def __init__(
        self,
        task: "str | type[Task] | None" = None,
        agent: "str | None" = None,
        seed: int = 0,
        wiring: "Wiring | None" = None,
        **settings: float,
    ) -> None:
        modules = list(sys.modules)
        from learnling.runtime.startup import wake

        self.arguments = task, agent, seed, wiring, settings
        self.reserve: Any = []
        self.busy = False
        try:
            wake(self)
            Robot.latest = self
        finally:
            self._tidy(modules)

    def __repr__(self) -> str:
        return "<Robot: {} on {}. Try .help()>".format(*self.names)

    def __getattr__(self, name: str) -> "Any":
        if name not in ("task", "agent", "runner", "hardware", "protocol"):
            raise AttributeError(name)
        objects = self.in_python()
        if not self.busy:
            objects.prepare(NOTHING)
        return getattr(objects.controller, name)

    def help(self) -> None:
        self._call(_ANY, "help")

    def list(self) -> None:
        self._call(_ANY, "listing")

    def get(self, name: str) -> float:
        value: float = self._call(_ANY, "get", name)
        return value

    def set(self, **values: float) -> None:
        self._call(_ANY, "set", values)

    def policy(self, across: int = 0, down: int = 1) -> None:
        self._call(_ANY, "policy", across, down)

    def selftest(self) -> bool:
        return bool(self._call(LEARNER, "selftest"))

    def learn(self, episodes: "int | None" = None, steps: "int | None" = None) -> None:
        self._run("run", True, episodes, steps)

    def evaluate(self, episodes: "int | None" = 10, steps: "int | None" = None) -> None:
        self._run("run", False, episodes, steps)

    def save(self, path: "str | None" = None) -> None:
        self._call(_ANY if path is None else NOTHING, "save", path)

    def load(self, path: "str | None" = None) -> None:
        self._call(_ANY if path is None else NOTHING, "load", path)

    def forget(self) -> None:
        self._call(_ANY, "forget")

    def serve(self) -> None:
        """Obey the protocol until Ctrl-C."""
        self._run("serve")

    def controller(self) -> "Any":
        """A Controller, or its machine code: whichever is current."""
        return self.objects.current() if self.objects else self.compiled

    def in_python(self) -> "Objects":
        self.objects = objects = self.objects or load("runtime.startup", "objects_of")(self)
        return objects

    def _run(self, action: str, *arguments: object) -> None:
        modules = list(sys.modules)
        try:
            load("repl.running", action)(self, *arguments)
        finally:
            self._tidy(modules)

    def _call(self, level: int, action: "Any", *arguments: object) -> "Any":
        """The action is a method, or the name of one in repl.calls. It is given the controller."""
        modules = None if level == WHOLE else list(sys.modules)
        if isinstance(action, str):
            action = load("repl.calls", action)
        if self.busy:  # such as from a timer, during a run
            return action(self.controller(), *arguments)
        try:
            self.busy = True
            if self.objects or NOTHING <= level <= LEARNER:
                self.in_python().prepare(max(level, NOTHING))
            return self._safely(action, self.controller(), arguments)
        finally:
            self.busy = False
            self._tidy(modules)

    def _safely(self, action: "Callable[..., object]", loop: "Any", arguments: "Any") -> object:
        """However the action ends, the outputs are off afterwards, and all is whole and saved."""
        if Robot.latest is not self:  # the other one may have saved since
            loop.rescan()
            Robot.latest = self
        try:
            try:
                result = action(loop, *arguments)
            finally:
                while self.reserve:
                    self.reserve.pop().clear()  # a false pointer to it now keeps nothing
                self.board.attentive = False
            _settle(loop)
            return result
        except BaseException as error:
            for _ in range(_TRIES):  # Ctrl-C often comes twice
                try:
                    loop.recover()
                    _settle(loop)
                    break
                except KeyboardInterrupt:
                    pass
            if not isinstance(error, KeyboardInterrupt):
                raise
        # A new one, because the old one's traceback would fill the screen.
        raise KeyboardInterrupt("Paused, with outputs off. learn() goes on from here.")

    def _tidy(self, modules: "Any") -> None:
        """With machine code alone, give back all that was imported besides these modules."""
        if self.objects:
            self.objects.finish()
        if ON_MICROPYTHON:
            for name in list(sys.modules) if modules and not self.objects else ():
                # An ESP32 can never free viper's code, so it must not import that again and again.
                lasting = sys.platform == "esp32" and name.startswith("learnling.trace")
                if name.startswith("learnling.") and not (name in modules or lasting):
                    unload(name)
            gc.collect()


def _settle(loop: "Any") -> None:
    """Save what is unsaved: the next thing to come may be mpremote's reset."""
    if loop.settle():
        print("warning not saved: storage is full. Delete some files, then save()")


def serve() -> None:
    """What `learnling monitor`, `pull` and `push` type when they find the REPL."""
    (Robot.latest or Robot()).serve()
