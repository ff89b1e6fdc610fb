"""Model predictive control on a model that it learns: of the motion, the reward and the end."""

from learnling.agent import INTERPRETED, Agent
from learnling.agents.mpc.commands import Commands
from learnling.agents.mpc.experience import COMMANDS, ENDING, ORDINARY, Experience
from learnling.agents.mpc.feedback import Feedback
from learnling.agents.mpc.identification import Identification
from learnling.agents.mpc.inputs import Inputs
from learnling.agents.mpc.memory import Memory
from learnling.agents.mpc.model import UNIT, Model
from learnling.agents.mpc.planner import Planner
from learnling.agents.mpc.policy_search import PolicySearch
from learnling.agents.mpc.rollout import Rollout
from learnling.agents.mpc.selection import MOST_ROWS
from learnling.agents.mpc.walls import Walls
from learnling.buffers import shorts
from learnling.errors import Refusal
from learnling.fixed import clamp, scale
from learnling.native import TYPE_CHECKING, Buffer, const
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action

_MOST_INPUTS = const(12)
_MOST_OUTPUTS = const(4)
_FEWEST_STEPS = const(64)  # that the budget must keep
_FIRST_FIT = const(6)  # steps
_RANDOM_STEPS = const(30)
_FIRST_ROUNDS = const(4)  # of fitting, before a plan is worth making
_HOLD = const(4)  # mean steps of a random action
_NOISE_STEPS = const(200)  # after so many, the noise on the actions has halved

# Of a step's effort, while learning. The planner has the rest.
_FIT_SHARE = const(200)  # in thousandths
_POLICY_SHARE = const(200)


