"""Draw a wiring as SVG: the board on the left, the parts on the right, power rails between."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.task import Task

from .board import Board
from .rules import leads_of

if TYPE_CHECKING:
    from learnling.parts import Wiring

LOGIC, GROUND, SUPPLY = "logic", "ground", "supply"
RAILS = {LOGIC: (190, "#d97706"), GROUND: (230, "#111827"), SUPPLY: (270, "#dc2626")}  # x, colour
SIGNAL_COLOUR = "#2563eb"
BOARD_LEFT, BOARD_RIGHT, RESISTOR_LEFT, PART_LEFT, PART_RIGHT = 10, 150, 300, 390, 690
ROW = 20
PULL_UP_OHMS = 4700
FIVE_VOLTS = "5 V"  # as a net, or in place of the ohms of a wire that carries as much
UPPER_OHMS, LOWER_OHMS = 1000, 2000  # bring 5 V down to 3.3


@dataclass(frozen=True)
class Terminal:
    name: str
    net: str | int  # a rail, or a pin of the board: its number, or FIVE_VOLTS
    ohms: int = 0  # of a resistor in its wire


Box = tuple[str, list[Terminal]]


def part_box(board: Board, part: Part, pins: dict[str, int]) -> Box:
    """A part that labels no terminals shows its pins by their keys, and the logic supply."""
    keys = [lead.key for lead in leads_of(part, part.channels(pins))]
    labelled = part.terminals or (*((key, key) for key in keys), ("+", LOGIC), ("GND", GROUND))
    terminals = []
    for label, net, *resistor in labelled:
        if net == FIVE_VOLTS:
            terminals.append(Terminal(label, LOGIC if board.volts == 5 else FIVE_VOLTS))
        elif net in keys and FIVE_VOLTS in resistor:
            terminals.append(Terminal(label, pins[net], 0 if board.volts == 5 else UPPER_OHMS))
        elif net in RAILS or net in keys:
            ohms = resistor[0] if resistor else 0
            ohms = board.divider.get(ohms, 0) if isinstance(ohms, str) else ohms
            terminals.append(Terminal(label, net if net in RAILS else pins[net], ohms))
    return part.title or type(part).__name__, terminals


def pull_ups(task: Task | type[Task], wiring: Wiring) -> list[list[Terminal]]:
    """For each I2C bus."""
    buses = dict.fromkeys(
        (wiring[part.name]["sda"], wiring[part.name]["scl"])
        for part in task.parts
        if "i2c" in part.channels(wiring[part.name]).values()
    )
    return [
        [
            Terminal("from SDA to +", sda, PULL_UP_OHMS),
            Terminal("from SCL to +", scl, PULL_UP_OHMS),
            Terminal("+", LOGIC),
        ]
        for sda, scl in buses
    ]


def dividers(board: Board, task: Task | type[Task], wiring: Wiring) -> list[Box]:
    """The lower half of each that a 5 V signal needs. The upper half is in the part's own wire."""
    return [
        (
            f"divider for {label} of {part.name}",
            [Terminal("from the pin to GND", pin, LOWER_OHMS), Terminal("GND", GROUND)],
        )
        for part in task.parts
        for label, net, *resistor in part.terminals
        if board.volts < 5 and FIVE_VOLTS in resistor
        if (pin := wiring[part.name].get(net)) is not None
    ]


def cautions(board: Board, task: Task | type[Task], wiring: Wiring) -> list[str]:
    """What would damage the board, if it were wired from a list of pins alone."""
    return [
        f"A {board.volts:g} V pin needs a {divider}, which gives 5 V. --diagram FILE draws it."
        for divider, _ in dividers(board, task, wiring)
    ]


def boxes(board: Board, task: Task | type[Task], wiring: Wiring) -> list[Box]:
    described = [(part, *part_box(board, part, wiring[part.name])) for part in task.parts]
    has_motor = any(part.moves for part in task.parts)
    supply = "the motor's voltage" if has_motor else "5 V, 2 A"
    across = [Terminal("+", SUPPLY), Terminal("-", GROUND)]
    return [
        *((f"{part.name}: {what}", terminals) for part, what, terminals in described),
        *dividers(board, task, wiring),
        *(("I2C pull-ups, if no module has them", each) for each in pull_ups(task, wiring)),
        ("470 µF capacitor, near the load", across),
        (f"separate supply: {supply}", across),
    ]


