from learnling.drivers import Driver


class AnalogDriver(Driver):
    def open(self) -> None:
        self.adc = self.machine.ADC(self.machine.Pin(self.wiring["pin"]))

    def read(self) -> int:
        return self.adc.read_u16() >> 6


DRIVER = AnalogDriver
