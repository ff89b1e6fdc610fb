"""What this board is to run: the choices of `learnling deploy`, or after mip, the defaults."""

import sys

from learnling import load
from learnling.errors import Refusal
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING
from learnling.runtime.assembly import assemble
from learnling.runtime.installation import FOLDER, FROZEN, import_from, note_proof, proved, read
from learnling.tasks import task_class

if TYPE_CHECKING:
    from typing import Any

    from learnling.parts import Wiring
    from learnling.runtime.session import Session
    from learnling.task import Task


def deployed(
    task: "str | type[Task] | None",
    agent: "str | None",
    seed: int,
    wiring: "Wiring | None",
    settings: "dict[str, float]",
    prove: bool = ON_MICROPYTHON,
    layout: "dict[str, Any] | None" = None,
) -> "tuple[Session, Wiring]":
    """Whatever is given overrides what was deployed. `layout` is that of its machine code."""
    setup = read("setup.json")
    build = setup.get("build")
    task = task or setup.get("task", "arm")
    try:
        if "beside" in setup:
            load("runtime.beside", "put_first")(FOLDER + "beside", setup["beside"])
        if setup.get("class") and task == setup["task"]:
            task = getattr(import_from("", "user_task"), setup["class"])
        task_type = task_class(task) if isinstance(task, str) else task
        if task_type.name != setup.get("task"):
            # MicroPython ends the machine's name with that of the chip.
            chip = getattr(sys.implementation, "_machine", "").split(" ")[-1].replace("-", "")
            setup = {"wiring": read("wiring.json").get(chip, {}).get(task_type.name, {})}
        chosen = setup.get("task_settings", {})
        if agent is None or (agent == "auto" and "foreign_settings" in setup):
            foreign = any(name in settings for name in setup.get("foreign_settings", ()))
            agent = None if foreign else setup.get("agent")
        if not agent or agent == "auto":
            agent = load("runtime.choosing", "choose")(task_type, setup, settings)
        if agent != setup.get("agent"):
            load("runtime.choosing", "require_present")(agent)
        timed = agent == setup.get("agent")
        if timed:
            chosen.update(setup.get("agent_settings", {}))
        shell = None
        if timed and layout and "shell" in layout:
            shell = load("repl.shell", "shell_for")(agent, layout, task_type, settings)
        if not timed or (settings and setup.get("native") and not shell):
            load("runtime.choosing", "spare_effort")(agent, chosen, settings, timed)
        chosen.update(settings)
        if prove and not shell:
            _require_proof(agent, build)
        session = assemble(task_type, agent, seed, chosen, shell, "traced" in setup)
    except ImportError as error:
        raise Refusal(f"{error}: learnling deploy copies only one task and one agent")  # noqa: B904
    pins = setup["wiring"]
    for part in task_type.parts:
        pins.setdefault(part.name, {}).update((wiring or {}).get(part.name, {}))
        if not pins[part.name]:
            raise Refusal(f"no pins are known for {part.name}: use learnling deploy")
    return session, pins


def _require_proof(agent: str, build: object) -> None:
    if FROZEN:
        build = load("runtime.known_runs", "RUNS").get(agent)
    elif __file__[-3:] == ".py":
        import os  # only here, since importing it searches the file system

        build = os.stat(__file__)[8]  # mip leaves no sum of the code, only its time
    if not proved(agent, build):
        from learnling.runtime.proof import prove_viper

        prove_viper(agent)
        note_proof(agent, build)
