"""The line protocol. Each command is answered by `ok` or `error`, after any lines of its own."""

from learnling.link.line import NOT_A_NUMBER, Line
from learnling.link.phrases import (
    BAD_COUNT,
    BAD_VALUE,
    COMMANDS,
    DATA,
    END,
    EPISODE,
    EVALUATE,
    FIXED,
    FORGET,
    GARBLED,
    GET,
    HELP,
    LEARN,
    LIST,
    NAME_AT,
    NO_STORAGE,
    NO_TRANSFER,
    OK,
    PAUSE,
    PULL,
    PUSH,
    REFUSED,
    ROW,
    SAVE,
    SET,
    SETTING,
    STATE,
    STATUS,
    TRACE,
    UNKNOWN_COMMAND,
    UNKNOWN_SETTING,
    USAGE,
    WARNING,
)
from learnling.link.transmitter import Transmitter
from learnling.native import TYPE_CHECKING, const
from learnling.runtime.runner import FOREVER, Runner
from learnling.runtime.saver import FORGETTING, PULLING, PUSHING, SAVING
from learnling.storage.checkpoint import DAMAGED, SOUND
from learnling.trace.tracer import ANSWERED, BLOCKED, OLDEST

if TYPE_CHECKING:
    from learnling.link.transmitter import Port

# What else `state` can be, besides a command that is under way.
_LISTENING = const(-1)
_HEARD = const(-2)
_DONE = const(-3)

_BURST = const(8)  # bytes heard in one poll: enough for `pause`, where polls are rare
_SHORTEST_LINE = const(30)
_AROUND_A_NAME = const(17)  # "set ", a space and a value


