"""Moves each part of any task, says what it measures, and names the likely faults."""

from learnling.errors import Fault
from learnling.hardware import Hardware
from learnling.native import TYPE_CHECKING, const
from learnling.parts import FULL_SCALE, Analog
from learnling.repl.probes import Probes
from learnling.session import Session
from learnling.storage.calibration import store_calibration

if TYPE_CHECKING:
    from typing import Any

_RAIL = const(3)  # a reading this near to either end of the scale
_MOST_NOISE = const(50)
_LEAST_TRAVEL = const(150)
_SHOW_MS = const(500)
_HAND_BEATS = const(50)  # of 100 ms, for a person to press or push
_TIMED_STEPS = const(20)


class SelfTest:
    def __init__(self, session: Session, hardware: Hardware) -> None:
        self.task = session.task
        self.agent = session.agent
        self.hardware = hardware
        self.probes = Probes(self.task)
        self.names = [part.name for part in self.task.parts]
        self.alive: set[int] = set()  # the sensors that have been seen to change
        self.travelled: list[int] = []
        self.faults: list[str] = []

    def run(self) -> bool:
        """Keeps and stores the measured travel only if all is well."""
        task = self.task
        travel: Any = task.travel
        before = travel[:]
        passed = False
        print("Self-test: stand clear, and check that each part moves when it is named.")
        try:
            with self.hardware:
                self.check_parts()
                if not self.faults:
                    self.check_task()
                if not self.faults:
                    self.check_time()
            passed = not self.faults
        finally:
            if not passed:
                travel[:] = before
        for fault in self.faults:
            print("FAULT:", fault)
        if passed and self.travelled:
            store_calibration(task, self.hardware.wiring, self.travelled)
            print("The sensors' travel is stored.")
        print("Passed." if passed else "Failed: mend that, and run selftest() again.")
        return passed

    def check_parts(self) -> None:
        probes = self.probes
        levels = probes.at_rest()
        for slot in probes.analogs:
            print(f"{self.names[slot]}: reads {levels[slot]}, noise {probes.noise[slot]}")
            if probes.noise[slot] > _MOST_NOISE:
                self.faults.append(f"{self.names[slot]} is noisy: its pin may be floating")
        if self.faults:
            return
        for slot, low, high in probes.servos:
            print(f"{self.names[slot]}: sweeping from {low} to {high} degrees")
            self.note(slot, probes.move(slot, low), probes.move(slot, high))
            probes.move(slot, (low + high) // 2)
        for slot in probes.slots("buzzer") + probes.slots("switch"):
            print(f"{self.names[slot]}: on for half a second")
            self.task.drive[slot] = 1
            probes.look(_SHOW_MS)
            self.task.drive[slot] = 0
        for slot in probes.slots("motor"):
            self.check_motor(slot)
        self.search()
        for slot in probes.encoders:
            self.check_encoder(slot)
        for slot in probes.slots("button"):
            self.check_button(slot)
        for slot in probes.analogs:
            if slot not in self.alive:
                self.faults.append(self.silence(slot))

    def note(self, output: int, before: "list[int]", after: "list[int]") -> "list[int]":
        moved = self.probes.changed(before, after)
        for slot in moved:
            verb = "raises" if after[slot] > before[slot] else "lowers"
            names = f"{self.names[output]} {verb} {self.names[slot]}"
            print(f"  {names}, from {before[slot]} to {after[slot]}")
            self.alive.add(slot)
        return moved

    def check_motor(self, motor: int) -> None:
        print(f"{self.names[motor]}: forward, back, and forward again")
        self.probes.drive(motor, 1)
        back, stopped = self.probes.drive(motor, -1)
        forward, stopped_again = self.probes.drive(motor, 1)
        moved = self.note(motor, back, forward)
        if not moved:
            self.faults.append(
                f"no sensor follows {self.names[motor]} both ways: check its supply and both inputs"
            )
        for slot in moved:
            part = self.task.parts[slot]
            # A part that declares no travel is meant to be read over the whole scale.
            if isinstance(part, Analog) and (part.low, part.high) != (0, 1):
                if abs(forward[slot] - back[slot]) < _LEAST_TRAVEL:
                    self.faults.append(f"{part.name} barely moves: it may be slipping")
                elif stopped and stopped_again:
                    travel = self.task.travel
                    falling = travel[2 * slot] > travel[2 * slot + 1]
                    ends = sorted((back[slot], forward[slot]), reverse=falling)
                    travel[2 * slot], travel[2 * slot + 1] = ends
                    self.travelled.append(slot)

    def search(self) -> None:
        """Go from pose to pose, flashing each switch, until every sensor has answered."""
        probes = self.probes
        switches = probes.slots("switch")
        for side in (5, 9, 17) if switches else (5,):
            for _ in probes.tour(side):
                self.alive.update(slot for slot in probes.encoders if probes.counted[slot] > 2)
                if self.alive.issuperset(probes.analogs + probes.encoders):
                    return
                for slot in switches:
                    # Twice, because the room's light can change too.
                    if set(probes.changed(*probes.flash(slot))) - self.alive:
                        self.note(slot, *probes.flash(slot))

    def silence(self, slot: int) -> str:
        name = self.names[slot]
        level = self.probes.levels[slot]
        if not _RAIL < level < FULL_SCALE - _RAIL:
            return f"{name} is dead, stuck at {level}: check its supply, ground and pin"
        switches = " or ".join(self.names[at] for at in self.probes.slots("switch"))
        if switches:
            return (
                f"{switches} is never seen by {name}: check that it lights (an LED works one way "
                f"round only), and that it can reach {name}"
            )
        return f"{name} never changes: it may be dead, loose or on another pin"

    def check_encoder(self, slot: int) -> None:
        name = self.names[slot]
        probes = self.probes
        before = probes.look(0)
        print(f"{name}: push the robot forward by hand, now")
        after = probes.look(100 * _HAND_BEATS)
        print(f"  it counted {after[slot] - before[slot]}")
        if slot in probes.changed(before, after):
            if after[slot] < before[slot]:
                self.faults.append(f"{name} counts backwards: its wires a and b are swapped")
        elif slot not in self.alive:
            self.faults.append(f"{name} is dead: check its supply and both of its wires")

    def check_button(self, slot: int) -> None:
        print(f"{self.names[slot]}: press it and let go, now")
        seen = set()
        for _ in range(_HAND_BEATS):
            self.task.wait(100)
            seen.add(self.task.sense[slot])
            if len(seen) == 2:
                return
        self.faults.append(f"{self.names[slot]} never changes: it must join its pin to ground")

    def start_fails(self) -> str:
        try:
            self.task.calibrate()
            self.task.reset()
        except Fault as fault:
            return str(fault)
        finally:
            self.hardware.rest(0)
        return ""

    def check_task(self) -> None:
        """If the task cannot start, but could with two sensors exchanged, those are swapped."""
        print(f"{self.task.name}: calibrating, and going to a start")
        fault = self.start_fails()
        if not fault:
            return
        for first in self.probes.analogs:
            for second in self.probes.analogs:
                if first < second and self.starts_if_swapped(first, second):
                    fault = f"the wires of {self.names[first]} and {self.names[second]} are swapped"
        self.faults.append(fault)

    def starts_if_swapped(self, first: int, second: int) -> bool:
        self.swap(first, second)
        try:
            return not self.start_fails()
        finally:
            self.swap(first, second)

    def swap(self, first: int, second: int) -> None:
        drivers, travel = self.hardware.drivers, self.task.travel
        drivers[first], drivers[second] = drivers[second], drivers[first]
        for end in range(2):
            one, other = 2 * first + end, 2 * second + end
            travel[one], travel[other] = travel[other], travel[one]

    def check_time(self) -> None:
        """Time some learning steps with the robot at rest, then put the weights back."""
        agent = self.agent
        clock = self.hardware.clock
        weights: Any = agent.weights
        before = weights[:]
        worst = 0
        try:
            agent.learning = True
            agent.start(self.task.observation)
            for _ in range(_TIMED_STEPS):
                began = clock.ticks_us()
                self.hardware.rest(0)
                self.hardware.read()
                agent.step(0, self.task.observation)
                worst = max(worst, clock.ticks_diff(clock.ticks_us(), began))
        finally:
            weights[:] = before
            agent.restore()
        print(f"loop time: at most {worst / 1000:.1f} ms of each {self.task.period_ms} ms")
        if worst > 1000 * self.task.period_ms:
            self.faults.append("a step takes longer than its period: choose a smaller agent")
