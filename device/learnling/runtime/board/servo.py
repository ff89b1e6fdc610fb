from learnling.runtime.board import pwm


class Channel(pwm.Channel):
    """`write` takes the width of the pulses in microseconds, or 0 for none."""

    hertz = 50

    def apply(self, duty: int) -> None:
        self.output.duty_ns(0 if duty < 0 else 1000 * duty if duty < 2800 else 2800000)
