from learnling.drivers import Driver


class ButtonDriver(Driver):
    def open(self) -> None:
        pin = self.machine.Pin
        self.pin = pin(self.wiring["pin"], pin.IN, pin.PULL_UP)

    def read(self) -> int:
        return 1 - self.pin.value()


DRIVER = ButtonDriver
