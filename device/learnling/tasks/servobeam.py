"""A ball on a track that a servo tilts, seen by a ranger at one end. Hold it at `target`."""

from learnling import HCSR04, Box, Parameter, Part, Servo, Task
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const

PLACE = const(0)
SPEED = const(1)  # the change of place in 8 steps
TILT = const(2)  # the recent commands, which the lagging speed does not show yet
TARGET = const(3)

END = const(1024)  # of the ball's travel either way, and of a command
_FAILING = const(920)
_FURTHEST_TARGET = const(768)
_SURPRISE = const(400)  # a reading this far from where the ball should be is a stray echo
_MOST_STRAYS = const(3)
_LEAST_TRAVEL_MM = const(100)
_WIDEST = const(400)
_NARROWEST = const(40)
_BRISK = const(22500)  # a ball that is pulled harder is tilted too steeply
_GAIN = const(2400000)  # over the pull, it brings the ball back in about 2 s
_MOST_FITTINGS = const(12)
_BLOCK = const(16)  # readings to a mean
_CALM_STEPS = const(8)
_PATIENCE = const(400)  # steps
_STUCK = "the ball does not roll: check the servo, its supply and the ranger's aim"


class Servobeam(Task):
    name = "servobeam"
    # The servo is driven in tenths of a degree.
    parts: "tuple[Part, ...]" = (Servo("tilt", -775, 775), HCSR04("ranger", reach=1000))
    observations = Box(
        (-END, -END, -END),
        (END, END, END),
        set_points=(PLACE,),
        names=("place", "speed", "recent tilt"),
    )
    actions = Box((-END,), (END,), names="tilt")
    period_ms = 50
    step_limit = 2400
    balancing = True
    PARAMETERS = (Parameter("target", 0, -400, 400, "mm from the middle, away from the ranger"),)

    def setup(self) -> None:
        self.ends_mm = 0  # the sum of the readings at the two ends
        self.travel_mm = _LEAST_TRAVEL_MM
        self.polarity = 1  # the sign of the command that rolls the ball away from the ranger
        self.level = 0  # the servo's angle with no command
        self.swing = _WIDEST  # and its change at a full command
        self.gain = 0  # of the restart, with 7 fraction bits
        self.place = self.speed = 0  # with 4 fraction bits
        self.strays = 0

    def calibrate(self) -> None:
        """Find both ends. Then centre the swing, and narrow it until the ranger can keep up."""
        self.level = 0
        self.swing = _WIDEST
        first = self.roll_to_end(END)
        second = self.roll_to_end(-END)
        if abs(first - second) < _LEAST_TRAVEL_MM:
            raise Fault(_STUCK)
        self.polarity = 1 if first > second else -1
        self.ends_mm = first + second
        self.travel_mm = abs(first - second)
        for _ in range(_MOST_FITTINGS):
            if self.fit_swing():
                return
            self.roll_to_end(-END)
        raise Fault("the ball rolls unevenly: check that the track is level at mid-swing")

    def fit_swing(self) -> bool:
        """Roll the ball each way. True if the swing was about level, and not too steep."""
        out = self.pull_towards(1)
        self.roll_to_end(END)
        back = self.pull_towards(-1)
        pull = (out + back) >> 1
        self.gain = _GAIN // pull
        level = 6 * abs(out - back) < out + back
        if not level:
            self.level = clamp(self.level + self.swing * (back - out) // (out + back), -300, 300)
        gentle = pull < _BRISK or self.swing == _NARROWEST
        if not gentle:
            self.swing = max(self.swing * (2 if pull > 2 * _BRISK else 3) >> 2, _NARROWEST)
        return level and gentle

    def pull_towards(self, way: int) -> int:
        """From the other end, at full tilt. Returns the square of the speed in the middle."""
        self.place = -way * self.polarity * END << 4
        self.speed = self.strays = 0
        for _ in range(_PATIENCE):
            self.observe(way * END)
            if way * self.polarity * self.place > 0:
                speed = clamp(abs(self.speed) >> 4, 32, 250)
                return speed * speed
        raise Fault(_STUCK)

    def roll_to_end(self, command: int) -> int:
        """Returns the distance at which the ball has come to rest."""
        before = steady = 0
        for _ in range(_PATIENCE // _BLOCK):
            total = 0
            for _ in range(_BLOCK):
                self.tilt(command)
                total += clamp(self.sense.ranger, 0, 2000)
            steady = steady + 1 if abs(total - before) < 3 * _BLOCK + (total >> 6) else 0
            if steady == 2:
                return (total + before + _BLOCK) // (2 * _BLOCK)
            before = total
        raise Fault("the ball never rests at an end: check that the ranger sees it all the way")

    def reset(self) -> None:
        """A PD loop brings the ball back. Each overshoot softens it, since a delay causes those."""
        gain = self.gain
        calm = side = 0
        for _ in range(_PATIENCE):
            bound_for = clamp((self.place + 16 * self.speed) >> 4, -4000, 4000)
            if abs(bound_for) > END // 2:
                if side * bound_for < 0:
                    gain -= gain >> 2
                side = 1 if bound_for > 0 else -1
            self.observe(-self.polarity * clamp(bound_for * gain >> 7, -END, END))
            settled = abs(self.observation[PLACE]) < END // 2 and abs(self.speed) < 256
            calm = calm + 1 if settled else 0
            if calm == _CALM_STEPS:
                return
        raise Fault("the ball does not come back: check that it is on the track, and rolls freely")

    def step(self, action: int) -> int:
        self.ended = abs(self.observe(action)) > _FAILING and not self.doubtful
        return -1 if self.ended else 0

    def tilt(self, command: int) -> None:
        self.drive.tilt = self.level + (command * self.swing >> 10)
        self.tick()

    def observe(self, command: int) -> int:
        """Take a step, and follow the ball with an alpha-beta filter. Returns the bare reading."""
        self.doubtful = False
        self.tilt(command)
        reading = clamp((2 * self.sense.ranger - self.ends_mm) * END // self.travel_mm, -2000, 2000)
        place = self.place + self.speed
        surprise = (reading << 4) - place
        if abs(surprise) > _SURPRISE << 4 and self.strays < _MOST_STRAYS:
            self.strays += 1
            self.doubtful = True
        elif not self.doubtful:
            self.strays = 0
            place += surprise >> 1
            self.speed = clamp(self.speed + (surprise * 3 >> 4), -4000, 4000)
        self.place = clamp(place, -20000, 20000)
        target = 2 * self.settings.target * END // self.travel_mm
        self.observation[PLACE] = self.place >> 4
        self.observation[SPEED] = self.speed >> 1
        self.observation[TILT] += (command - self.observation[TILT]) >> 2
        self.observation[TARGET] = clamp(target, -_FURTHEST_TARGET, _FURTHEST_TARGET)
        return reading
