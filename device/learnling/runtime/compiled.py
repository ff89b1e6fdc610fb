"""One copy of a robot or an agent that runs as machine code. `linking` joins it to Python."""

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Compiled:
    """Its entries are its attributes. `code.bind(state, number)` makes a function of one."""

    code: "Any"
    state: "Any"
    calls: str  # the entries' names, by number. As a list they would take thrice the heap.
    given: "list[object]"  # the objects that the code holds, but cannot keep alive
    messages: str  # a file, which keeps the faults' texts out of a board's heap

    def __getattr__(self, name: str) -> "Callable[..., Any]":
        calls = self.calls.split(" ")
        if name not in calls:
            raise AttributeError(name)
        entry: Callable[..., Any] = self.code.bind(self.state, calls.index(name))
        return entry

    def fault(self, message: "int | bytes") -> None:
        if isinstance(message, int):
            with open(self.messages, "rb") as file:
                file.seek(message)
                message = file.read(400).split(b"\0")[0]
        raise Fault(message.decode())

    def poll(self) -> None:
        """MicroPython attends to Ctrl-C and to soft interrupts only at a jump."""
        if self:
            pass
