"""Small tasks on small MuJoCo models, each written into a test's folder."""

from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.models import shipped
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate

TASK = """
from learnling import (
    AS5600, HCSR04, MPU6050, VL53L0X, Analog, Box, Button, Buzzer, ContinuousServo, Discrete,
    Encoder, Motor, Part, Servo, Stepper, Switch, Task,
)
{prelude}

class Subject(Task):
    name = "subject"
    parts = ({parts},)
    observations = Box((0,), (1,))
    actions = Discrete(2)
    period_ms = {period_ms}
    step_limit = 10
    continuing = {continuing}

    def reset(self):
        {reset}

    def step(self, action):
        {drive}
        self.tick()
        return {reward}
"""

# A disc on the hinge "shaft", and a carriage on the slide "rail" with an eye 0.49 m from a wall.
MODEL = """
<mujoco>
  <compiler angle="radian"/>
  <option {option}/>
  <worldbody>
    <geom name="wall" type="box" size="0.01 0.2 0.2" pos="0.5 0 0"/>
    <body pos="0 1 0">
      <joint name="shaft" axis="0 1 0" armature="0.001"/>
      <geom name="disc" size="0.02" mass="0.01"/>
      <site name="hub"/>
    </body>
    <body>
      <joint name="rail" type="slide" axis="1 0 0" damping="5"/>
      <geom name="carriage" size="0.02" mass="0.1"/>
      <site name="eye" zaxis="1 0 0"/>
      <site name="away" zaxis="-1 0 0"/>
      <site name="skin" size="0.03"/>
    </body>
  </worldbody>
  <actuator>{actuators}</actuator>
  <sensor>{sensors}</sensor>
  <keyframe>{keys}</keyframe>
</mujoco>
"""


def write_task(folder, parts, drive="pass", reward=0, reset="self.tick()", **others):
    others = {"prelude": "", "period_ms": 50, "continuing": False} | others
    path = folder / "robot.py"
    path.write_text(TASK.format(parts=parts, drive=drive, reward=reward, reset=reset, **others))
    return path


def write_model(folder, actuators="", sensors="", keys="", option='integrator="implicitfast"'):
    path = folder / "robot.xml"
    path.write_text(MODEL.format(actuators=actuators, sensors=sensors, keys=keys, option=option))
    return path


def variant(folder, name, old, new):
    """One of our models, with a change."""
    text = shipped(name).read_text()
    assert old in text
    (folder / "variant.xml").write_text(text.replace(old, new))
    return folder / "variant.xml"


def rig_for(task, model=None, seed=0, **settings):
    return build_rig(Recipe(str(task), seed=seed, model=model and str(model)), settings)


def rewards(task, steps=10, episodes=1, runtime="cpython", model=None, **settings):
    """The reward of each step, and the rig as it was left."""
    recipe = Recipe(str(task), "sarsa", {"budget": 400}, model=model and str(model))
    rig, seen = build_rig(recipe, settings), []
    score = rig.score
    rig.speeds = []  # of the joints, at each step

    def note(episode, reward):
        seen.append(reward)
        rig.speeds.append(rig.world.qvel.copy())
        score(episode, reward)

    rig.score = note
    rig.schedule = lambda: (Episode(True, steps) for _ in range(episodes))
    simulate(recipe, rig, runtime)
    return seen, rig
