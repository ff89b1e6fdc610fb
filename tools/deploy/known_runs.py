"""Record the runs by which a board proves itself, as the source of learnling.runtime.known_runs."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from learnling.agent import Agent
from learnling.agents import agent_class
from learnling.errors import Refusal
from learnling.runtime.replay import build, problem_of, replay
from learnling.spaces import Discrete
from learnling.tasks.arm import Arm
from learnling.tasks.beam import Beam

from ..native.robots import is_heavy
from ..project.agents import is_ours

if TYPE_CHECKING:
    from learnling.runtime.replay import Problem

    Runs = list[tuple[Problem, str]]

HEADING = '''\
"""Each agent's known runs. Written by `python -m learnling_tools.derived`, and by deploy."""

# mypy: disable-error-code=var-annotated
# ruff: noqa: E501
# fmt: off
'''


def record(agent: type[Agent], problems: Iterable[Problem]) -> Runs:
    """The runs of those problems that the agent takes."""
    runs = []
    for problem in problems:
        try:
            learner = build(agent, problem)
        except Refusal:
            continue
        runs.append((problem, replay(learner)))
    return runs


def _lightened(agent: str) -> dict[str, float]:
    """A board replays these runs in Python, perhaps beside the machine code of the same agent.

    A heavy agent's own effort would take minutes there, and its own budget more heap than is left.
    """
    return {"effort": 10.0, "budget": 8192.0} if is_heavy(agent_class(agent)) else {}


def stock_runs(agent: str) -> Runs:
    """One for each kind of action that the agent takes, for whatever task a Robot() names."""
    explores = any(each.name == "epsilon" for each in agent_class(agent).PARAMETERS)
    settings: dict[str, float] = {"epsilon": 0.25} if explores else {}
    settings |= _lightened(agent)
    choice, command, servo_steps = (
        problem_of(Arm.observations, Discrete(3), **settings),
        problem_of(Beam.observations, Beam.actions, **settings),
        problem_of(Arm.observations, Arm.actions, **settings),
    )
    kind = agent_class(agent)
    return record(kind, [choice, command]) or record(kind, [servo_steps])


def runs_with(agent: Agent, settings: Mapping[str, float]) -> Runs:
    """The stock ones if it is ours, and this very agent's run unless it is also heavy."""
    stock = stock_runs(agent.name) if is_ours(agent.name) else []
    if stock and is_heavy(type(agent)):
        return stock
    own = record(type(agent), [problem_of(agent.observations, agent.actions, **settings)])
    return own + [run for run in stock if run not in own]


def module_source(runs: Mapping[str, Runs]) -> str:
    lines = ["RUNS = {"]
    for agent, its_runs in runs.items():
        lines += [f"    {agent!r}: (", *(f"        {run!r}," for run in its_runs), "    ),"]
    return HEADING + "\n".join([*lines, "}", ""])
