"""Each kind of part on a MuJoCo model, through its driver."""

import math
import statistics

import pytest
from pytest import approx

from learnling.tasks.twowheel import Twowheel
from learnling_tools.rigs.models import shipped
from learnling_tools.sim.model.rig import ModelRig
from support.boards import on_each_runtime
from support.commands import ROOT, refusal
from support.models import rewards, rig_for, write_model, write_task

SPINNER = '<velocity name="motor" joint="shaft" kv="1" ctrlrange="-10 10"/>'
COUNTER = '<jointpos name="wheel" joint="shaft" user="100"/>'
SLIDER = '<position name="slide" joint="rail" kp="200" ctrlrange="0.1 0.3"/>'
START = '<key name="start" qpos="1 0.2"/>'


def spinning(folder, motor="Motor", keys="", speed=512, **others):
    """At 5 rad/s, which is 25 counts in 50 ms."""
    write_model(folder, SPINNER, COUNTER, keys)
    parts = f'{motor}("motor"), Encoder("wheel")'
    return write_task(folder, parts, f"self.drive.motor = {speed}", "self.sense.wheel", **others)


@pytest.mark.parametrize("motor", ["Motor", "ContinuousServo"])
@pytest.mark.parametrize("speed", [512, -1024])
def test_a_motor_spans_its_actuator_and_an_encoder_counts(tmp_path, motor, speed):
    counts, _ = rewards(spinning(tmp_path, motor, speed=speed))
    assert counts[1:] == approx([50 * speed / 1024] * 9, abs=1)


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({"supply": 0.4}, [10] * 4),
        ({"polarity": -1}, [-25] * 4),
        ({"dead_band": 0.6}, [0] * 4),
        ({"dead_band": 0.4}, [25] * 4),
        ({"delay": 120}, [0, 0, 15, 25]),
    ],
)
def test_rig_settings_stand_between_the_pins_and_the_motor(tmp_path, settings, counts):
    assert rewards(spinning(tmp_path), 4, **settings)[0] == approx(counts, abs=1)


def test_a_period_need_not_be_a_multiple_of_the_timestep(tmp_path):
    task = spinning(tmp_path, period_ms=5)
    write_model(tmp_path, SPINNER, COUNTER.replace("100", "4000"))
    assert rewards(task, 30)[0][10:] == approx([100] * 20, abs=1)


def test_a_pulse_shorter_than_a_timestep_gives_its_impulse(tmp_path):
    task = write_task(tmp_path, 'Motor("motor")')
    write_model(tmp_path, '<motor name="motor" joint="shaft"/>')
    rig = rig_for(task)
    for duty, seconds in [(0, 0.0011), (1, 0.0002), (0, 0.0004), (0.5, 0.0046), (0, 0.01)]:
        rig.inputs["motor"] = duty
        rig.advance(seconds)
    assert rig.world.qvel[0] == approx((0.0002 + 0.5 * 0.0046) / 0.0010016)


@pytest.mark.parametrize(("degrees", "metres"), [(-20, 0.1), (30, 0.2), (80, 0.3)])
def test_a_servo_spans_its_range_and_an_analog_its_user_values(tmp_path, degrees, metres):
    write_model(tmp_path, SLIDER, '<jointpos name="dial" joint="rail" user="0.4 0"/>')
    parts = 'Servo("slide", -20, 80), Analog("dial")'
    task = write_task(tmp_path, parts, f"self.drive.slide = {degrees}", "self.sense.dial")
    assert rewards(task)[0][-1] == approx(1023 * (1 - metres / 0.4), abs=1)


def test_a_servo_with_no_pulse_stays_where_it_is(tmp_path):
    write_model(tmp_path, SLIDER, keys=START)
    _, rig = rewards(write_task(tmp_path, 'Servo("slide")'))
    assert rig.world.qpos[1] == approx(0.2)


