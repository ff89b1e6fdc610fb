"""A real Robot on CPython, with its pins on a simulated rig and its files in the current folder."""

import sys

import learnling.robot
from learnling.repl import objects
from learnling.runtime import startup
from learnling_tools.project.recipe import Recipe
from learnling_tools.sim.standin import Microcontroller

from .wired import Port, circuit_for


def power_up(monkeypatch, task="arm", agent="auto", rig=None, wiring=None, **settings):
    """The robot also gets `circuit`, `chip` and `port`, for the test to look at."""
    recipe = Recipe(str(task))
    circuit = circuit_for(recipe, **(rig or {}))
    encoders = [pins[key] for pins in circuit.wiring.values() for key in "ab" if key in pins]
    chip = Microcontroller(circuit, encoders)
    port = Port()
    monkeypatch.setitem(sys.modules, "machine", chip)
    monkeypatch.setattr(startup, "time", chip)
    monkeypatch.setattr(objects, "Console", lambda _: port)
    pins = {name: keys | (wiring or {}).get(name, {}) for name, keys in circuit.wiring.items()}
    robot = learnling.robot.Robot(recipe.task_type(), agent, 0, pins, **settings)
    robot.circuit, robot.chip, robot.port = circuit, chip, port
    return robot


def outputs_are_off(robot):
    return not any(robot.circuit.duties.values())
