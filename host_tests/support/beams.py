"""The beam's task on its rig, with no agent."""

from contextlib import contextmanager

from learnling.tasks.beam import Beam
from learnling_tools.rigs.beam import BeamRig
from learnling_tools.sim.circuit import Circuit, plain_wiring
from learnling_tools.sim.standin import simulated_hardware


def still_rig(**settings):
    rig = BeamRig(Beam(), 0, **settings)
    rig.x = 0.0
    return rig


@contextmanager
def bench(fence=1.0, wiring=None, seed=0, **settings):
    task = Beam(0, fence=fence)
    rig = BeamRig(task, seed, **settings)
    wiring = plain_wiring(task) | (wiring or {})
    with simulated_hardware(task, wiring, Circuit(rig, wiring)):
        yield task, rig


def ready(task):
    task.calibrate()
    task.reset()
