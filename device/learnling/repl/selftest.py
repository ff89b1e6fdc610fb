"""Watches a task run its own robot for a while, says what it measures, and names likely faults.

It never writes `drive`. Every output is what the task made of an action that an agent may choose.
"""

from learnling.buffers import table
from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const
from learnling.repl.exercises import exercise
from learnling.repl.probes import Level, Voltage
from learnling.repl.rehearsal import Rehearsal
from learnling.repl.travel import Travel
from learnling.repl.watch import Watch
from learnling.runtime.hardware import Hardware
from learnling.runtime.session import Session
from learnling.storage.calibration import store_calibration

if TYPE_CHECKING:
    from typing import Any

    from learnling.repl.probes import Sensor

_NOISE_READINGS = const(65)
_FEW_READINGS = const(17)  # will do for a slow sensor
_SLOW_BEATS = const(150)  # of 20 ms, to wait for those
_WILDS = const(10)  # in a row, beyond which a part is to blame for a Fault
_LEAST_TRAVEL = const(150)
_MOST_STARTS = const(4)  # a sensor may be out of range at one end, and then at the other
_HAND_BEATS = const(100)  # of 50 ms, for a person to press or push
_TIMED_STEPS = const(20)
_PIECE_WORDS = const(256)


def _put_back(words: "Any", pieces: "list[Any]") -> None:
    """A mixture would be saved, so Ctrl-C waits until all are back."""
    interruption = None
    while pieces:
        try:
            while pieces:  # it comes at a jump, which must lie within the `try`
                at = _PIECE_WORDS * (len(pieces) - 1)
                words[at : at + _PIECE_WORDS] = pieces[-1]
                pieces.pop()
        except KeyboardInterrupt as error:
            interruption = error
    if interruption:
        raise interruption


