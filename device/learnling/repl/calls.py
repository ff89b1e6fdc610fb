"""A Robot's calls other than its runs. A board loads this only when one of them is made."""

from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING
from learnling.parameters import Parameter
from learnling.runtime.installation import MACHINE_CODE, read
from learnling.runtime.saver import FORGETTING, LOADING, SAVING
from learnling.storage.store import NO_SLOT

if TYPE_CHECKING:
    from typing import Any

HELP = """\
selftest()       move each part, check the wiring, store the calibration
learn(50)        learn for 50 episodes; learn() goes on until Ctrl-C
evaluate(10)     run without exploring or learning
                 both take steps=N, the most in one episode
list()           the settings, with their ranges and meanings
get("name")      one setting
set(name=0.5)    change settings
policy()         the best action for a grid of observations
save(), load()   to and from the board's own store, or a file: save("a.ckpt")
forget()         start learning afresh
serve()          obey `learnling monitor`, or typed commands, until Ctrl-C
Ctrl-C pauses with every output off. Weights and settings are saved by themselves."""


class _Agent:
    """Stands for the one in machine code."""


def help(_: object) -> None:
    print(HELP)


def _parameters(controller: "Any") -> "list[Parameter]":
    """Machine code holds only their values."""
    if hasattr(controller, "store"):
        return list(controller.store.tuning.parameters)
    return [Parameter(*declared) for declared in read(MACHINE_CODE + "layout")["parameters"]]


def listing(controller: "Any") -> None:
    parameters = _parameters(controller)
    for index, parameter in enumerate(parameters):
        value = parameter.ordinary(controller.value(index))
        low, high = parameter.ordinary(parameter.low), parameter.ordinary(parameter.high)
        span = "fixed" if parameter.fixed else f"{low} to {high}"
        print(f"{parameter.name:<14} {value!s:<8} {span:<14} {parameter.meaning}")
    if not parameters:
        print("this task and agent have no settings")


def _index(parameters: "list[Parameter]", name: str) -> int:
    names = [parameter.name for parameter in parameters]
    if name not in names:
        raise unknown("setting", name, names)
    return names.index(name)


def get(controller: "Any", name: str) -> float:
    parameters = _parameters(controller)
    index = _index(parameters, name)
    return parameters[index].ordinary(controller.value(index))


def set(controller: "Any", values: "dict[str, float]") -> None:
    """Change all of them, or none."""
    parameters = _parameters(controller)
    checked = {}
    for name, value in values.items():
        index = _index(parameters, name)
        if parameters[index].fixed:
            raise Refusal(f"{name} can be chosen only at the start: Robot({name}={value})")
        checked[index] = parameters[index].stored(value)
    for index, stored in checked.items():
        controller.assign(index, stored)
    controller.retune()


def policy(controller: "Any", across: int, down: int) -> None:
    from learnling.repl.policy import print_policy

    if hasattr(controller, "agent"):
        print_policy(controller.agent, across, down)
        return
    from learnling.runtime.linking import stand_down, stand_in
    from learnling.runtime.replay import spaces_of

    layout = read(MACHINE_CODE + "layout")
    agent: Any = _Agent()
    agent.observations, agent.actions = spaces_of(*layout["spaces"])
    for space, texts in zip((agent.observations, agent.actions), layout["names"]):
        space.names, space.units = map(tuple, texts)
    # The agent's calls pass through the task's own observation, which a reset may leave as it is.
    first = layout["observation"]
    observation = controller.state[first : first + agent.observations.size]
    try:
        agent.start = stand_in(controller, layout, agent)["start"]
        print_policy(agent, across, down)
    finally:
        controller.state[first : first + len(observation)] = observation
        stand_down(controller)


def selftest(controller: "Any") -> bool:
    from learnling.repl.selftest import SelfTest

    return SelfTest(controller.runner.session, controller.hardware).run()


def save(controller: "Any", path: "str | None") -> None:
    if path is None:
        _store(controller, SAVING)
    else:
        from learnling.storage.copies import write_copy

        write_copy(controller.store.checkpoint, path)


def load(controller: "Any", path: "str | None") -> None:
    if path is None:
        controller.carry_out(LOADING)
        if controller.current() == NO_SLOT:
            raise Refusal("nothing has been saved yet")
    else:
        from learnling.runtime.loading import load_copy

        load_copy(controller.saver, path)


def forget(controller: "Any") -> None:
    _store(controller, FORGETTING)


def _store(controller: "Any", job: int) -> None:
    if controller.carry_out(job):
        raise Refusal("not saved: storage is full. Delete files, such as old saves, and retry")
