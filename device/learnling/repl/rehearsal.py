"""Takes a task's own steps under a watch, for no longer than its sensors need to answer."""

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const
from learnling.numeric.rng import Random
from learnling.runtime.session import Session
from learnling.servo_steps import ServoSteps

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.agent import Action
    from learnling.repl.watch import Watch

_LONGEST_MS = const(300000)
_ENOUGH_MS = const(60000)  # to go on for, once every sensor has moved
_MOST_HANDS = const(4)  # times that a person may have to put the robot back


class Over(Exception):
    pass


class Idle:
    """In the agent's place, so that the weights are left alone."""

    learning = False

    def start(self, _: object, __: object = None) -> int:
        return 0

    step = skip = end = start


class Rehearsal:
    def __init__(self, watch: "Watch") -> None:
        self.watch = watch
        self.task = watch.task
        idle: Any = Idle()
        self.session = Session(self.task, idle)
        self.random = Random(0)
        self.running = False  # within an episode
        self.by_hand = False  # reset moves nothing, so after an end a person has to
        self.began_ms = 0
        self.pushes = self.endings = self.responses = 0
        self.searched = False  # the switch has been tried in every pose
        self.strayed = True  # no observation so far has been within its Box

    def calibrate(self) -> None:
        self.watch.collect()
        self.watch.hardware.renew()
        self.task.calibrate()
        self.session.calibrated = True

    def reset(self) -> None:
        watch = self.watch
        motors = watch.motors
        self.by_hand = not isinstance(self.task.actions, ServoSteps)

        def notice_motors() -> None:
            for motor in motors:
                self.by_hand = self.by_hand and not motor.level

        watch.listeners.append(notice_motors)
        self.session.begin(False)
        watch.listeners.pop()
        self.running = True
        self.began_ms = watch.elapsed_ms

    def run(self, exercise: "Callable[[Rehearsal, Any], None]") -> None:
        try:
            exercise(self, self.task.actions)
        except Over:
            pass
        if self.task.ended and not self.by_hand:
            self.session.begin(False)  # which may have to catch something that is still moving

    def all_confirmed(self) -> bool:
        return all(self.watch.confirmed(sensor) for sensor in self.watch.moving)

    def found_nothing(self) -> bool:
        """Whether the switch was tried in every pose, and nothing came of it."""
        quiet = not self.endings and 10 * self.responses < self.pushes
        followed = any(self.watch.follows(sensor) for sensor in self.watch.sensors)
        return self.searched and quiet and not (followed or self.task.continuing)

    def enough(self, pushes: int) -> bool:
        late = self.watch.elapsed_ms - self.began_ms > _ENOUGH_MS
        return (late or self.pushes >= pushes) and self.all_confirmed()

    def resume(self) -> None:
        """Start the next episode, if the last one is over."""
        if self.running:
            return
        waiting = self.task.ended and self.by_hand
        # One fall is enough for a robot that balances.
        if waiting and (self.task.balancing or self.endings > _MOST_HANDS or self.all_confirmed()):
            raise Over
        try:
            self.session.begin(False)
        except Fault:
            if waiting:
                raise Over  # noqa: B904  Nobody came, which is no fault of the robot.
            raise
        self.running = True

    def step(self, action: "Action") -> None:
        task, session, watch = self.task, self.session, self.watch
        if watch.elapsed_ms - self.began_ms > _LONGEST_MS:
            raise Over
        self.resume()
        watch.outcome = None
        total = session.total
        session.action = action
        self.running = session.advance()
        self.endings += bool(task.ended)
        for encoder in watch.encoders:
            encoder.note_reward(session.total - total)
        if self.strayed:
            self.strayed = self.out_of_bounds()

    def out_of_bounds(self) -> bool:
        box, observation = self.task.observations, self.task.observation
        return not all(box.low[at] <= observation[at] <= box.high[at] for at in range(box.size))

    def hold(self, action: "Action", steps: int, wary: bool = False) -> int:
        """Repeat an action, and say how often. An end stops it; so can a large move, if wary."""
        task = self.task
        self.step(action)
        first = list(task.observation)
        for taken in range(1, steps):
            if (wary and self.far_from(first)) or (task.ended and not self.running):
                return taken
            self.step(action)
        return steps

    def far_from(self, first: "list[int]") -> bool:
        box, observation = self.task.observations, self.task.observation
        for at in range(box.size):  # a generator would allocate at every step
            if 4 * abs(observation[at] - first[at]) > box.high[at] - box.low[at]:
                return True
        return False

    def push(self, action: "Action", steps: int = 1, wary: bool = False) -> int:
        """Like hold, and the watch weighs what came of it."""
        watch = self.watch
        watch.collect()  # what one push and the holds after it leave is far less than the heap
        self.resume()
        before = watch.levels()
        steps = self.hold(action, steps, wary)
        self.pushes += 1
        after = watch.outcome or before
        self.responses += watch.weigh(before, after)
        if any(switch.level != after[switch.slot] for switch in watch.switches):
            watch.weigh(after, watch.levels())  # the task has flipped it back within the step
        return steps