def test_noise_is_one_standard_deviation_and_follows_the_seed(tmp_path):
    write_model(tmp_path, sensors='<jointpos name="dial" joint="rail" noise="0.02" user="-1 1"/>')
    task = write_task(tmp_path, 'Analog("dial")')

    def readings(**keywords):
        rig = rig_for(task, **keywords)
        return [rig.read("dial") for _ in range(2000)]

    assert statistics.stdev(readings()) == approx(0.01, rel=0.1)
    assert statistics.stdev(readings(noise=3)) == approx(0.03, rel=0.1)
    assert set(readings(noise=0)) == {0.5}
    assert readings(seed=1) == readings(seed=1) != readings(seed=2)


@pytest.mark.parametrize(
    ("ranger", "site", "mm"),
    [
        ("HCSR04", "eye", 290),
        ("VL53L0X", "eye", 290),
        ("HCSR04", "away", 4000),
        ("VL53L0X", "away", 2000),
    ],
)
def test_a_ranger_sees_the_wall_or_nothing(tmp_path, ranger, site, mm):
    write_model(tmp_path, SLIDER, f'<rangefinder name="eye" site="{site}" noise="0.002"/>')
    parts = f'Servo("slide", 0, 100), {ranger}("eye")'
    seen, _ = rewards(write_task(tmp_path, parts, "self.drive.slide = 50", "self.sense.eye"), 20)
    assert statistics.median(seen[10:]) == approx(mm, abs=12)


def test_an_analog_ranger_with_nothing_in_sight_reads_far(tmp_path):
    write_model(tmp_path, sensors='<rangefinder name="eye" site="away" user="0 1"/>')
    assert rewards(write_task(tmp_path, 'Analog("eye")', reward="self.sense.eye"), 1)[0] == [1023]


def test_an_imu_follows_its_body(tmp_path):
    imu = (
        '<accelerometer name="imu_acceleration" site="hub"/><gyro name="imu_rotation" site="hub"/>'
    )
    write_model(tmp_path, SPINNER, imu)
    parts = 'Motor("motor"), MPU6050("imu")'
    task = write_task(tmp_path, parts, "self.drive.motor = 102", "self.sense.imu", period_ms=10)
    pitches, rig = rewards(task, 50)
    assert rig.world.qpos[0] == approx(0.5, abs=0.01)
    assert pitches[-1] / 100 == approx(math.degrees(0.5), abs=3)


@on_each_runtime
def test_a_stepper_turns_a_shaft_that_an_as5600_follows(tmp_path, runtime):
    stepper = (
        '<position name="motor" joint="shaft" kp="100" kv="0.1" user="509.3"/>'  # 3,200 a turn
    )
    write_model(tmp_path, stepper, '<jointpos name="angle" joint="shaft"/>')
    parts = 'Stepper("motor"), AS5600("angle")'
    task = write_task(tmp_path, parts, "self.drive.motor = -6400", "self.sense.angle")
    angles, rig = rewards(task, 15, runtime=runtime)
    assert angles[-1] - angles[4] == approx(-4096, abs=20)
    assert rig.speeds[-1][0] == approx(-2 * math.tau, rel=0.05)  # not in one jump for each wait


def test_a_switch_pushes_a_button(tmp_path):
    solenoid = '<motor name="push" joint="rail" ctrlrange="0 10"/>'
    write_model(tmp_path, solenoid, '<touch name="bumper" site="skin"/>')
    parts = 'Switch("push"), Button("bumper")'
    pressed, _ = rewards(
        write_task(tmp_path, parts, "self.drive.push = 1", "self.sense.bumper"), 20
    )
    assert (pressed[:4], pressed[-5:]) == ([0] * 4, [1] * 5)
    assert not any(rewards(write_task(tmp_path, parts, reward="self.sense.bumper"), 20)[0])