class Drawing:
    def __init__(self) -> None:
        self.svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-size": "13"})
        self.svg.set("font-family", "sans-serif")
        self.add("rect", width="100%", height="100%", fill="white")

    def add(self, tag: str, **attributes: object) -> Element:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return SubElement(self.svg, tag, named)

    def text(self, x: int, y: int, words: str, **style: str) -> None:
        self.add("text", x=x, y=y + 4, **style).text = words

    def box(self, left: int, top: int, right: int, bottom: int, fill: str) -> Element:
        size = {"width": right - left, "height": bottom - top}
        return self.add("rect", x=left, y=top, **size, rx=4, fill=fill, stroke="#6b7280")

    def wire(self, path: str, colour: str) -> None:
        self.add("path", d=path, stroke=colour, stroke_width=2)

    def join(self, rail: str, x: int, y: int) -> None:
        at, colour = RAILS[rail]
        self.wire(f"M{at} {y}H{x}", colour)
        self.add("circle", cx=at, cy=y, r=4, fill=colour)


def diagram(board: Board, task: Task | type[Task], wiring: Wiring) -> str:
    """Wires join only at dots. The supply's plus never reaches the board."""
    drawing = Drawing()
    outline = drawing.box(BOARD_LEFT, ROW, BOARD_RIGHT, ROW, "#dcfce7")
    drawing.text(BOARD_LEFT, ROW // 2, f"{board.title}: {task.name}", font_weight="bold")
    joints = {LOGIC: [2 * ROW], GROUND: [3 * ROW], SUPPLY: []}
    for rail, label in ((LOGIC, f"{board.volts:g} V out"), (GROUND, "GND")):
        drawing.join(rail, BOARD_RIGHT, joints[rail][0])
        drawing.text(BOARD_RIGHT - 8, joints[rail][0], label, text_anchor="end")
    y = 3 * ROW
    for title, terminals in boxes(board, task, wiring):
        drawing.box(PART_LEFT, y - 14, PART_RIGHT, y + ROW * len(terminals) + 12, "#f3f4f6")
        drawing.text(PART_LEFT + 8, y, title, font_weight="bold")
        for terminal in terminals:
            y += ROW
            drawing.text(PART_LEFT + 8, y, terminal.name)
            net = terminal.net
            if isinstance(net, str) and net in RAILS:
                joints[net].append(y)
                drawing.join(net, PART_LEFT, y)
            else:
                label = board.label(net) if isinstance(net, int) else "5 V out, or VBUS"
                drawing.wire(f"M{BOARD_RIGHT} {y}H{PART_LEFT}", SIGNAL_COLOUR)
                drawing.text(BOARD_RIGHT - 8, y, label, text_anchor="end")
                outline.set("height", str(y))
            if ohms := terminal.ohms:
                drawing.box(RESISTOR_LEFT, y - 8, RESISTOR_LEFT + 60, y + 8, "#fef3c7")
                value = f"{ohms / 1000:g} kΩ" if ohms >= 1000 else f"{ohms} Ω"
                drawing.text(RESISTOR_LEFT + 30, y, value, text_anchor="middle")
        y += ROW + 14
    for rail, (x, colour) in RAILS.items():
        drawing.wire(f"M{x} {joints[rail][0]}V{joints[rail][-1]}", colour)
    drawing.text(BOARD_LEFT, y, "Wires join only at dots. The board takes its power from USB.")
    if pull_ups(task, wiring) or dividers(board, task, wiring):
        y += ROW
        drawing.text(BOARD_LEFT, y, "A pin that is shown more than once takes all of those wires.")
    drawing.svg.attrib |= {"width": str(PART_RIGHT + BOARD_LEFT), "height": str(y + ROW)}
    indent(drawing.svg, "")
    return tostring(drawing.svg, encoding="unicode") + "\n"


def write_diagram(path: Path, board: Board, task: Task, wiring: Wiring) -> None:
    if path.suffix.lower() != ".svg":  # a slip must not overwrite the task or its weights
        raise Refusal(f"--diagram takes a name that ends in .svg, not {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(diagram(board, task, wiring), "utf-8")
