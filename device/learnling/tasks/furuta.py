"""A rotary pendulum: swing it up, and keep it there with the arm clear of its stops."""

from learnling import Box, Encoder, Motor, Parameter, Task
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const
from learnling.numeric.sine import cosine

END = const(1024)  # of the arm's travel, either way. The pole's half turn is the same.
_NEAR_STOP = const(940)
_MOST_COUNTS = const(500000)
_GENTLE = const(200)  # the first duty with which it seeks a stop
_STILL_STEPS = const(15)
_SEEK_STEPS = const(400)
_CALM_SWING = const(140)  # from side to side: 25 degrees
_CALM_STEPS = const(40)  # longer than a swing
_SETTLE_STEPS = const(1400)


class Furuta(Task):
    name = "furuta"
    parts = (Motor("motor"), Encoder("arm"), Encoder("pole"))
    observations = Box(
        (-END, -200, -END, -250),
        (END, 200, END, 250),
        names=("arm", "arm speed", "pole from upright", "pole speed"),
    )
    actions = Box((-1024,), (1024,), names="motor")
    period_ms = 20
    step_limit = 300
    PARAMETERS = (Parameter("counts", 2048, 200, 40000, "of the pole's encoder, in one turn"),)

    def setup(self) -> None:
        self.arm = 0  # in counts, from the middle
        self.pole = 0  # in counts, from hanging down
        self.reach = END  # the counts from the middle to a stop
        self.polarity = 1  # the sign of the command that raises the arm's count
        self.swung = False  # the pole has moved

    def calibrate(self) -> None:
        """Find both stops, and then where the pole hangs."""
        self.swung = False
        first = self.find_stop(1)
        second = self.find_stop(-1)
        if abs(first - second) < 32:
            raise Fault("the arm does not swing: check the motor, its supply and the arm's encoder")
        if not self.swung:
            raise Fault("the pole never moves: check that it hangs freely, and its encoder")
        self.polarity = 1 if first > second else -1
        self.reach = abs(first - second) // 2
        self.arm -= (first + second) // 2
        self.settle()
        hanging = self.settle()
        self.pole = (self.pole - hanging) % self.settings.counts

    def find_stop(self, direction: int) -> int:
        """An arm that stands still is pushed harder, until it is clear that a stop holds it."""
        anchor = self.arm
        duty = _GENTLE
        still = 0
        for _ in range(_SEEK_STEPS):
            self.move(direction * duty)
            still += 1
            if abs(self.arm - anchor) > 8:
                anchor = self.arm
                duty = max(duty - 30, _GENTLE)
                still = 0
            if still == _STILL_STEPS:
                return self.arm
            duty = min(duty + 30, 600) if still > 1 else duty
        raise Fault("the arm never comes to rest: it needs a stop on each side")

    def settle(self) -> int:
        """A softly held arm damps the pole. Returns the middle of its last swing, in counts."""
        counts = self.settings.counts
        first = self.pole
        swing = least = most = calm = 0
        for _ in range(_SETTLE_STEPS):
            self.move(
                -self.polarity * clamp(self.observation[0] + 6 * self.observation[1], -700, 700)
            )
            swing = clamp(swing + self.sense.pole, -counts, counts)
            least = min(least, swing)
            most = max(most, swing)
            calm += 1
            if (
                2 * END * (most - least) > _CALM_SWING * counts
                or abs(self.observation[0]) > END // 2
            ):
                first = self.pole
                swing = least = most = calm = 0
            if calm == _CALM_STEPS:
                return first + (least + most) // 2
        raise Fault("the pole does not come to rest: check the encoders, and the setting `counts`")

    def reset(self) -> None:
        self.drive.motor = 0
        for _ in range(_SETTLE_STEPS):  # a balanced pole takes a moment to fall
            if abs(self.observation[2]) > END // 4:
                break
            self.move(_GENTLE if self.observation[0] * self.polarity < 0 else -_GENTLE)
        counts = self.settings.counts
        if 8 * abs((self.settle() + counts // 2) % counts - counts // 2) > counts // 2:
            raise Fault("the pole hangs elsewhere than before: check the setting `counts`")
        self.move(0)

    def step(self, action: int) -> int:
        self.move(action)
        place = self.observation[0]
        self.ended = abs(place) > _NEAR_STOP
        if self.ended:
            return -200
        return 75 + (50 * cosine(4 * self.observation[2]) >> 12) - (25 * place * place >> 20)

    def move(self, duty: int) -> None:
        self.drive.motor = duty
        self.tick()
        counts = self.settings.counts
        self.arm = clamp(self.arm + self.sense.arm, -_MOST_COUNTS, _MOST_COUNTS)
        self.pole = (self.pole + self.sense.pole) % counts
        self.swung = self.swung or self.sense.pole != 0
        self.observation[0] = self.arm * END // self.reach
        self.observation[1] = self.sense.arm * END // self.reach
        self.observation[2] = self.pole * 2 * END // counts - END
        self.observation[3] = self.sense.pole * 2 * END // counts
