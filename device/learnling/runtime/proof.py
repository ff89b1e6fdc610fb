"""Before a robot first moves, the board shows that it computes what the host did."""

import gc
import json
import sys
import time
from array import array

from learnling.errors import Fault, Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.runtime.firmware import UPGRADE, require_sound
from learnling.runtime.installation import FOLDER, MACHINE_CODE
from learnling.runtime.linking import stand_down, stand_in

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.runtime.compiled import Compiled

_PIECE_WORDS = const(256)


def prove_viper(agent: str) -> None:
    """Replay the known runs with agents of their own."""
    from learnling.agents import agent_class
    from learnling.runtime.known_runs import RUNS
    from learnling.runtime.replay import build, replay

    kind = agent_class(agent)
    if agent not in RUNS:
        raise Refusal(f"there is no known run of {agent} on this board: use learnling deploy")
    _announce(agent)
    for problem, expected in RUNS[agent]:
        _require(agent, lambda: replay(build(kind, problem)), expected)  # noqa: B023


def prove_compiled(agent: str, compiled: "Compiled", layout: "dict[str, Any]") -> None:
    """For a fresh copy, which is left fresh again.

    The file `run` has a line for each call of the known run, and then the weights that it leaves.
    """

    def run() -> str:
        calls = stand_in(compiled, layout, compiled)
        with open(FOLDER + MACHINE_CODE + "run", "rb") as file:
            while line := json.loads(file.readline()):
                compiled.learning, name, given, action = line  # type: ignore[attr-defined]
                given = [each if isinstance(each, int) else array("h", each) for each in given]
                found = calls[name](*given)
                if action != (list(found) if isinstance(action, list) else found):
                    return f"{name} gave {found}"
            weights = calls["weights"]
            for at in range(0, len(weights), _PIECE_WORDS):  # the heap may not hold two more copies
                if file.read(2 * _PIECE_WORDS) != bytes(weights[at : at + _PIECE_WORDS]):
                    return "other weights"
            return "the same"

    _announce(agent + "'s machine code")
    _require(agent, run, "the same")
    stand_down(compiled)
    with open(FOLDER + MACHINE_CODE + "state", "rb") as file:
        file.readinto(compiled.state)


def _announce(subject: str) -> None:
    about = sys.implementation
    require_sound(about.version[:3], getattr(about, "_machine", ""), __file__.endswith(".py"))
    print(f"checking {subject} against a known run. If the board hangs or resets here, {UPGRADE}")
    time.sleep(0.05)  # a hang would keep the line from leaving over USB


def _require(agent: str, run: "Callable[[], str]", expected: str) -> None:
    try:
        found = run()
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        found = repr(error)
    if found != expected:
        raise Fault(
            f"this board computes {agent} wrongly ({found}, not {expected}), so the robot will "
            f"not move: {UPGRADE}, upgrade mpy-cross, and use learnling deploy"
        )
    gc.collect()
