"""What every agent offers."""

from learnling.buffers import ZERO, Saturating, fill
from learnling.errors import Refusal
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, Buffer, const
from learnling.numeric.rng import Random
from learnling.parameters import Tunable
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # An int for Discrete and for a Box of one value; else an array("h") that the agent reuses.
    Action: TypeAlias = Any

# True, except to the translator: C's types leave nothing to check.
INTERPRETED = object()

_IDLE = object()  # in place of an observation, while no episode is under way
_INT = int  # MicroPython finds a built-in name slowly
_WRAPS = const(32768)
_LARGEST = const(1073741823)  # a board would allocate a larger reward, and viper would cut it


class Agent(Tunable):
    """Call start, then step after each action, then end. After a time limit, just call start.

    start rebuilds all that lasts only an episode, so it also recovers from an interrupted step.
    While `learning` is false the agent neither explores nor changes its weights.
    A call begins with check, accepts or check_end, so that a bad argument changes nothing.

    Each setting is also a property. That makes a store to any attribute ten times slower on
    MicroPython, so what changes at every step is better kept in a helper object.
    """

    name = ""
    continuing = False  # the task has said that it never ends
    _ = property()  # MicroPython can add one to a subclassed class only if it has one already
    weights: Buffer  # one array("H") with all that a checkpoint must keep

    def __init__(
        self, observations: Box, actions: "Box | Discrete", seed: int, **settings: float
    ) -> None:
        if not isinstance(observations, Box):
            raise Refusal(f"{self.name} needs a Box of observations")
        super().__init__(**settings)
        self.observations = observations
        self.actions = actions
        self.random = Random(seed)
        self.learning = True
        hasten(self, "accepts", "fits")
        self.sound: object = _IDLE  # the observation given to start, which needs no more checks
        for parameter in self.PARAMETERS:
            setattr(type(self), parameter.name, property(parameter.read, parameter.write))

    def start(self, observation: Buffer) -> "Action":
        raise NotImplementedError

    def step(self, reward: int, observation: Buffer) -> "Action":
        raise NotImplementedError

    def end(self, reward: int) -> None:
        raise NotImplementedError

    def skip(self, observation: Buffer) -> "Action":
        """Act on an observation that is only a guess, and learn nothing from the step before."""
        return self.start(observation)

    def impose(self, action: "Action") -> None:
        """Make the next start or step return this action in place of its own choice.

        Only an agent that can learn from another's actions offers this, and only in Python.
        """
        raise Refusal(f"{self.name} learns only from its own actions")

    def take_time(self) -> None:
        """Do as much in a step as the defaults say. A robot asks this, but not a user's loop."""

    def forget(self) -> None:
        fill(self.weights, ZERO)
        self.restore()

    def restore(self) -> None:
        """Rebuild whatever follows from the weights. Runs after they are replaced."""

    def layout(self) -> "tuple[int, ...]":
        """The numbers, beyond the spaces, that give the weights their meaning."""
        return ()

    def accepts(self, reward: "Any", observation: "Any") -> bool:
        """Whether a step may use its arguments as they are. If not, it must call convert."""
        return not INTERPRETED or (
            (observation is self.sound or (self.sound is not _IDLE and self.fits(observation)))
            and (reward.__class__ is _INT or reward.__class__ is bool)
            and -_LARGEST <= reward <= _LARGEST
        )

    def fits(self, observation: "Any") -> bool:
        """Viper would take anything for an array("h") of the right length."""
        last = self.observations.size - 1
        try:
            if not ON_MICROPYTHON or observation.__class__ is Saturating:
                return len(observation) - 1 == last and (
                    ON_MICROPYTHON or observation.typecode == "h"
                )
            # Its arrays do not tell their type, but only this one wraps so. And len is slow.
            value = observation[last]
            observation[last] = _WRAPS
            sound: bool = observation[-1] == -_WRAPS
            observation[last] = value
            return sound
        except Exception:
            return False

    def convert(self, reward: "Any", observation: "Any") -> "tuple[int, Buffer]":
        """The arguments in their plain form, or a Fault that says what is wrong."""
        from learnling.arguments import as_reward

        return as_reward(reward, _LARGEST, self.sound is not _IDLE), self.check(observation)

    def check(self, observation: Buffer) -> Buffer:
        """The observation for start or skip to use. It opens an episode."""
        if INTERPRETED:
            if not self.fits(observation):
                from learnling.arguments import as_observation

                observation = as_observation(observation, self.observations.size)
            self.sound = observation
        return observation

    def check_end(self, reward: int) -> int:
        """The reward for end to use. It closes the episode."""
        if INTERPRETED:
            if self.sound is _IDLE or not self.accepts(reward, self.sound):
                reward = self.convert(reward, self.sound)[0]
            self.sound = _IDLE
        return reward

    def size(self) -> int:
        """The bytes in all of the agent's buffers."""
        from learnling.footprint import measure

        found = {id(self.sound): 0}
        measure(self, found)
        return sum(found.values())


def hasten(owner: object, *methods: str) -> None:
    """Bind methods once. MicroPython finds an attribute 10 microseconds sooner than a method."""
    if ON_MICROPYTHON:
        for name in methods:
            setattr(owner, name, getattr(owner, name))
