"""Each agent alone on the emulated ATmega328p, against 10,000 steps recorded on CPython."""

from learnling.agents import NAMES
from learnling_tools.avr.replay import replay, that_fits
from learnling_tools.recipe import Recipe
from learnling_tools.sim.tape import record

STEPS = 10_000
TASKS = {"paper": "arm", "pointer": "arm", "sarsa": "arm", "gait": "crawler"}  # the rest: beam


def measure(agent: str) -> str:
    recipe = that_fits(Recipe(TASKS.get(agent, "beam"), agent))
    recorder = record(recipe, STEPS)
    played = replay(recipe.build().agent, recorder.tape)
    if played.mismatches or played.weights != bytes(recorder.agent.weights):
        raise SystemExit(f"{agent}: the AVR and CPython differ")
    return (
        f"{agent} on {recipe.task}, budget {recipe.settings.get('budget', 'as usual')}: "
        f"mean {played.mean_step_cycles:,.0f} cycles, worst {played.max_step_cycles:,}, "
        f"RAM {played.ram_bytes:,}, flash {played.flash_bytes:,}"
    )


if __name__ == "__main__":
    for name in NAMES:
        print(measure(name), flush=True)
