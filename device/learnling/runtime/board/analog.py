from learnling.parts import FULL_SCALE
from learnling.runtime.board import Board, Pins


class Channel(Pins):
    """Where the wiring gives `low_mv` and `high_mv`, as on an ESP32, those span the readings."""

    def __init__(self, board: "Board", name: str, pins: "list[int]") -> None:
        super().__init__(board, name, pins)
        self.low_mv = board.wiring[name].get("low_mv", 0)
        self.high_mv = board.wiring[name].get("high_mv", 0)

    def open(self) -> None:
        pin = self.machine.Pin(self.pins[0])
        adc = self.machine.ADC
        if self.high_mv:
            from learnling.fixed import rescale  # here, so that other boards need not hold it

            self.rescale = rescale
        # Without attenuation an ESP32 reads only up to about 1 V.
        self.adc = adc(pin, atten=adc.ATTN_11DB) if self.high_mv else adc(pin)

    def read(self) -> int:
        if self.high_mv:  # read_uv applies the chip's factory calibration
            millivolts = self.adc.read_uv() // 1000
            return self.rescale(millivolts, self.low_mv, self.high_mv, 0, FULL_SCALE)
        return self.adc.read_u16() >> 6
