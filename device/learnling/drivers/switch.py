from learnling.drivers import Driver


class SwitchDriver(Driver):
    def open(self) -> None:
        self.pin = self.output("pin")

    def write(self, value: int) -> None:
        self.pin.value(1 if value else 0)


DRIVER = SwitchDriver