class Mpc(Agent):
    name = "mpc"
    least_effort = 500
    imposed: "Action" = None
    PARAMETERS = (
        Parameter(
            "effort", 4000, 0, 100000, "work a step, in thousands of a Pico's cycles", saved=False
        ),
        Parameter("dither", 0.3, 0, 1, "first size of the noise on its actions while it learns"),
        Parameter("budget", 32768, 1, 32768, "bytes for all buffers", True),
    )

    def __init__(
        self, observations: Box, actions: "Box | Discrete", seed: int = 0, **settings: float
    ) -> None:
        super().__init__(observations, actions, seed, **settings)
        self.commands = commands = Commands(actions)
        if observations.size > _MOST_INPUTS or commands.count > _MOST_OUTPUTS:
            raise Refusal(
                f"mpc takes up to {_MOST_INPUTS} inputs and {_MOST_OUTPUTS} outputs, "
                f"not {observations.size} and {commands.count}"
            )
        memory = Memory()
        self.inputs = inputs = Inputs(observations, memory)
        self.model = model = Model(inputs, commands.count, memory)
        self.experience = experience = Experience(inputs, commands.count, memory)
        walls = Walls(model, experience, memory)
        self.identification = Identification(walls, commands, self.random, memory)
        self.rollout = Rollout(self.identification, commands)
        self.feedback = Feedback(self.rollout, memory)
        self.policy_search = PolicySearch(self.feedback, self.rollout, self.random)
        self.planner = Planner(self.rollout, self.feedback, self.random)
        self.readings = shorts(inputs.count)  # the last observation
        self.situation = shorts(experience.situation)
        self.now = shorts(inputs.count)
        self.trusted = False  # `situation` is no guess
        overhead, each = self.size() + 2 * memory.count, 2 * experience.width
        room = (self.settings.budget - overhead) // each
        if room < _FEWEST_STEPS:
            raise Refusal(
                f"a budget of {self.settings.budget} bytes is too small: "
                f"these spaces need {overhead + _FEWEST_STEPS * each}"
            )
        experience.make_room(min(room, MOST_ROWS), memory)
        memory.allocate()
        self.weights = memory.weights
        self.forget()

    def layout(self) -> "tuple[int, ...]":
        return (self.experience.capacity,)

    def restore(self) -> None:
        self.inputs.restore()
        self.model.restore()
        self.identification.restore()
        self.feedback.restore()
        self.policy_search.restore()
        self.planner.restore()
        self.trusted = False

    def impose(self, action: "Action") -> None:
        self.imposed = action

    def start(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        self.planner.clear()
        self.trusted = True
        return self.act(observation, self.read(observation))

    def skip(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        self.trusted = False
        for axis in range(self.inputs.count):
            self.now[axis] = self.inputs.scaled(axis, observation[axis])
        return self.act(observation, 0)

    def step(self, reward: int, observation: Buffer) -> "Action":
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        spent = self.read(observation)
        if self.learning and self.trusted:
            spent += self.learn(reward, observation)
        self.trusted = True
        return self.act(observation, spent)

    def end(self, reward: int) -> None:
        reward = self.check_end(reward)
        if self.learning and self.trusted:
            self.experience.keep(self.situation, self.now, reward, ENDING, self.random)
        self.trusted = False

    def read(self, observation: Buffer) -> int:
        """Scale the observation into `now`, and return the work that it took."""
        inputs = self.inputs
        spent = 0
        for axis in range(inputs.count):
            halvings = 0
            while self.learning and inputs.overflows(axis, observation[axis]):
                inputs.halve(axis)
                halvings += 1
            if halvings:
                self.situation[axis] >>= halvings
                self.experience.rescale(axis, halvings)
                self.feedback.rescale(axis, halvings)
                self.revise(axis, halvings)
                spent += 10000 + 50 * self.experience.kept()
            self.now[axis] = inputs.scaled(axis, observation[axis])
        return spent

    def revise(self, axis: int, halvings: int) -> None:
        self.model.revise(axis, halvings)
        self.identification.restart()
        self.policy_search.restore()

    def learn(self, reward: int, observation: Buffer) -> int:
        inputs = self.inputs
        experience = self.experience
        for axis in range(inputs.count):
            if inputs.note_leap(axis, observation[axis] - self.readings[axis]):
                self.revise(axis, 0)
            inputs.note_survival(axis, self.situation[axis], self.now[axis], experience.seen())
        experience.keep(self.situation, self.now, reward, ORDINARY, self.random)
        return 60 * inputs.count * experience.probes()

    def act(self, observation: Buffer, spent: int) -> "Action":
        planner = self.planner
        commands = self.commands
        count = self.inputs.count
        planner.shift()
        if INTERPRETED and self.imposed is not None:
            values = (self.imposed,) if commands.count == 1 else self.imposed
            self.imposed = None
            for output in range(commands.count):
                planner.carry_out(output, commands.level_of(output, int(values[output])))
        else:
            self.think(spent + 1500 * count + 4000)
        for output in range(commands.count):
            commands.action[output] = value = commands.value_of(output, planner.level(0, output))
            planner.carry_out(output, commands.level_of(output, value))
            for age in range(COMMANDS):
                level = planner.level(-age, output)
                self.situation[count + age * commands.count + output] = 4 * level
            self.situation[self.model.means_at + output] = 4 * planner.mean(output)
        for axis in range(count):
            self.readings[axis] = observation[axis]
            self.situation[axis] = self.now[axis]
        return commands.chosen()

    def think(self, spent: int) -> None:
        """Leave the next action in the plan's first row."""
        effort = self.settings.effort
        planner = self.planner
        seen = self.experience.seen()
        rounds = self.identification.rounds()
        steers = self.model.steers  # if not, a plan would be any plan, and might stay full on
        if self.learning and (seen < _RANDOM_STEPS or rounds < _FIRST_ROUNDS or not steers):
            if seen >= _FIRST_FIT:
                self.identification.work(max(950 * effort - spent, 0))
            self.wander()
        elif not steers:
            planner.clear()
        else:
            if self.learning:
                spent += self.identification.work(_FIT_SHARE * effort)
            self.rollout.prepare(self.learning, planner.is_stuck())
            if self.learning:
                spent += self.policy_search.work(_POLICY_SHARE * effort)
            planner.search(self.now, 1000 * effort - spent)
            if self.learning:
                self.add_noise(seen)

    def wander(self) -> None:
        moves = not self.random.below(_HOLD) or not self.experience.seen()
        for output in range(self.commands.count):
            level = self.planner.level(-1, output)
            self.planner.carry_out(
                output, self.random.below(2 * UNIT + 1) - UNIT if moves else level
            )

    def add_noise(self, seen: int) -> None:
        size = scale(
            UNIT * _NOISE_STEPS // (_NOISE_STEPS + seen), to_fixed(self.settings.dither, 15)
        )
        for output in range(self.commands.count):
            level = self.planner.level(0, output) + self.random.below(2 * size + 1) - size
            self.planner.carry_out(output, clamp(level, -UNIT, UNIT))
