"""learnling deploy: copy a task and an agent to a MicroPython board."""

import argparse
import json
from pathlib import Path
from typing import Any

from learnling.errors import Refusal

from ..check.lateness import Forecast, forecast
from ..check.timing import Form
from ..choice.fitting import Fitter, unfitted
from ..deploy.bundle import AT_POWER_UP, INITIAL, MAIN, bundle
from ..deploy.file_system import FileSystem
from ..deploy.install import FileCall, apply_changes, deployed_beside, plan_changes, scan
from ..deploy.machine_code import layout_in
from ..deploy.modules import require_sound_compiler
from ..deploy.origins import ORIGINS, Origins, same_code, saved_agents
from ..deploy.pins import direct_pins, doubts_on, plan_around
from ..deploy.port import add_port, find_port
from ..deploy.remote import connect
from ..native.mpy import PROCESSORS
from ..native.robots import agent_obstacle, is_repeatable
from ..project.recipe import Recipe
from ..project.user_files import require_board_imports
from ..wiring.board import Board, board_named
from ..wiring.diagram import cautions, write_diagram
from ..wiring.plan import add_wiring, leads
from . import options

_FIRST_LINE = "from learnling import Robot; Robot().help()"
FORMS: dict[str, Form] = {"robot": "native", "agent": "agent", "none": "viper"}


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    parser.add_argument(
        "--board",
        metavar="NAME",
        help="pico, pico2, esp32, esp32-s3 or esp32-c3; default: ask the board",
    )
    place = parser.add_mutually_exclusive_group()
    add_port(place)
    place.add_argument("--to", type=Path, metavar="DIR", help="write the board's files to a folder")
    options.add_agent(parser)
    add_wiring(parser)
    parser.add_argument(
        "--no-native",
        dest="native",
        action="store_false",
        help="leave the robot in MicroPython and viper, at a twentieth of the speed",
    )
    parser.add_argument("--start", action="store_true", help="go on learning at every power-up")


def run(arguments: argparse.Namespace) -> None:
    recipe = Recipe.from_arguments(arguments)
    likely = unfitted(recipe)
    likely.build()
    for file in recipe.board_files:
        require_board_imports(file)
    require_sound_compiler()
    board = board_named(arguments.board, "micropython") if arguments.board else None
    if board:
        plan_around(board, likely, arguments.wiring)  # before the board's program is stopped
    if not arguments.to:
        port = find_port(arguments.port)
        with connect(port) as remote:
            firmware = remote.firmware()
            board = firmware.check(board)
            # Machine code for an armv6m uses the RP2040's divider.
            arguments.native &= firmware.architecture != "armv6m" or firmware.chip in board.chips
            report = install(arguments, recipe, board, firmware.architecture, remote.on_files)
            remote.restart()
        report |= {"to": port, "firmware": str(firmware)}
    elif board:
        folder = FileSystem(f"{arguments.to.as_posix()}/")

        def on_files(method: str, *given: object) -> Any:
            if method not in ("listing", "read"):  # not before the task is found sound
                arguments.to.mkdir(parents=True, exist_ok=True)
            return getattr(folder, method)(*given)

        report = install(arguments, recipe, board, board.architectures[0], on_files)
        report["to"] = str(arguments.to)
    else:
        raise Refusal("--to needs --board, since there is no board to ask")
    print(json.dumps(report) if arguments.json else describe(report, arguments))


