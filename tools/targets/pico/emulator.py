"""Start the emulated Pico, and trade serial bytes and pin events with it."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from learnling.errors import Fault

from ...toolchains import program
from .images import boot_rom, files_in, flash_image, library

CHIP = Path(__file__).with_name("chip.mjs")
RAW_REPL = b"\x01"
END = b"\x04"
RAW_PROMPT = b"CTRL-B to exit\r\n>"
BOOT_SECONDS = 5
HEAP_IN_USE = "import gc; gc.collect(); print(gc.mem_alloc())"

Edge = tuple[int, int]  # a pin and its new level


class Pins:
    """What the chip is wired to: here, nothing."""

    def reach(self, microseconds: int) -> None:
        """Let time pass up to this moment of the chip's clock."""

    def output(self, pin: int, high_ns: int, period_ns: int) -> None:
        """A steady level is 0 or 1 in a period of 1."""

    def mark(self, event: int, value: int) -> None:
        """The firmware wrote `value` to the word `event` at the address of the marks."""

    def analog(self, pin: int) -> int:
        """One conversion, in 12 bits."""
        return 0

    def i2c(self, pin: int, method: str, *given: int) -> int | None:
        """Call a method of the I2C bus that this pin is on."""
        return None

    def lines(self) -> list[Edge]:
        """The level at which the parts leave each line of an I2C bus."""
        return []

    def edges(self) -> list[Edge]:
        """The changes on the inputs since the last call."""
        return []

    def triggers(self) -> list[int]:
        """The outputs whose fall may bring timed edges, so that the chip must report it at once."""
        return []

    def timed_edges(self) -> list[tuple[int, int, int]]:
        """Changes to come on the inputs: microseconds from now, a pin and its new level."""
        return []


class Pico(ExitStack):
    """It boots MicroPython with these files, or this program. Its clock runs only in `turn`."""

    def __init__(self, files: Mapping[str, bytes] | bytes, pins: Pins | None = None) -> None:
        super().__init__()
        command = [program("node"), str(CHIP), str(library())]
        image = files if isinstance(files, bytes) else flash_image(files)
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        rom, self.flash = folder / "rom", folder / "flash"
        rom.write_bytes(boot_rom())
        self.flash.write_bytes(image)
        self.process = self.enter_context(
            subprocess.Popen(
                [*command, rom, self.flash],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=1,
                text=True,
                start_new_session=True,  # Ctrl-C is for this process, which then stops that one
            )
        )
        self.callback(self.process.kill)
        self.pins = pins or Pins()
        self.typed = bytearray()  # on its way to the serial port
        self.printed = bytearray()
        self.microseconds = 0
        self.idle = False  # asleep until something is typed
        self.raw = False

    def files(self) -> dict[str, bytes]:
        return files_in(self.flash.read_bytes())

    def turn(self) -> None:
        """Serve one report: after 10 ms of the chip's time, or when it prints or samples."""
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise Fault("the emulator stopped: it needs Node.js 26 or later")
        report = json.loads(line)
        pins = self.pins
        for moment, method, *given in report["events"]:
            pins.reach(moment)
            getattr(pins, method)(*given)
        self.microseconds = report["now"]
        pins.reach(self.microseconds)
        self.printed += bytes(report["printed"])
        self.idle = report["idle"] and not self.typed
        typed = list(self.typed[: report["room"]])
        del self.typed[: len(typed)]
        reading = None if report["analogPin"] is None else pins.analog(report["analogPin"])
        if report["i2c"]:
            reading = pins.i2c(*report["i2c"])
        answer = {
            "typed": typed,
            "reading": reading,
            "edges": pins.edges(),
            "lines": pins.lines(),
            "triggers": pins.triggers(),
            "timedEdges": pins.timed_edges(),
        }
        print(json.dumps(answer), file=self.process.stdin)

    def read_until(self, ending: bytes, seconds: float) -> bytes:
        """What is printed before `ending`, which must come within this much of the chip's time."""
        deadline = self.microseconds + seconds * 1e6
        while ending not in self.printed:
            if self.microseconds > deadline:
                raise Fault(f"the emulated Pico gave no answer in {seconds:g} s of its own time")
            self.turn()
        before, _, self.printed = self.printed.partition(ending)
        return bytes(before)

    def execute(self, source: str, seconds: float = 600) -> str:
        """Run MicroPython source at the raw REPL, and return what it prints."""
        if not self.raw:
            self.typed += RAW_REPL
            self.read_until(RAW_PROMPT, BOOT_SECONDS)
            self.raw = True
        self.typed += source.encode() + END
        self.read_until(b"OK", seconds)
        output, error = (
            self.read_until(ending, seconds).decode(errors="replace").replace("\r\n", "\n")
            for ending in (END, END + b">")
        )
        if error:
            raise GuestError(error)
        return output

    def heap_taken_by(self, source: str) -> int:
        """The bytes that stay in use after this source has run."""
        before = int(self.execute(HEAP_IN_USE))
        self.execute(source)
        return int(self.execute(HEAP_IN_USE)) - before


class GuestError(Fault):
    """An exception on the Pico. It prints as the last line of its traceback."""

    def __str__(self) -> str:
        return "on the emulated Pico, " + str(self.args[0]).splitlines()[-1]
