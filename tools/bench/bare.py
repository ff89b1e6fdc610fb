"""An agent as the plain C of `learnling avr --library`, at -O2, alone on the emulated Pico."""

import tempfile
from pathlib import Path

from learnling.errors import Fault

from ..native.mpy import RP2040
from ..native.zig import build, sections_of
from ..sim.player import Player
from ..targets.pico.emulator import Pico, Pins
from ..translate import translate
from ..translate.agent_calls import AgentCalls
from .subjects import Subject

HARNESS = Path(__file__).with_name("bare.c")
_BEFORE, _AFTER, _FINISHED = range(3)
_FLAGS = ("-target", "thumb-freestanding-eabi", *RP2040, "-O2")


class _Stopwatch(Pins):
    def __init__(self) -> None:
        self.now = self.began = self.errors = 0
        self.calls_us: list[int] = []
        self.finished = False

    def reach(self, microseconds: int) -> None:
        self.now = microseconds

    def mark(self, event: int, value: int) -> None:
        self.errors += value
        self.finished = event == _FINISHED
        if event == _AFTER:
            self.calls_us.append(self.now - self.began)
        self.began = self.now


def bare_calls_us(subject: Subject) -> list[int]:
    calls = AgentCalls(subject.agent)
    facts = {"MARK_BEFORE": _BEFORE, "MARK_AFTER": _AFTER, "MARK_FINISHED": _FINISHED}
    facts["TAPE_WIDTH"] = Player(subject.agent).width
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        translate("agent", calls.entries(), calls.shared()).write(folder)
        tape = f"static const int16_t TAPE[] = {{{', '.join(map(str, subject.tape))}}};"
        (folder / "tape.h").write_text(tape)
        defined = [f"-D{name}={value}" for name, value in facts.items()]
        script = f"-Wl,-T,{HARNESS.with_suffix('.ld')}"
        build(HARNESS.read_text(), folder / "bare", *_FLAGS, *defined, script)
        sections, _ = sections_of(folder / "bare")
    stopwatch = _Stopwatch()
    with Pico(sections[".text"] + sections.get(".data", b""), stopwatch) as pico:
        while not stopwatch.finished:
            pico.turn()
    if stopwatch.errors:
        raise Fault(f"the bare C of {subject.label} did not act as it was recorded")
    return stopwatch.calls_us
