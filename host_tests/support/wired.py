"""The protocol, the run loop and the store on a simulated rig, with a port and an EEPROM."""

from collections import deque

from learnling.errors import Paused
from learnling.link.protocol import Protocol
from learnling.runtime.runner import Runner
from learnling.storage.store import Store
from learnling.storage.tuning import Tuning
from learnling_tools.project.recipe import Recipe, checkpoint_of
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit, plain_wiring
from learnling_tools.sim.rig import Episode
from learnling_tools.sim.standin import simulated_hardware

WRITE_US = 3300


class PowerCut(BaseException):
    pass


class Enough(BaseException):
    """Breaks out of the run loop when a test has seen what it waited for."""


class Port:
    def __init__(self):
        self.incoming = deque()
        self.outgoing = bytearray()
        self.open = True

    def prepare(self):
        pass

    def read(self):
        return self.incoming.popleft() if self.incoming else -1

    def room(self):
        return int(self.open)

    def write(self, byte):
        assert self.open
        self.outgoing.append(byte)

    def write_some(self, data, start):
        self.write(data[start])
        return 1

    def lines(self):
        return self.outgoing.decode().split("\r\n")[:-1]


class Eeprom:
    slots = 2
    slot_bytes = 512
    eeprom = True

    def __init__(self, cells=b"\xff" * 1024):
        self.cells = bytearray(cells)
        self.writes = [0] * len(cells)
        self.writes_left = None  # before the power goes
        self.now = None  # with a clock, each write takes its time
        self.free_at = 0

    def ready(self):
        return not self.now or self.now() >= self.free_at

    def read(self, slot, offset):
        assert offset < self.slot_bytes
        return self.cells[slot * self.slot_bytes + offset]

    def write(self, slot, offset, byte):
        if self.writes_left == 0:
            raise PowerCut
        if self.writes_left:
            self.writes_left -= 1
        if self.read(slot, offset) != byte:
            self.cells[slot * self.slot_bytes + offset] = byte
            self.writes[slot * self.slot_bytes + offset] += 1
            self.free_at = self.now() + WRITE_US if self.now else 0

    def flush(self):
        return True


def store_of(session, medium):
    return Store(checkpoint_of(session), Tuning(session.task, session.agent), medium)


def circuit_for(recipe, **rig_settings):
    rig = build_rig(recipe, rig_settings)
    rig.episodes.append(Episode(True, 1))
    return Circuit(rig, plain_wiring(rig.task))


class Firmware:
    """What an AVR runs. A script is a generator, which is resumed each time that it idles."""

    def __init__(self, task="arm", agent="paper", medium=None, **settings):
        recipe = Recipe(task, agent, settings)
        self.session = recipe.build()
        self.agent = self.session.agent
        self.circuit = circuit_for(recipe)
        self.hardware = simulated_hardware(self.session.task, self.circuit.wiring, self.circuit)
        self.medium = medium or Eeprom()
        self.medium.now = lambda: self.circuit.microseconds
        self.medium.free_at = 0
        self.store = store_of(self.session, self.medium)
        self.runner = Runner(self.session, self.store)
        self.port = Port()
        self.protocol = Protocol(self.runner, self.port)
        self.runner.saver.resume()

    def play(self, script, seconds=600):
        deadline = self.circuit.microseconds + seconds * 1e6

        def poll():
            if self.protocol.poll():
                return True
            assert self.circuit.microseconds < deadline, self.port.lines()[-3:]
            try:
                next(script)
            except StopIteration as stop:
                raise Enough(stop.value) from None
            return bool(self.port.incoming) and self.protocol.quiet()

        self.hardware.poll = poll
        self.hardware.board.attentive = True
        try:
            while True:
                try:
                    self.runner.turn()
                except Paused:
                    self.runner.halt()
        except Enough as enough:
            return enough.args[0]

    def ask(self, line):
        """Yields until the answer has come, and returns its lines, less the reports."""
        seen = len(self.port.lines())
        self.port.incoming.extend((line.encode() if isinstance(line, str) else line) + b"\r\n")
        while True:
            yield
            lines = [text for text in self.port.lines()[seen:] if not text.startswith("episode")]
            if lines and lines[-1].startswith(("ok", "error")):
                return lines

    def sleep(self, seconds):
        until = self.circuit.microseconds + seconds * 1e6
        while self.circuit.microseconds < until:
            yield

    def finish(self):
        """Yields until the order is carried out and saved."""
        while self.runner.left or self.runner.running or self.runner.saver.busy():
            yield

    def pull(self):
        *rows, end = yield from self.ask("pull")
        assert end == "ok"
        return b"".join(bytes.fromhex(row.removeprefix("data ")) for row in rows)

    def push(self, data):
        """Returns the first error, or `ok`."""
        rows = [f"data {data[at : at + 12].hex()}" for at in range(0, len(data), 12)]
        for line in ["push", *rows, "end"]:
            answer = (yield from self.ask(line))[-1]
            if answer != "ok":
                break
        return answer

    def run(self, *lines):
        """The answers to some commands, each sent when the one before is carried out."""

        def script():
            answers = []
            for line in lines:
                answers += yield from self.ask(line)
                yield from self.finish()
            return answers

        return self.play(script())
