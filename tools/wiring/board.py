"""The facts about one board, as its file in `boards` gives them."""

import re
import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from learnling.choices import unknown
from learnling.errors import Refusal

FOLDER = files("learnling_boards")

# Where a board's file does not list an ability's pins, they are those of this wider one.
WIDER = {"servo": "pwm", "tone": "pwm", "pwm": "output", "encoder": "input", "input": "output"}
WIDER |= {"echo": "input", "trigger": "output", "enable": "output", "step": "output"}


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    family: str  # "micropython" or "avr"
    volts: float
    megahertz: int  # as its stock firmware runs it
    prefix: str  # of a pin's label
    pins: dict[str, list[int]]  # for each ability, the pins that have it, best first
    wiring: dict[str, dict[str, Any]]  # the default for each built-in task
    aliases: dict[str, int] = field(default_factory=dict)  # labels without the prefix, such as A0
    reserved: dict[str, list[int]] = field(default_factory=dict)  # pins to refuse, by reason
    timers: list[list[int]] = field(default_factory=list)  # pins that share a PWM frequency
    channels: list[list[int]] = field(default_factory=list)  # pins that share a PWM waveform
    i2c: list[list[int]] = field(default_factory=list)  # each controller's pins; none in software
    most_pwms: int = 16
    timed_servos: int = 0  # how many, on a board whose servo pulses come from interrupts, not PWM
    step_timer: list[int] = field(default_factory=list)  # pins whose PWM timer steppers take
    pwm_frequencies: int = 0  # how many, on a board whose step pulses come from PWM
    divider: dict[str, int] = field(default_factory=dict)  # ohms: top, sensor and bottom
    chips: list[str] = field(default_factory=list)  # as MicroPython names them, without hyphens
    architectures: list[str] = field(default_factory=list)  # as mpy-cross names them
    avr: dict[str, Any] = field(default_factory=dict)  # for the AVR's compiler and programmer

    def able(self, ability: str) -> list[int]:
        return self.pins[ability] if ability in self.pins else self.able(WIDER[ability])

    def label(self, pin: int) -> str:
        names = [alias for alias, number in self.aliases.items() if number == pin]
        return names[0] if names else f"{self.prefix}{pin}"

    def pin(self, written: object) -> int:
        """The number of a usable pin, from 16, "16", "GP16", "gpio 16" or an alias such as "A0"."""
        text = re.sub(r"[\s_]", "", str(written)).upper()
        match = re.fullmatch(rf"(?:{self.prefix}|GPIO|GP|IO)?([0-9]{{1,3}})", text)
        number = int(match[1]) if match else self.aliases.get(text)
        for reason, pins in self.reserved.items():
            if number in pins:
                raise Refusal(f"{self.label(number)} {reason}: choose another pin")
        if number is None or not any(number in pins for pins in self.pins.values()):
            example = self.label(self.able("output")[0])
            raise Refusal(f"the {self.title} has no pin {written!r}: write one such as '{example}'")
        return number

    def adc_window(self) -> dict[str, int]:
        """The millivolts that the divider gives at a sensor's two ends, for the analog driver."""
        if not self.divider:
            return {}
        per_ohm = 1000 * self.volts / sum(self.divider.values())
        low = self.divider["bottom"] * per_ohm
        return {"low_mv": round(low), "high_mv": round(low + self.divider["sensor"] * per_ohm)}


def _facts(name: str) -> dict[str, Any]:
    """A file with `like = "other"` gives only the keys in which it differs from that board."""
    facts = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    return _facts(facts.pop("like")) | facts if "like" in facts else facts


def boards(family: str) -> dict[str, Board]:
    names = [file.name[:-5] for file in FOLDER.iterdir() if file.name.endswith(".toml")]
    found = (Board(name, **_facts(name)) for name in sorted(names))
    return {board.name: board for board in found if board.family == family}


def board_named(name: str, family: str) -> Board:
    choices = boards(family)
    if name.lower() in boards(other := "micropython" if family == "avr" else "avr"):
        command = "avr" if other == "avr" else "deploy"
        raise Refusal(f"unknown board for this command: for {name}, use `learnling {command}`")
    if name.lower() not in choices:
        raise unknown("board", name, choices)
    return choices[name.lower()]
