"""The places where a session can run: one folder each, with its build, thin layer and emulator."""

import importlib
from collections.abc import Callable

from learnling.choices import unknown

from ..project.recipe import Recipe, checkpoint_of
from ..sim.rig import Rig
from ..sim.run import Run
from ..sim.runtime import Runtime

# For each --runtime, the module that calls its class RUNTIME.
MODULES = {
    "auto": "native.auto",
    "cpython": "host.runtime",
    "native": "native.runtime",
    "micropython": "unix.runtime",
    "pico": "pico.runtime",
    "avr": "avr.runtime",
}


def runtime_type(name: str) -> type[Runtime]:
    if name not in MODULES:
        raise unknown("runtime", name, MODULES)
    found: type[Runtime] = importlib.import_module(f".{MODULES[name]}", __package__).RUNTIME
    return found


def simulate(
    recipe: Recipe,
    rig: Rig,
    runtime_name: str = "cpython",
    progress: Callable[[str], None] | None = None,
) -> Run:
    with runtime_type(runtime_name)(recipe, rig) as runtime:
        for episode in rig.schedule():
            rig.episodes.append(episode)
            runtime.episode(episode.learning, episode.step_limit)
            if progress:
                progress(episode.describe())
        checkpoint = runtime.checkpoint()
        measurements = runtime.measurements()
    twin = recipe.build()
    checkpoint_of(twin).load(checkpoint, f"the checkpoint from {runtime_name}")
    return Run.of(recipe.seed, twin.agent, checkpoint, rig.episodes, rig.results() | measurements)
