"""Reinforcement learning in integers, for microcontrollers.

Names load on first use, so a board holds only the modules that its program needs.
"""

import sys

_HOMES = {
    "Box": "spaces",
    "Discrete": "spaces",
    "ServoSteps": "servo_steps",
    "Sarsa": "agents.sarsa",
    "Task": "task",
    "Parameter": "parameters",
    "Fault": "errors",
    "Refusal": "errors",
    "Robot": "robot",
    "Part": "parts",
    "Agent": "agent",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # For editors and type checkers, which cannot follow __getattr__.
    from learnling.agent import Agent
    from learnling.agents.sarsa import Sarsa
    from learnling.errors import Fault, Refusal
    from learnling.parameters import Parameter
    from learnling.parts import Part
    from learnling.robot import Robot
    from learnling.servo_steps import ServoSteps
    from learnling.spaces import Box, Discrete
    from learnling.task import Task


def load(module: str, name: str) -> "Any":
    """Import one name from a module of this package."""
    return getattr(__import__("learnling." + module, None, None, (name,)), name)


def unload(name: str) -> None:
    """Forget a module, so that its heap is given back unless something else holds it."""
    package, _, last = name.rpartition(".")
    if sys.modules.pop(name, None) and package in sys.modules:
        delattr(sys.modules[package], last)


def __getattr__(name: str) -> "Any":
    if name == name.lower():  # a module, which the import system will now look for
        raise AttributeError(name)
    return load(_HOMES.get(name, "parts"), name)