def test_a_lamp_and_a_buzzer_need_no_actuator_and_a_lamps_geom_glows(tmp_path):
    write_model(tmp_path)
    rig = rig_for(write_task(tmp_path, 'Switch("disc"), Switch("status"), Buzzer("beep")'))
    assert [part.name for part in rig.actuators.lamps] == ["disc", "status", "beep"]
    yellow = [(rig.view.picture(lit) == (255, 229, 0)).all(2).sum() for lit in ([], ["disc"])]
    assert yellow[0] == 0 < yellow[1]


def test_a_users_own_parts_get_the_models_units(tmp_path):
    (tmp_path / "sharp.py").write_text((ROOT / "examples" / "sharp.py").read_text())
    prelude = """from sharp import Sharp
class Muscle(Part):
    pins = {"pin": "pwm"}
    def write(self, value):
        self.pin.write(value)
    def effect(self, levels):
        return 0.1 + 0.4 * levels["pin"]
"""
    write_model(tmp_path, SLIDER, '<rangefinder name="eye" site="eye"/>')
    parts = 'Muscle("slide"), Sharp("eye")'
    task = write_task(tmp_path, parts, "self.drive.slide = 512", "self.sense.eye", prelude=prelude)
    assert rewards(task)[0][-1] == approx(190, abs=2)


def test_a_users_own_chip_drives_and_reads_several_names(tmp_path):
    (tmp_path / "gantry.py").write_text(
        "from learnling import Part\n"
        "class Gantry(Part):\n"
        "    pins, moves = {'go': 'output', 'back': 'analog', 'end': 'input'}, True\n"
        "    def write(self, value):\n        self.go.write(value)\n"
        "    def read(self):\n        return self.back.read()\n"
    )
    (tmp_path / "robot_rig.py").write_text(
        "from gantry import Gantry\n"
        "from learnling_tools.sim.chips import Chip\n"
        "from learnling_tools.sim.model.rig import ModelRig\n"
        "class Mine(ModelRig): pass\n"
        "class GantryChip(Chip):\n"
        "    simulates = Gantry\n"
        "    def output(self, channel, high, period):\n"
        "        self.rig.inputs.update(xy_slide=0.25 * high, xy_motor=2.0 * high)\n"
        "    def analog(self, channel):\n"
        "        return round(1000 * self.rig.read('xy_eye'))\n"
    )
    actuators = (SLIDER + SPINNER).replace('name="', 'name="xy_')
    write_model(tmp_path, actuators, '<rangefinder name="xy_eye" site="eye"/>')
    prelude = "from gantry import Gantry"
    task = write_task(
        tmp_path, 'Gantry("xy")', "self.drive.xy = 1", "self.sense.xy", prelude=prelude
    )
    seen, rig = rewards(task)
    assert (seen[-1], rig.world.qvel[0]) == (240, approx(2))


def test_the_hand_holds_the_robot_at_the_start_until_the_first_step(tmp_path):
    write_model(tmp_path, SPINNER, '<jointpos name="dial" joint="shaft" user="0 10.23"/>', START)
    reset = "self.drive.motor = 512; self.wait(500)"
    task = write_task(tmp_path, 'Motor("motor"), Analog("dial")', "pass", "self.sense.dial", reset)
    assert rewards(task, 2, 3)[0] == approx([125, 150] * 3, abs=1)


def test_without_a_start_or_a_reset_nothing_is_put_back(tmp_path):
    for task in ({}, {"keys": '<key name="start"/>', "continuing": True}):
        _, rig = rewards(spinning(tmp_path, reset="pass", **task), 2, 3)
        assert rig.world.qpos[0] == approx(1.5, abs=0.02)


def test_a_robot_in_the_hand_feels_gravity_and_leaves_at_the_keyframes_speed(tmp_path):
    rig = ModelRig.on_model(shipped("twowheel"))(Twowheel(), 0)
    rig.advance(1)
    assert math.hypot(*rig.truth("imu_acceleration")) == approx(9.81)
    assert rig.truth("imu_acceleration")[0] == approx(-9.81 * math.sin(0.026))
    write_model(tmp_path, sensors=COUNTER, keys='<key name="start" qvel="2 0"/>')
    task = write_task(tmp_path, 'Encoder("wheel")', reward="self.sense.wheel")
    assert rewards(task, 2, 2)[0] == [10] * 4


