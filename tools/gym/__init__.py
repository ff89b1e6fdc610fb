"""Gymnasium both ways. Importing this registers the rigs as environments."""

import gymnasium

from learnling.tasks import NAMES

# Each is the length of the rig's own evaluation episodes.
STEP_LIMITS = {"arm": 200, "beam": 1200, "crawler": 100, "furuta": 300, "line": 500}
STEP_LIMITS |= {"laserbeam": 600, "servobeam": 600, "twowheel": 3000}

for _task in NAMES:
    gymnasium.register(
        f"learnling/{_task.title()}-v0",
        f"{__name__}.rig_env:RigEnv",
        max_episode_steps=STEP_LIMITS[_task],
        kwargs={"task": _task},
    )