def install(
    arguments: argparse.Namespace,
    recipe: Recipe,
    board: Board,
    architecture: str,
    on_files: FileCall,
) -> dict[str, Any]:
    saved = saved_agents(on_files, recipe.task_type().name)
    choice = Fitter(recipe).choose(board, arguments.native and architecture in PROCESSORS, saved)
    recipe = choice.recipe
    session = recipe.build()
    wiring = plan_around(board, recipe, arguments.wiring)
    files = bundle(recipe, wiring, architecture, arguments.native)
    files |= AT_POWER_UP if arguments.start else {}
    layout = layout_in(files)
    if arguments.diagram:
        write_diagram(arguments.diagram, board, session.task, wiring)
    present = scan(on_files)
    origins = Origins(on_files, recipe, same_code(recipe, files, present))
    files[ORIGINS] = origins.record()
    changes = plan_changes(present, files, deployed_beside(on_files))
    native = "none" if not layout else "agent" if "reason" in layout else "robot"
    expected = lateness(recipe, board, FORMS[native])
    apply_changes(on_files, changes)
    direct = recipe.direct_use()
    taken = direct_pins(board, direct) if direct else {}
    return {
        "task": session.task.name,
        "agent": session.agent.name,
        "choice": choice.as_json(),
        "choice_notes": choice.lines(),
        "board": board.name,
        "architecture": architecture,
        "native": native,
        "native_obstacle": layout.get("reason") if layout else agent_obstacle(recipe),
        "timing": expected.as_json(),
        "timing_notes": expected.lines,
        "failure": expected.failure,
        "pins": {str(lead): board.label(pin) for lead, pin in leads(session.task, wiring).items()},
        "direct_pins": {board.label(pin): place for pin, place in sorted(taken.items())},
        "doubts": doubts_on(board, direct) if direct else [],
        "cautions": cautions(board, session.task, wiring),
        "files": sorted(files),
        "bytes": sum(map(len, files.values())),
        "written": sorted(changes.written),
        "removed": changes.removed,
        "set_aside": changes.set_aside,
        "warning": origins.warning(),
    }


def lateness(recipe: Recipe, board: Board, form: Form) -> Forecast:
    """The estimate runs the task's steps, which must not write files or use a network unasked."""
    if is_repeatable(recipe):
        return forecast(recipe, board, form)
    return Forecast(["The time of a step was not estimated: `learnling check` tries its steps."])


def describe_code(report: dict[str, Any]) -> str:
    if report["native"] == "robot":
        return "The whole robot runs as machine code."
    if report["native"] == "agent":
        return (
            f"The agent runs as machine code, and the task as Python: {report['native_obstacle']}"
        )
    if report["native_obstacle"]:
        return f"The robot runs as Python, since its agent cannot be C: {report['native_obstacle']}"
    unable = (
        "" if report["architecture"] in PROCESSORS else ", as we have no C compiler for this chip"
    )
    return f"The robot runs as Python and viper{unable}."


def describe(report: dict[str, Any], arguments: argparse.Namespace) -> str:
    lines = [
        "Deployed {task} with {agent} for {board} ({architecture}) to {to}".format(**report),
        f"{len(report['files'])} files, {report['bytes']:,} bytes; {len(report['written'])} copied",
        describe_code(report),
        *report["choice_notes"],
        *report["timing_notes"],
        *(f"  {lead:16} {label}" for lead, label in report["pins"].items()),
        *(f"  {'(your code)':16} {label}, at {at}" for label, at in report["direct_pins"].items()),
        *report["doubts"],
        *report["cautions"],
        *(
            f"{old} differed from ours, so it is kept as {new}"
            for old, new in report["set_aside"].items()
        ),
    ]
    if MAIN in report["removed"]:
        lines.append("Learning no longer starts at power-up. For that, deploy with --start.")
    if INITIAL in report["removed"]:
        lines.append("No Robot() had used the weights of the last --load, so they are dropped.")
    if report["warning"]:
        lines.append(report["warning"])
    if arguments.load:
        lines.append(f"The next Robot() starts from the weights of {arguments.load}.")
    if arguments.start:
        lines.append("Learning starts 5 seconds after each power-up.")
    elif not report["failure"]:
        first = "copy the folder's files to the board, " if arguments.to else ""
        lines.append(f"Next, {first}run mpremote and type: {_FIRST_LINE}")
    return "\n".join(filter(None, (*lines, report["failure"])))