@on_each_runtime
def test_an_encoder_sees_the_hand_take_the_short_way(tmp_path, runtime):
    """The hand turns it to 2.5 rad. The motor adds 4 rad, and the hand completes that turn."""
    write_model(
        tmp_path, SPINNER, COUNTER.replace("100", "326"), '<key name="start" qpos="2.5 0"/>'
    )
    setup = "class Counting(Task):\n    def setup(self):\n        self.total = 0"
    (tmp_path / "counting.py").write_text("from learnling import Task\n" + setup)
    count = "self.total = (self.total + self.sense.wheel) & 16383"
    task = write_task(
        tmp_path,
        'Motor("motor"), Encoder("wheel")',
        drive=f"{count}; self.drive.motor = 1024",
        reward="self.total",
        reset=f"{count}; self.drive.motor = 0; self.wait(300)",
        prelude="from counting import Counting as Task",
    )
    totals, _ = rewards(task, 8, 2, runtime)
    assert (totals[0], totals[8]) == approx((815, 815 + 2048), abs=1)


@pytest.mark.parametrize(
    ("part", "actuators", "sensors", "advice"),
    [
        ("Motor", "", "", "no actuator for the Motor 'x': add <motor name=\"x\""),
        ("Motor", SLIDER.replace("slide", "x"), "", "must not take a position: use <motor"),
        ("Motor", '<motor name="x" joint="rail" ctrlrange="1 2"/>', "", "0 is off"),
        ("ContinuousServo", "", "", "add <motor"),
        ("Servo", "", "", 'add <position name="x"'),
        ("Servo", SPINNER.replace("motor", "x"), "", "must take a position"),
        ("Servo", '<position name="x" joint="rail"/>', "", "for 0 to 155 degrees"),
        ("Stepper", '<position name="x" joint="rail"/>', "", "steps for each radian or metre"),
        ("Stepper", '<motor name="x" joint="rail" user="9"/>', "", "must take a position"),
        ("Switch", '<motor name="magnet" joint="rail"/>', "", 'moves nothing, <site name="x"/>'),
        ("Encoder", "", "", "no sensor 'x' for the Encoder 'x': add <jointpos name=\"x\""),
        ("Encoder", "", '<jointpos name="x" joint="rail"/>', "counts for each radian or metre"),
        ("Encoder", "", '<jointvel name="x" joint="rail" user="9"/>', "must measure a position"),
        ("Analog", "", '<jointpos name="x" joint="rail"/>', "at 0 and at full scale"),
        ("Analog", "", '<gyro name="x" site="hub" user="0 1"/>', "gives 3 numbers, not 1"),
        ("Button", "", "", 'add <touch name="x"'),
        ("AS5600", "", '<jointpos name="x" joint="rail"/>', "must follow a hinge"),
        ("AS5600", "", '<jointvel name="x" joint="shaft"/>', "wrong kind: use <jointpos"),
        ("HCSR04", "", '<jointpos name="x" joint="rail"/>', "wrong kind: use <rangefinder"),
        ("VL53L0X", "", "", 'add <rangefinder name="x"'),
        ("MPU6050", "", '<gyro name="x_acceleration" site="hub"/>', "use <accelerometer"),
        ("MPU6050", "", '<accelerometer name="x_acceleration" site="hub"/>', '<gyro name="x_rot'),
    ],
)
def test_a_missing_or_wrong_name_gets_what_to_add(tmp_path, part, actuators, sensors, advice):
    model = write_model(tmp_path, actuators, sensors)
    line = refusal("sim", write_task(tmp_path, f'{part}("x")'))
    assert advice in line
    assert str(model) in line
