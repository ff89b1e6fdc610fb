"""What a board says of itself, and whether our precompiled modules will load on it."""

from dataclasses import dataclass

from learnling.errors import Refusal
from learnling.runtime.firmware import UPGRADE, require_sound

from ..native.mpy import ARCHITECTURES
from ..wiring.board import Board, boards
from .modules import OLDEST_MPY_CROSS, precompile

OLDEST = (1, 24)
QUESTION = (
    "(lambda about: (about.name, about.version[:3], getattr(about, '_machine', ''),"
    " getattr(about, '_mpy', 0)))(__import__('sys').implementation)"
)


@dataclass(frozen=True)
class Firmware:
    name: str
    version: tuple[int, ...]
    machine: str
    mpy: int  # the format's version in bits 0-7, its subversion in 8-9, the architecture in 10-13

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}"

    @property
    def architecture(self) -> str:
        return dict(enumerate(ARCHITECTURES)).get(self.mpy >> 10 & 15, "unknown")

    @property
    def chip(self) -> str:
        return self.machine.split(" ")[-1].replace("-", "")

    def check(self, board: Board | None) -> Board:
        """The board that this is, if its firmware will do."""
        if self.name != "micropython" or self.version < OLDEST:
            needed = "MicroPython {}.{} or later".format(*OLDEST)
            raise Refusal(f"the board runs {self}, and learnling needs {needed}: {UPGRADE}")
        require_sound(self.version, self.machine, compiles=False)
        known = next((at for at in boards("micropython").values() if self.chip in at.chips), None)
        if board and known and board.name != known.name:
            raise Refusal(
                f"this is a {self.machine}, not a {board.title}: use --board {known.name}"
            )
        board = board or known
        if not board:
            raise Refusal(f"no pins are known for a {self.machine}: name a like one with --board")
        if self.architecture not in board.architectures:
            raise Refusal(
                f"this {self.machine} takes native code for {self.architecture}, and a "
                f"{board.title} for {board.architectures[0]}: check --board, or {UPGRADE}"
            )
        native = precompile("@micropython.viper\ndef f(): pass", "probe", self.architecture)
        if (native[1], native[2] & 3) != (self.mpy & 255, self.mpy >> 8 & 3):
            its_own = "pip install 'mpy-cross=={}.{}.*'".format(*self.version)
            advice = its_own if self.version >= OLDEST_MPY_CROSS else UPGRADE
            raise Refusal(f"{self} cannot load what this mpy-cross writes: {advice}")
        return board
