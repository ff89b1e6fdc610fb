"""The console on an ESP32, against a stand-in for the firmware's output."""

import select
import sys
from types import SimpleNamespace

import pytest

from learnling.runtime.board import console, esp32_output
from learnling.runtime.scheduler import GUARD_US
from support.commands import on_micropython

C3 = ("ESP32C3 module with ESP32C3", 0x60043004)
CHIPS = [C3, ("LOLIN_C3_MINI with ESP32-C3FH4", 0x60043004), ("X with ESP32-S3-FN8", 0x60038004)]
LINE = b"episode 1 learn steps 100 return 5 limit\r\n"
UART_BYTE_US = 87
UART_BYTES = 128


class Firmware:
    """Its clock, stdout and registers, after usb_serial_jtag.c, uart.c and mphalport.c."""

    def __init__(self, address):
        self.address = address
        self.now = 0
        self.usb, self.uart = bytearray(), bytearray()
        self.host_us = None  # how long the USB host takes over a packet, if it listens
        self.packet = b""
        self.packet_at = self.uart_empty_at = 0
        self.terminal_connected = False

    def ticks_us(self):
        return self.now

    def ticks_diff(self, later, earlier):
        return later - earlier

    def sleep_ms(self, ms):
        self.sleep_us(1000 * ms)

    def sleep_us(self, us):
        self.now += us
        if self.host_us is not None and self.now >= self.packet_at + self.host_us:
            self.usb += self.packet
            self.packet = b""

    def __getitem__(self, address):
        assert address == self.address
        return 0 if self.packet else 2

    def write(self, data, start=0, count=None):
        data = data[start:][:count]
        if self.address:
            self.write_usb(bytes(data))
        if self.uart_empty_at - self.now > (UART_BYTES - 1) * UART_BYTE_US:
            self.sleep_ms(10)
        self.uart_empty_at = max(self.uart_empty_at, self.now) + UART_BYTE_US * len(data)
        self.uart += data

    def write_usb(self, data):
        began = self.now
        while self.packet:
            if not self.terminal_connected or self.now > began + 200_000:
                self.terminal_connected = False
                return
            self.sleep_us(50)
        self.terminal_connected = True
        self.packet, self.packet_at = data, self.now


def poller():
    """Always writable, and nothing is typed."""
    events = []
    return SimpleNamespace(
        register=lambda _, event: events.append(event),
        ipoll=lambda _: [(None, event) for event in events if event == select.POLLOUT],
    )


@pytest.fixture
def boot(monkeypatch):
    def boot(name, address, host_us):
        firmware = Firmware(address)
        firmware.host_us = host_us
        stream = SimpleNamespace(buffer=firmware)
        about = SimpleNamespace(_machine=name)
        board = SimpleNamespace(platform="esp32", stdin=stream, stdout=stream, implementation=about)
        monkeypatch.setattr(console, "sys", board)
        monkeypatch.setattr(esp32_output, "sys", board)
        monkeypatch.setattr(select, "poll", poller)
        monkeypatch.setitem(sys.modules, "machine", SimpleNamespace(mem32=firmware))
        return firmware, console.Console(firmware)

    return boot


def speak(firmware, port, text, naps=0):
    """Send as the loop does, with a nap when there is no room. Returns what is left over."""
    while text:
        began = firmware.now
        room = port.room()
        if room:
            port.write(text[0])
            text = text[1:]
        assert firmware.now - began < GUARD_US
        if not room:
            if not naps:
                break
            naps -= 1
            firmware.sleep_ms(10)
    return text


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("sent", [0, 1, 20])
def test_closing_the_terminal_holds_up_no_step_and_loses_nothing(boot, chip, sent):
    firmware, port = boot(*chip, host_us=1000)
    assert not speak(firmware, port, LINE[:sent])
    firmware.host_us = None
    rest = speak(firmware, port, LINE[sent:], naps=100)
    assert rest
    firmware.host_us = 1000
    assert not speak(firmware, port, rest, naps=1)
    firmware.sleep_ms(1)
    assert firmware.usb.lstrip(b"\r") == LINE


@pytest.mark.parametrize("chip", CHIPS)
def test_a_trace_goes_in_bursts_that_hold_up_no_step(boot, chip):
    firmware, port = boot(*chip, host_us=1000)
    text, sent = LINE * 50, 0
    while sent < len(text):
        began = firmware.now
        sent += port.write_some(text, sent) if port.room() else 0
        assert firmware.now - began < GUARD_US
    assert firmware.uart.lstrip(b"\r") == text
    assert len(text) / firmware.now > 0.009  # bytes a microsecond: most of 115200 baud


def test_a_slow_host_gets_every_byte(boot):
    firmware, port = boot(*C3, host_us=15_000)
    assert not speak(firmware, port, LINE, naps=100)
    firmware.sleep_ms(15)
    assert firmware.usb.lstrip(b"\r") == LINE


def test_a_terminal_may_come_and_go_while_the_robot_runs(boot):
    firmware, port = boot(*C3, host_us=None)
    speak(firmware, port, LINE)
    for _ in range(3):
        firmware.host_us = 300
        firmware.sleep_ms(10)
        assert not speak(firmware, port, LINE)
        firmware.sleep_ms(10)
        assert firmware.usb.endswith(LINE)
        firmware.host_us = None
        speak(firmware, port, LINE, naps=50)


@pytest.mark.parametrize("chip", [*CHIPS, ("Generic ESP32 module with ESP32", None)])
def test_a_board_behind_a_bridge_talks_and_never_fills_its_uart(boot, chip):
    firmware, port = boot(*chip, host_us=None)
    assert not speak(firmware, port, LINE * 20)
    assert firmware.uart.lstrip(b"\r") == LINE * 20


def test_the_next_run_talks_through_the_bridge_once_usb_has_gone(boot):
    firmware, port = boot(*C3, host_us=300)
    firmware.host_us = None
    port.prepare()
    assert not speak(firmware, port, LINE)
    assert firmware.uart.endswith(LINE)


@pytest.mark.tier("micropython")
def test_looking_for_room_allocates_nothing(tmp_path):
    script = """
        import io, micropython, sys, time

        class machine:
            mem32 = {0x60043004: 2}

        class board:
            class implementation:
                _machine = "ESP32C3"

        sys.modules["machine"] = machine
        from learnling.runtime.board import console, esp32_output

        esp32_output.sys = board
        port = console.Console(time)
        port.writable = esp32_output.Esp32Output(io.BytesIO(), time)

        def look(status):
            machine.mem32[0x60043004] = status
            micropython.heap_lock()
            room = port.room()
            micropython.heap_unlock()
            return room

        print(look(2), look(0))
    """
    assert on_micropython(tmp_path, script).split() == ["1", "0"]
