"""An MPU-6050, by its product specification and its register map."""

import math
import struct
from typing import Any

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.parts.mpu6050 import MPU6050

from .registers import RegisterChip

SMPLRT_DIV, CONFIG, GYRO_CONFIG, ACCEL_CONFIG = range(0x19, 0x1D)
ACCEL_OUT, PWR_MGMT_1, WHO_AM_I = 0x3B, 0x6B, 0x75
DEVICE_RESET, SLEEP = 0x80, 0x40

GRAVITY = 9.80665
GYRO_COUNTS = (131, 65.5, 32.8, 16.4)  # for 1 degree a second, in each range
# For each setting of the low-pass filter, its bandwidth in Hz and its delay in µs.
FILTERS = ((256, 980), (188, 1900), (98, 2800), (42, 4800), (20, 8300), (10, 13400), (5, 18600))
NOISE = (0.0004,) * 3 + (0.005,) * 3  # for each root of a hertz, in g and in degrees a second
OFFSETS = (0.015, 0.015, 0.025, 4, 4, 4)  # between chips, one standard deviation
GAIN_ERROR = 0.007
GYRO_START_US = 30000
ROOM_TEMPERATURE = -3920


class MPU6050Chip(RegisterChip):
    """Its six axes are the accelerations in g, then the rates in degrees a second."""

    simulates = MPU6050
    boot_us = 30000
    model = 0x68

    def setup(self) -> None:
        self.offsets = [self.random.gauss(0, spread) for spread in OFFSETS]
        self.gains = [self.random.gauss(1, GAIN_ERROR) for _ in OFFSETS]
        super().setup()

    def reset(self) -> None:
        super().reset()
        self.registers[PWR_MGMT_1] = SLEEP
        self.registers[WHO_AM_I] = self.model
        self.awake_us = 0
        self.truth = self.filtered = [0.0] * 6

    def written(self, register: int, value: int) -> None:
        if register == PWR_MGMT_1 and value & DEVICE_RESET:
            self.reset()
        elif register == PWR_MGMT_1 or not self.registers[PWR_MGMT_1] & SLEEP:
            super().written(register, value)

    def felt(self, quantity: str) -> list[float]:
        name = f"{self.part.name}_{quantity}"
        given: Any = self.rig.read(name)
        try:
            x, y, z = map(float, given)
        except TypeError, ValueError:
            x = y = z = math.nan
        if not math.isfinite(x + y + z):
            raise Refusal(f"the rig's read gave {given!r} for {name}: give three numbers")
        return [x, y, z]

    def run(self, microseconds: int) -> None:
        if self.registers[PWR_MGMT_1] & SLEEP:
            return
        setting = self.registers[CONFIG] % 8 % 7
        hertz, delay_us = FILTERS[setting]
        before = self.truth
        self.truth = [each / GRAVITY for each in self.felt("acceleration")]
        self.truth += map(math.degrees, self.felt("rotation"))
        # A lag, solved for an input that has changed steadily.
        kept = math.exp(-microseconds / delay_us)
        behind = (1 - kept) * delay_us / microseconds
        self.filtered = [
            new + (output - old) * kept - (new - old) * behind
            for old, new, output in zip(before, self.truth, self.filtered, strict=True)
        ]
        period_us = (1000 if setting else 125) * (1 + self.registers[SMPLRT_DIV])
        self.awake_us += microseconds
        if self.awake_us % period_us < microseconds:
            self.convert(hertz)

    def convert(self, hertz: int) -> None:
        per_g = 16384 >> (self.registers[ACCEL_CONFIG] >> 3 & 3)
        per_rate = GYRO_COUNTS[self.registers[GYRO_CONFIG] >> 3 & 3]
        per_rate *= min(self.awake_us / GYRO_START_US, 1)
        words = []
        for axis, value in enumerate(self.filtered):
            noise = self.random.gauss(0, NOISE[axis] * math.sqrt(hertz))
            value = value * self.gains[axis] + self.offsets[axis] + noise
            words.append(min(max(round(value * (per_g if axis < 3 else per_rate)), -32768), 32767))
        struct.pack_into(">7h", self.registers, ACCEL_OUT, *words[:3], ROOM_TEMPERATURE, *words[3:])

    @classmethod
    def made_up(cls, part: Part, walk: float, seconds: float) -> dict[str, Any]:
        """It rocks about a slanting axis in swells, and stands upright between them."""

        def tilt(at: float) -> float:
            return 0.6 * math.sin(at / 3) ** 8 * math.sin(3 * at)

        angle = tilt(seconds)
        rate = (tilt(seconds + 0.001) - angle) / 0.001
        across = GRAVITY * math.sin(angle)
        return {
            f"{part.name}_acceleration": (-0.8 * across, 0.6 * across, GRAVITY * math.cos(angle)),
            f"{part.name}_rotation": (0.6 * rate, 0.8 * rate, 0.0),
        }