class SelfTest:
    def __init__(self, session: Session, hardware: Hardware) -> None:
        self.task = session.task
        self.agent = session.agent
        self.hardware = hardware
        self.watch = Watch(hardware)
        self.analogs: list[Voltage] = self.watch.of_kind(Voltage)
        self.motors = self.watch.motors
        self.travelled: list[int] = []
        self.faults: list[str] = []

    def run(self) -> bool:
        """Keeps and stores the measured travel only if all is well."""
        task = self.task
        travel: Any = task.travel
        before = travel[:]
        passed = False
        print("Self-test: stand clear, and check that the robot moves as it should.")
        checks = (self.check_at_rest, self.check_travel, self.check_task, self.check_time)
        try:
            with self.watch:
                for check in checks:
                    if not self.faults:
                        check()
            passed = not self.faults
        except Fault as error:
            self.faults.append(str(error))
        finally:
            if not passed:
                travel[:] = before
        for fault in self.faults:
            print("FAULT:", fault)
        if passed and self.travelled:
            store_calibration(task, self.hardware.wiring, self.travelled)
            print("The sensors' travel is stored.")
        if not passed:
            print("Failed: mend that, and run selftest() again.")
        elif all(self.watch.confirmed(sensor) for sensor in self.watch.sensors):
            print("Passed.")
        else:
            print("Passed, but for what is not confirmed.")
        return passed

    def check_at_rest(self) -> None:
        watch = self.watch
        sensors = watch.of_kind(Level) + watch.extras
        readings: list[list[int]] = [[] for _ in sensors]
        with self.hardware:
            watch.settle()
            for beat in range(_NOISE_READINGS + _SLOW_BEATS):
                late = beat >= _NOISE_READINGS
                if late and all(len(each) >= _FEW_READINGS for each in readings):
                    break
                watch.idle(20 if late else 2)
                for sensor, taken in zip(sensors, readings):
                    if watch.probes[sensor.part.slot].fresh and len(taken) < _NOISE_READINGS:
                        taken.append(sensor.level)
            self.await_overdue()
        for sensor, taken in zip(sensors, readings):
            sensor.regular = len(taken) >= _FEW_READINGS
            if len(taken) > 1:
                sensor.measure_noise(taken)
                print(f"{sensor.name}: reads {sensor.steady}, noise {sensor.noise}")
            else:
                print(f"{sensor.name}: gives no readings at rest, or very few")
        for sensor in self.analogs:
            if sensor.floating():
                self.faults.append(f"{sensor.name} is noisy: its pin may be floating")
        watch.restart()

    def await_overdue(self) -> None:
        """Give each part the time to answer, or for its absence to become a Fault."""
        for probe in self.watch.readers:
            while probe.overdue():
                self.watch.idle(20)

    def check_travel(self) -> None:
        """A start may fail only because the declared travel is wrong, so that is mended first."""
        # A part that declares no travel is meant to be read over the whole scale.
        sensors = [each for each in self.analogs if each.declares_travel()]
        if not (sensors and self.motors):
            return
        print(f"{self.task.name}: calibrating, to measure the travel of its sensors")
        if fault := self.measure_travel(sensors):
            self.explain(fault)
            if not self.absences(fault) and (swap := self.find_swap(sensors)):
                self.faults = [swap]
            return
        for slot in self.travelled:
            low, high = sorted(self.task.travel[2 * slot : 2 * slot + 2])
            print(f"{self.task.parts[slot].name}: travels from {low} to {high}")

    def measure_travel(self, sensors: "list[Voltage]") -> str:
        """Returns the fault, if any, with which the task still fails to start."""
        in_use: Any = self.task.travel
        before = in_use[:]
        first_fault = ""
        for _ in range(_MOST_STARTS):
            travels = [Travel(sensor, self.motors) for sensor in sensors]
            fault = self.start_fails(travels)
            first_fault = first_fault or fault
            stopped = any(travel.met_both_stops() for travel in travels)
            if stopped or not (fault and self.drove() and sum(each.widen() for each in travels)):
                break
        in_use[:] = before
        if not stopped:
            return first_fault
        travels = [travel for travel in travels if travel.rested_at_both_ends()]
        self.travelled = [travel.sensor.slot for travel in travels]
        for travel in travels:
            if travel.ends[1] - travel.ends[0] < _LEAST_TRAVEL:
                return f"{travel.sensor.name} barely moves: it may be slipping"
        for travel in travels:
            travel.set(travel.ends)
        if fault := first_fault and self.start_fails([]):
            in_use[:] = before
        return fault

    def start_fails(self, travels: "list[Travel]") -> str:
        self.watch.listeners = [travel.see for travel in travels]
        rehearsal = Rehearsal(self.watch)
        fault = ""
        with self.hardware:
            try:
                rehearsal.calibrate()
                for travel in travels:
                    travel.end_runs(True)
                rehearsal.reset()
            except Fault as error:
                fault = str(error)
                self.watch.settle()  # what it has set moving may yet show how far it goes
        self.watch.listeners = []
        for travel in travels:
            travel.end_rest()
        return fault

    def drove(self) -> bool:
        return any(motor.used() for motor in self.motors)

    def find_swap(self, sensors: "list[Voltage]") -> str:
        """If the task can start with two sensors exchanged, their wires are swapped."""
        if not (self.drove() and any(sensor.moved() for sensor in sensors)):
            return ""
        live = [each for each in sensors if hasattr(each.part, "pin") and not each.at_rail()]
        for at, first in enumerate(live):
            for second in live[at + 1 :]:
                self.swap(first.slot, second.slot)
                try:
                    fault = self.measure_travel(sensors)
                finally:
                    self.swap(first.slot, second.slot)
                if not fault:
                    return f"the wires of {first.name} and {second.name} are swapped"
        return ""

    def swap(self, first: int, second: int) -> None:
        parts, travel = self.hardware.parts, self.task.travel
        parts[first].pin, parts[second].pin = parts[second].pin, parts[first].pin
        for end in range(2):
            one, other = 2 * first + end, 2 * second + end
            travel[one], travel[other] = travel[other], travel[one]

    def absences(self, fault: str) -> "list[str]":
        """A task may give up on wild readings before their part's patience has run out."""
        readers = self.watch.readers
        return [at.part.absence for at in readers if fault == at.part.absence or at.wilds > _WILDS]

    def explain(self, fault: str) -> None:
        """The task's own fault, with what was seen that may be its cause."""
        if absences := self.absences(fault):
            self.faults += absences
            return
        watch = self.watch
        silent = [each for each in watch.moving if not watch.confirmed(each) and self.drove()]
        signs = [f"{sensor.name} never changes" for sensor in silent]
        if len(silent) == len(watch.moving):
            signs += [f"no sensor follows {motor.name}" for motor in self.motors if motor.used()]
        self.faults.append(f"{fault} ({'; '.join(signs)})" if signs else fault)
        for sensor in self.analogs:
            if sensor.at_rail() and (sensor.declares_travel() or len(watch.moving) == 1):
                self.faults.append(sensor.death())

    def check_task(self) -> None:
        watch = self.watch
        print(f"{self.task.name}: taking some steps. Put the robot back by hand if it needs that.")
        rehearsal = Rehearsal(watch)
        watch.fault = None
        try:
            with self.hardware:
                rehearsal.calibrate()
                rehearsal.reset()
                rehearsal.run(exercise)
                if watch.fault:
                    raise watch.fault
                self.await_overdue()
        except Fault as fault:
            self.explain(str(fault))
            return
        self.report()
        for probe in watch.readers:
            if not probe.heard and probe.part.patience_ms < watch.elapsed_ms + watch.rested_ms:
                self.faults.append(probe.part.absence)
        self.check_blindness(rehearsal)
        if self.faults:
            return
        blind = not any(watch.confirmed(sensor) for sensor in watch.moving)
        with self.hardware:
            for sensor in watch.sensors:
                self.check_by_hand(sensor)
        if blind and not watch.of_kind(Level):
            self.check_uncounted()
        for sensor in watch.sensors:
            if not (watch.confirmed(sensor) or self.faults):
                print(f"Not confirmed: the test could not move {sensor.name} from {sensor.level}.")

    def report(self) -> None:
        watch = self.watch
        for output in watch.outputs:
            if output.used():
                print(f"{output.name}: driven from {output.low} to {output.high}")
            else:
                print(f"Not confirmed: the task did not use {output.name}.")
            for sensor in watch.sensors + watch.extras:
                if effect := watch.effect(output, sensor):
                    print(f"  {output.name} {'raises' if effect > 0 else 'lowers'} {sensor.name}")
        for sensor in watch.sensors + watch.extras:
            if sensor.moved():
                print(f"{sensor.name}: moved from {sensor.low} to {sensor.high}")

    def check_blindness(self, rehearsal: Rehearsal) -> None:
        """A still sensor may just be slow, or out of reach. These are the cases where it is not."""
        watch = self.watch
        # The task would end on finding something, and its switch has shown nothing in any pose.
        unseen = rehearsal.found_nothing() and len(self.analogs) == len(watch.moving)
        # The task has never seen an observation that it expects.
        lost = rehearsal.strayed and not any(watch.confirmed(each) for each in watch.moving)
        switches = " or ".join(switch.name for switch in watch.switches if switch.used())
        for sensor in self.analogs:
            if sensor.at_rail() and (unseen or lost):
                self.faults.append(sensor.death())
            elif unseen and switches:
                self.faults.append(
                    f"{switches} is never seen by {sensor.name}: check that it lights (an LED "
                    f"works one way round only), and that it can reach {sensor.name}"
                )

    def check_by_hand(self, sensor: "Sensor") -> None:
        if not (request := sensor.request()):
            return
        self.watch.idle(0)
        before = sensor.level
        print(f"{sensor.name}: {request}, now")
        for _ in range(_HAND_BEATS):
            self.watch.idle(50)
            if not sensor.request():
                return
        if fault := sensor.judge_push(sensor.level - before):
            self.faults.append(fault)

    def check_uncounted(self) -> None:
        """Encoders answer at once, so if they are all that the task has, one must have counted."""
        watch = self.watch
        movers = [each.name for each in self.motors + watch.servos if each.span()]
        for encoder in watch.encoders if movers else ():
            if not any(each.moved() for each in watch.encoders):
                self.faults.append(
                    f"{encoder.name} is dead, or {' or '.join(movers)} does not move it: "
                    "check the supply and both of its wires"
                )
            elif encoder.moved() and self.drove():
                self.faults.append(f"{encoder.name} counts only by hand: check the motor's supply")

    def check_time(self) -> None:
        """Time some learning steps with the robot at rest, then put the weights back."""
        agent = self.agent
        clock = self.hardware.clock
        weights: Any = agent.weights
        words = memoryview(weights)
        before = []  # in pieces, since the heap may have no gap for the whole
        try:
            for at in range(0, len(words), _PIECE_WORDS):
                before.append(table("H", bytes(words[at : at + _PIECE_WORDS])))
        except MemoryError:
            before.clear()
            print(
                "Not confirmed: the loop time, as the heap has no room for a copy of the weights."
            )
            return
        worst = 0
        try:
            with self.hardware:
                agent.learning = True
                agent.start(self.task.observation)
                for _ in range(_TIMED_STEPS):
                    began = clock.ticks_us()
                    self.hardware.rest(0)
                    self.hardware.read()
                    agent.step(0, self.task.observation)
                    worst = max(worst, clock.ticks_diff(clock.ticks_us(), began))
        finally:
            _put_back(words, before)
            agent.restore()
        print(f"loop time: at most {worst / 1000:.1f} ms of each {self.task.period_ms} ms")
        if worst > 1000 * self.task.period_ms:
            self.faults.append("a step takes longer than its period: choose a smaller agent")
