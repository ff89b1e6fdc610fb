"""What `Robot` asks of its run loop. A deployment has these same calls as machine code."""

from learnling.link.protocol import Protocol
from learnling.native import TYPE_CHECKING, const
from learnling.runtime.runner import Runner

if TYPE_CHECKING:
    from typing import Any

    from learnling.link.transmitter import Port

_LAST_RESTS = const(100)  # for the protocol to finish what it is saying


class Controller:
    def __init__(self, runner: Runner, port: "Port") -> None:
        self.runner = runner
        self.task = runner.task
        self.agent = runner.session.agent
        self.hardware = runner.task.io
        self.saver = runner.saver
        self.store = runner.store
        self.protocol = Protocol(runner, port)
        self.listening = False
        self.hardware.poll = self.poll

    def poll(self) -> bool:
        return self.listening and self.protocol.poll()

    def order(self, learning: bool, episodes: int, steps: int) -> None:
        self.runner.order(learning, episodes, steps or self.task.step_limit)

    def drive(self, serving: bool) -> None:
        """Until the order is carried out and reported or, if serving, for ever."""
        runner = self.runner
        self.listening = True
        rests = 0
        while rests < _LAST_RESTS:
            runner.turn()
            if serving or runner.left or self.saver.busy() or self.saver.waiting():
                rests = 0
            else:
                rests += _LAST_RESTS if self.protocol.quiet() else 1

    def halt(self) -> None:
        self.runner.halt()

    def recover(self) -> None:
        self.listening = False
        self.runner.halt()
        self.saver.recover()

    def settle(self) -> int:
        """Save what is unsaved, and return the store's trouble."""
        self.listening = False
        self.protocol.hang_up()
        self.saver.save_changes()
        return self.store.trouble

    def carry_out(self, job: int) -> int:
        self.saver.carry_out(job)
        return self.store.trouble

    def resume(self) -> None:
        files: Any = self.store.medium
        files.scan()
        self.saver.resume()

    def rescan(self) -> None:
        self.saver.rescan()

    def current(self) -> int:
        return self.store.current

    def refuses(self, slot: int) -> bool:
        return self.store.refuses(slot)

    def set_travel(self, slot: int, low: int, high: int) -> None:
        self.task.travel[2 * slot] = low
        self.task.travel[2 * slot + 1] = high

    def value(self, index: int) -> int:
        return self.store.tuning.value(index)

    def assign(self, index: int, value: int) -> None:
        """Call retune afterwards."""
        self.saver.note_change()
        self.store.tuning.assign(index, value)

    def retune(self) -> None:
        self.store.tuning.retune()
