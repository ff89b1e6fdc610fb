"""The one object that a person needs at the REPL."""

import gc
import time

from learnling.console import Console
from learnling.errors import Fault, Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.protocol import Protocol
from learnling.runner import FOREVER, FORGET, LOAD, NO_JOB, SAVE

if TYPE_CHECKING:
    from typing import Any

    from learnling.task import Task, Wiring

_TRIES = const(3)
_LAST_RESTS = const(100)  # for the protocol to finish what it is saying


class Robot:
    latest: "Robot | None" = None  # the one that `learnling monitor` attaches to

    def __init__(
        self,
        task: "str | type[Task] | None" = None,
        agent: "str | None" = None,
        seed: int = 0,
        wiring: "Wiring | None" = None,
        **settings: float,
    ) -> None:
        from learnling.startup import wake

        Robot.latest = None
        clock: Any = time
        self.runner, self.hardware = wake(task, agent, seed, wiring, settings, clock)
        self.task = self.runner.task
        self.agent = self.runner.session.agent
        self.protocol = Protocol(self.runner, Console(clock))
        Robot.latest = self

    def __repr__(self) -> str:
        return f"<Robot: {self.agent.name} on {self.task.name}. Try .help()>"

    def help(self) -> None:
        from learnling.manual import print_help

        print_help()

    def list(self) -> None:
        from learnling.manual import print_settings

        print_settings(self.runner.store.tuning)

    def get(self, name: str) -> float:
        from learnling.manual import read_setting

        return read_setting(self.runner.store.tuning, name)

    def set(self, **values: float) -> None:
        from learnling.manual import change_settings

        change_settings(self.runner.store.tuning, values)
        self.runner.unsaved_ms += 1
        self._settle()

    def policy(self, across: int = 0, down: int = 1) -> None:
        from learnling.policy import print_policy

        print_policy(self.agent, across, down)

    def selftest(self) -> bool:
        from learnling.selftest import SelfTest

        try:
            return SelfTest(self.runner.session, self.hardware).run()
        finally:
            self._recover()

    def learn(self, episodes: "int | None" = None, steps: "int | None" = None) -> None:
        self._run(True, episodes, steps)

    def evaluate(self, episodes: "int | None" = 10, steps: "int | None" = None) -> None:
        self._run(False, episodes, steps)

    def save(self, path: "str | None" = None) -> None:
        if path is None:
            self._do(SAVE)
        else:
            from learnling.copies import write_copy

            write_copy(self.runner.store.checkpoint, path)

    def load(self, path: "str | None" = None) -> None:
        from learnling.copies import load_copy

        load_copy(self.runner, path)
        self._settle()

    def forget(self) -> None:
        self._do(FORGET)

    def serve(self) -> None:
        """Obey the protocol until Ctrl-C."""
        while True:
            try:
                self._drive(True)
            except Fault as fault:
                print("\nfault", fault)

    def _run(self, learning: bool, episodes: "int | None", steps: "int | None") -> None:
        for count in (episodes, steps):
            if not (count is None or (isinstance(count, int) and 0 <= count < 1000000000)):
                raise Refusal(f"give a whole number of episodes or steps, not {count!r}")
        self.runner.order(
            learning, FOREVER if episodes is None else episodes, steps or self.task.step_limit
        )
        self._drive(False)

    def _drive(self, serving: bool) -> None:
        runner = self.runner
        protocol = self.protocol
        try:
            self.hardware.poll = protocol.poll
            gc.collect()  # the loop allocates nothing, so no collection will fall within it
            rests = 0
            while serving or runner.left or runner.job or rests < _LAST_RESTS:
                runner.turn()
                rests += _LAST_RESTS if protocol.quiet() and not runner.left else 1
        except KeyboardInterrupt:
            self._recover()
            raise KeyboardInterrupt("paused, with outputs off: learn() goes on")  # noqa: B904
        except BaseException:
            self._recover()
            raise
        finally:
            self.hardware.poll = None
        self._settle()

    def _do(self, job: int) -> None:
        self.runner.wanted = job
        try:
            self.runner.attend(0)
        except BaseException:
            self._recover()
            raise
        if self.runner.store.trouble:
            raise Refusal("not saved: the file system is full. Delete some files, then save()")

    def _settle(self) -> None:
        """Save what is unsaved: the next thing to come may be mpremote's reset."""
        runner = self.runner
        if runner.unsaved_ms:
            runner.autosave()
        self.protocol.hang_up()
        if runner.store.trouble:
            print("warning: not saved. Make room on the file system, then save()")

    def _recover(self) -> None:
        """Put all in order after a break at any point, even if Ctrl-C is pressed again."""
        runner = self.runner
        for tries_left in range(_TRIES - 1, -1, -1):
            try:
                self.hardware.poll = None
                self.hardware.stop()
                runner.halt()
                if runner.job or runner.wanted:
                    runner.store.medium.flush()
                    runner.store.survey()
                    runner.unsaved_ms += 1
                    if runner.job != LOAD:
                        runner.drop_job()
                    if runner.wanted != FORGET:
                        runner.wanted = NO_JOB
                    runner.attend(0)
                runner.store.tuning.retune()
                self.agent.restore()
                self._settle()
                return
            except KeyboardInterrupt:
                if not tries_left:
                    raise


def serve() -> None:
    """What `learnling monitor`, `pull` and `push` type when they find the REPL."""
    (Robot.latest or Robot()).serve()