class Protocol:
    def __init__(self, runner: Runner, port: "Port") -> None:
        self.runner = runner
        self.saver = runner.saver
        self.store = runner.store
        self.tuning = runner.store.tuning
        self.port = port
        recorder = runner.session.recorder
        self.tracer = recorder.tracer if recorder else None
        self.transmitter = Transmitter(runner, port)
        lengths = [_AROUND_A_NAME + len(parameter.name) for parameter in self.tuning.parameters]
        self.line = Line(max(lengths + [_SHORTEST_LINE]))
        self.state = _LISTENING
        self.listed = 0
        self.warned = SOUND
        self.reporting = False

    def poll(self) -> bool:
        """Do a small piece of work, never waiting. False if there is none for now."""
        runner = self.runner
        transmitter = self.transmitter
        worked = self.saver.work()
        worked = self.listen() or worked
        if transmitter.busy():
            return transmitter.send() or worked
        if self.tracer and self.state >= TRACE:
            progress = self.tracer.send()
            if progress == ANSWERED:
                self.answer(OK)
            return progress != BLOCKED or worked
        if self.reporting:
            self.reporting = False
            runner.pending_report = 0
        if runner.pending_report:
            self.reporting = True
            transmitter.say(EPISODE + (runner.pending_report >> 1))
        elif self.warned != self.store.trouble:
            self.warned = self.store.trouble
            if self.warned != SOUND:
                transmitter.say(WARNING + self.warned)
        elif self.state == _LISTENING:
            return worked
        elif self.state == _HEARD:
            self.obey()
        else:
            return self.carry_on() or worked
        return True

    def listen(self) -> bool:
        """Take in what has been typed. `pause` acts at once, whatever is still to be said."""
        line = self.line
        for count in range(_BURST):
            byte = self.port.read() if self.state == _LISTENING else -1
            if byte < 0:
                return count > 0
            if line.add(byte):
                self.state = _HEARD
                pause = self.find(PAUSE, 1, 0) == 0 and line.over() and not line.garbled
                line.at = 0
                if pause:
                    self.runner.pause()
        return True

    def quiet(self) -> bool:
        saying = self.transmitter.busy() or self.runner.pending_report
        return self.state == _LISTENING and not saying

    def hang_up(self) -> None:
        """Drop any command or line that is under way."""
        self.line.clear()
        self.state = _LISTENING
        self.transmitter.cancel()
        self.runner.pending_report = 0
        self.reporting = False

    def answer(self, phrase: int) -> None:
        """End the command with this line."""
        self.transmitter.say(phrase)
        self.line.clear()
        self.state = _LISTENING

    def tell(self, phrase: int) -> None:
        """End the command with this line, and then `ok`."""
        self.transmitter.say(phrase)
        self.state = _DONE

    def find(self, first: int, count: int, offset: int) -> int:
        """Which of these phrases has the line's next word at this offset; else count."""
        for index in range(count):
            if self.line.take(
                self.transmitter.text, self.transmitter.starts[first + index] + offset
            ):
                return index
        return count

    def obey(self) -> None:
        runner = self.runner
        known = COMMANDS if self.tracer else TRACE
        command = self.find(0, known, 0)
        if self.line.garbled:
            self.answer(GARBLED)
            return
        if command == known or (command < GET and not self.line.over()):
            self.answer(UNKNOWN_COMMAND)
            return
        if command != DATA and command != END:
            self.saver.cancel(PUSHING)
        self.state = command
        self.listed = 0
        if command == STATUS:
            self.warned = SOUND
            self.tell(STATE + (0 if runner.left == 0 else 1 if runner.learning else 2))
        elif command == HELP:
            self.tell(USAGE)
        elif command == LEARN or command == EVALUATE:  # noqa: SIM109
            self.order(command == LEARN)
        elif command == PULL:
            self.saver.request(PULLING)
        elif command == FORGET:
            self.saver.request(FORGETTING)
        elif command == SAVE or command == PUSH:  # noqa: SIM109
            if self.store.medium.slots:
                self.saver.request(SAVING if command == SAVE else PUSHING)
            else:
                self.answer(NO_STORAGE)
        elif command == END:
            self.end_push()
        elif self.tracer and command >= TRACE:
            first = OLDEST if self.line.over() else self.line.number(1)
            if first < OLDEST:
                self.answer(BAD_COUNT)
            else:
                self.tracer.begin(command - TRACE, first)

    def order(self, learning: bool) -> None:
        line = self.line
        endless = line.over()
        episodes = 1 if endless else line.number(1)
        step_limit = self.runner.task.step_limit if line.over() else line.number(1)
        if episodes < 1 or step_limit < 1 or not line.over():
            self.answer(BAD_COUNT)
        else:
            self.runner.order(learning, FOREVER if endless else episodes, step_limit)
            self.answer(OK)

    def carry_on(self) -> bool:
        """Take the next step of a command. False if it has to wait."""
        saver = self.saver
        state = self.state
        if state == _DONE:
            self.answer(OK)
        elif state == LIST:
            if self.listed < len(self.tuning.units):
                self.transmitter.say(SETTING + self.listed)
                self.listed += 1
            else:
                self.state = _DONE
        elif saver.waiting():
            return False
        elif state == PULL:
            self.send_row()
        elif state == PUSH and saver.doing(PUSHING):
            self.state = _DONE
        elif state == DATA:
            return self.receive()
        elif saver.busy() or (state == PAUSE and saver.unsaved_ms):
            return False
        elif state >= GET:
            self.tune(state == SET)
        elif state == PAUSE or self.store.trouble == SOUND:
            self.state = _DONE
        else:
            self.answer(REFUSED + self.store.trouble)
        return True

    def tune(self, setting: bool) -> None:
        tuning = self.tuning
        index = self.find(SETTING, len(tuning.units), NAME_AT)
        if index == len(tuning.units):
            self.answer(UNKNOWN_SETTING)
            return
        if setting:
            value = self.line.number(tuning.units[index])
            if index >= tuning.count:
                self.answer(FIXED)
                return
            valid = value != NOT_A_NUMBER and tuning.lows[index] <= value <= tuning.highs[index]
            if not (valid and self.line.over()):
                self.answer(BAD_VALUE)
                return
            if value != tuning.value(index):
                tuning.assign(index, value)
                tuning.retune()
                self.saver.note_change()
        self.tell(SETTING + index)

    def send_row(self) -> None:
        if not self.saver.doing(PULLING):
            self.answer(NO_TRANSFER)
        elif self.store.checkpoint.position < self.store.checkpoint.size:
            self.transmitter.say(ROW)
        else:
            self.saver.cancel(PULLING)
            self.state = _DONE

    def receive(self) -> bool:
        """Move one byte of a `data` line to the spare slot."""
        saver = self.saver
        if not saver.doing(PUSHING):
            self.answer(NO_TRANSFER)
        elif self.line.over():
            self.state = _DONE
        elif not saver.can_receive():
            return False
        else:
            finding = saver.receive(self.line.octet())
            if finding != SOUND:
                self.answer(REFUSED + finding)
        return True

    def end_push(self) -> None:
        if not self.saver.doing(PUSHING):
            self.answer(NO_TRANSFER)
        elif not self.saver.adopt():
            self.answer(REFUSED + DAMAGED)
