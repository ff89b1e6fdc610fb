"""What each kind of part asks of a pin, and which pins can be used together."""

from dataclasses import dataclass

from learnling.parts import Part

from .board import Board

ABILITIES = {
    "servo": "servo",
    "switch": "output",
    "buzzer": "tone",
    "analog": "analog",
    "button": "input",
    "motor": "pwm",
    "encoder": "encoder",
}
LACKS = {
    "servo": "cannot drive a servo",
    "output": "cannot be an output",
    "tone": "cannot sound a buzzer",
    "analog": "has no usable ADC",
    "input": "is not an input with a pull-up",
    "pwm": "has no usable PWM",
    "encoder": "cannot read an encoder",
}


@dataclass(frozen=True)
class Lead:
    """One wire between a part and the board."""

    part: Part
    key: str

    @property
    def ability(self) -> str:
        return "output" if self.key == "direction" else ABILITIES[self.part.kind]

    def __str__(self) -> str:
        return self.part.name if self.key == "pin" else f"{self.part.name}.{self.key}"


def objection(board: Board, placed: dict[Lead, int], lead: Lead, pin: int) -> str | None:
    """Why this lead cannot go on this pin, beside those that are placed."""
    label = board.label(pin)
    if pin not in board.able(lead.ability):
        choices = ", ".join(board.label(choice) for choice in sorted(board.able(lead.ability)))
        return f"{label} {LACKS[lead.ability]}: choose from {choices}"
    for other, taken in placed.items():
        if taken == pin:
            return f"{label} is used twice: {other} is on it too"
    if lead.ability == "servo" and 0 < board.timed_servos <= _count(placed, "servo"):
        return f"the {board.title} drives at most {board.timed_servos} servos"
    # Each of these has a frequency of its own.
    by_pwm = ("tone", "pwm") if board.timed_servos else ("tone", "pwm", "servo")
    if lead.ability not in by_pwm:
        return None
    pulsed = {other: taken for other, taken in placed.items() if other.ability in by_pwm}
    if len(pulsed) >= board.most_pwms:
        return f"the {board.title} has only {board.most_pwms} PWM channels"
    for other, taken in pulsed.items():
        pair = f"{label} and {board.label(taken)} ({other})"
        if _together(board.channels, pin, taken):
            return f"{pair} are one PWM channel, so they would move as one: choose another pin"
        if other.ability != lead.ability and _together(board.timers, pin, taken):
            return f"{pair} share a PWM timer but need different frequencies: choose another pin"
    return None


def _count(placed: dict[Lead, int], ability: str) -> int:
    return sum(lead.ability == ability for lead in placed)


def _together(groups: list[list[int]], first: int, second: int) -> bool:
    return any(first in group and second in group for group in groups)
