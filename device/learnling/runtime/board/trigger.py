from learnling.runtime.board import output


class Channel(output.Channel):
    def fire(self) -> None:
        """One pulse of at least 10 µs."""
        self.pin.value(1)
        self.board.clock.sleep_us(12)
        self.pin.value(0)
