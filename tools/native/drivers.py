"""Stand-ins for the Python that machine code calls: pins, the clock, files and the terminal."""

from collections.abc import Callable
from inspect import getmembers, isfunction
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from learnling import load
from learnling.storage.files import Files

from ..translate import CFunction

if TYPE_CHECKING:
    from learnling.parts import Wiring

_RESULTS = {None: "void", int: "int32_t", bool: "bool"}


class Drivers:
    """`known` has each one's owner and method, as `learnling.runtime.linking` finds them."""

    def __init__(self) -> None:
        self.known: dict[CFunction, tuple[str | int, str]] = {}

    def one(self, owner: str | int, method: str, count: int = 0, result: str = "void") -> CFunction:
        driver = CFunction(f"driver_{owner}_{method}", ("int32_t",) * count, result)
        self.known[driver] = owner, method
        return driver

    def of(self, owner: str | int, kind: type) -> Any:
        """All the methods of this class that take and give only integers."""
        methods: list[tuple[str, Callable[..., object]]] = getmembers(kind, isfunction)
        return SimpleNamespace(
            **{
                name: self.one(owner, name, method.__code__.co_argcount - 1, _RESULTS[result])
                for name, method in methods
                if (result := method.__annotations__.get("return", "")) in _RESULTS
            }
        )


def tracer_stand_in(drivers: Drivers) -> Any:
    """`learnling.repl.running` gives the code these for each run."""
    return SimpleNamespace(
        add=drivers.one("tracer", "add"),
        keep=drivers.one("tracer", "keep"),
        begin=drivers.one("tracer", "begin", 2),
        send=drivers.one("tracer", "send", 0, "int32_t"),
    )


class BoardStandIn:
    scheduler = None

    def __init__(self, drivers: Drivers, wiring: Wiring) -> None:
        self.drivers = drivers
        self.wiring = wiring
        self.channels: list[tuple[str, str, list[int]]] = []
        self.clock = SimpleNamespace(
            ticks_us=drivers.one("clock", "ticks_us", 0, "int32_t"),
            ticks_add=drivers.one("clock", "ticks_add", 2, "int32_t"),
            ticks_diff=drivers.one("clock", "ticks_diff", 2, "int32_t"),
        )
        for name in ("open", "close", "wind_down", "unwind", "report_stuck"):
            setattr(self, name, drivers.one("board", name))
        self.doze = drivers.one("board", "doze", 1)

    def channel(self, signal: str, name: str, pins: list[int]) -> Any:
        self.channels.append((signal, name, pins))
        owner = len(self.channels) - 1
        if signal == "analog":  # never WILD or STALE, so the code for those is left out
            return SimpleNamespace(read=self.drivers.one(owner, "read", 0, "int16_t"))
        return self.drivers.of(owner, load("runtime.board." + signal, "Channel"))


class FilesStandIn:
    slot_bytes = Files.slot_bytes
    eeprom = Files.eeprom
    ready = Files.ready

    def __init__(self, drivers: Drivers) -> None:
        self.slots = 2
        self.count_slots: Any = drivers.one("files", "scan", 0, "int16_t")
        self.read: Any = drivers.one("files", "read", 2, "uint8_t")
        self.write: Any = drivers.one("files", "write", 3)
        self.flush: Any = drivers.one("files", "flush", 0, "bool")

    def scan(self) -> None:
        self.slots = self.count_slots()
