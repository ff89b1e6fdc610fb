"""A short run that needs no robot, and ends in the same sum wherever the code is compiled right."""

from learnling.buffers import shorts
from learnling.fixed import rescale
from learnling.native import TYPE_CHECKING, const
from learnling.spaces import Box, Discrete
from learnling.storage.crc import checksum, crc_of

if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from learnling.agent import Agent

    # The layout() of the observations, the kind of the actions and theirs, and the settings.
    Problem: TypeAlias = tuple[tuple[int, ...], str, tuple[int, ...], dict[str, float]]

# Whether the agent learns, the steps, and the last reward; with 0, time runs out instead.
_EPISODES = (
    (True, 14, -40),
    (True, 5, 50),
    (True, 17, 30),
    (True, 4, 0),
    (True, 1, 32767),
    (True, 1, -32768),
    (False, 6, 20),
)
_SKIPPED = const(9)  # the step with a doubtful observation
_MILD = const(50)  # a user's agent need not take rewards that its task never gives
_SPAN = const(256)  # of the made-up plant's state


def problem_of(observations: Box, actions: "Box | Discrete", **settings: float) -> "Problem":
    kind = "Box" if isinstance(actions, Box) else "Discrete"
    kind = "ServoSteps" if hasattr(actions, "joints") else kind
    return observations.layout(), kind, actions.layout(), settings


def build(agent: "type[Agent]", problem: "Problem") -> "Agent":
    observations, actions = spaces_of(problem[0], problem[1], problem[2])
    return agent(observations, actions, 1, **problem[3])


def spaces_of(
    bounds: "tuple[int, ...]", kind: str, numbers: "tuple[int, ...]"
) -> "tuple[Box, Box | Discrete]":
    actions: Any
    if kind == "ServoSteps":
        from learnling.servo_steps import ServoSteps

        joints = _box(numbers[2:])
        actions = ServoSteps(joints, numbers[1], numbers[0] > 3**joints.size)
    else:
        actions = _box(numbers) if kind == "Box" else Discrete(numbers[0])
    return _box(bounds), actions


def _box(bounds: "tuple[int, ...]") -> Box:
    inputs = len(bounds) // 2
    set_points = [at for at in range(inputs) if len(bounds) & 1 and bounds[-1] >> at & 1]
    return Box(bounds[:inputs], bounds[inputs : 2 * inputs], set_points)


def replay(agent: "Agent") -> str:
    """The sum of all actions and the last weights. The inputs follow from the actions."""
    box = agent.observations
    observation = shorts(box.size)
    state = [0] * box.size
    noise = 1
    sums: list[object] = []
    largest = _MILD if hasattr(agent, "is_own") else 32768
    for learning, steps, last_reward in _EPISODES:
        agent.learning = learning
        for step in range(steps):
            for index in range(box.size):
                noise = (noise * 75 + 74) % 65537
                state[index] = (state[index] * 3 + noise % (2 * _SPAN) - _SPAN) // 4 + step
                low, high = box.low[index], box.high[index]
                observation[index] = rescale(state[index], -_SPAN // 2, _SPAN // 2, low, high)
            if step == 0:
                action = agent.start(observation)
            elif step == _SKIPPED:
                action = agent.skip(observation)
            else:
                action = agent.step(noise % 13 - 8, observation)
            for value in (action,) if isinstance(action, int) else action:
                sums.append(value)
                noise += value
        if last_reward:
            agent.end(max(-largest, min(last_reward, largest)))
    sums.extend(crc_of(bytes(agent.weights)))
    if hasattr(agent, "run_rare_kernels"):  # those that so short a run would never reach
        agent.run_rare_kernels()
        sums.extend(crc_of(bytes(agent.weights)))
    return checksum(sums).hex()
