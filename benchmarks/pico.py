"""Each task's `auto` agent on the emulated Pico: step time over seeds 0-2, and heap."""

from statistics import fmean

from learnling.tasks import NAMES
from learnling_tools.pico.heap import heap_use
from learnling_tools.pico.replay import replay
from learnling_tools.recipe import Recipe
from learnling_tools.sim.tape import record

SEEDS = range(3)
STEPS = 600


def measure(task: str) -> str:
    session = Recipe(task).build()
    replays = []
    for seed in SEEDS:
        recorder = record(Recipe(task, seed=seed), STEPS)
        played = replay(recorder.agent, seed, recorder.tape)
        if played.mismatches or played.weights != bytes(recorder.agent.weights):
            raise SystemExit(f"{task}, seed {seed}: the Pico and CPython differ")
        replays.append(played)
    heap = heap_use(Recipe(task))
    return (
        f"{task}, {session.agent.name}: "
        f"mean {fmean(each.mean_step_us for each in replays) / 1000:.1f} ms, "
        f"worst {max(each.worst_step_us for each in replays) / 1000:.1f} ms "
        f"of {session.task.period_ms}, "
        f"allocated {sum(each.allocated_bytes for each in replays)}, "
        f"heap {heap.learner:,}, as a Robot {heap.robot:,}"
    )


if __name__ == "__main__":
    for name in NAMES:
        print(measure(name), flush=True)
