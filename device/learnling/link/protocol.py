"""The line protocol. Each command is answered by `ok` or `error`, after any lines of its own."""

from learnling.link.line import NOT_A_NUMBER, Line
from learnling.link.phrases import (
    BAD_COUNT,
    BAD_VALUE,
    DATA,
    EPISODE,
    FIXED,
    GARBLED,
    HELP,
    NAME_AT,
    NO_STORAGE,
    NO_TRANSFER,
    OK,
    REFUSED,
    SETTING,
    STATUS,
    UNKNOWN_COMMAND,
    UNKNOWN_SETTING,
    WARNING,
)
from learnling.link.speaker import Speaker
from learnling.native import TYPE_CHECKING, const
from learnling.runner import ADOPT, FOREVER, FORGET, NO_JOB, PULL, PUSH, SAVE, Runner
from learnling.storage.checkpoint import DAMAGED, SOUND
from learnling.storage.store import CHECKPOINT_AT

if TYPE_CHECKING:
    from learnling.link.speaker import Port

# The commands, in the order of their phrases. Those before _GET stand alone.
_STATUS = const(0)
_LIST = const(1)
_PAUSE = const(2)
_PULL = const(3)
_SAVE = const(4)
_FORGET = const(5)
_PUSH = const(6)
_END = const(7)
_HELP = const(8)
_GET = const(9)
_SET = const(10)
_LEARN = const(11)
_EVALUATE = const(12)
_DATA = const(13)

# What else `state` can be, besides a command that is under way.
_LISTENING = const(14)
_HEARD = const(15)
_DONE = const(16)

_SHORTEST_LINE = const(30)
_AROUND_A_NAME = const(17)  # "set ", a space and a value


class Protocol:
    def __init__(self, runner: Runner, port: "Port") -> None:
        self.runner = runner
        self.store = runner.store
        self.tuning = runner.store.tuning
        self.port = port
        self.speaker = Speaker(runner, port)
        lengths = [_AROUND_A_NAME + len(parameter.name) for parameter in self.tuning.parameters]
        self.line = Line(max(lengths + [_SHORTEST_LINE]))
        self.state = _LISTENING
        self.listed = 0
        self.warned = SOUND
        self.reporting = False

    def poll(self) -> bool:
        """Do a small piece of work, never waiting. False if there is none for now."""
        runner = self.runner
        speaker = self.speaker
        worked = runner.work()
        if speaker.busy():
            return speaker.speak() or worked
        if self.reporting:
            self.reporting = False
            runner.news = 0
        if runner.news:
            self.reporting = True
            speaker.say(EPISODE + (runner.news >> 1))
        elif self.warned != self.store.trouble:
            self.warned = self.store.trouble
            if self.warned != SOUND:
                speaker.say(WARNING + self.warned)
        elif self.state == _LISTENING:
            byte = self.port.read()
            if byte < 0:
                return worked
            if self.line.add(byte):
                self.state = _HEARD
        elif self.state == _HEARD:
            self.obey()
        else:
            return self.carry_on() or worked
        return True

    def quiet(self) -> bool:
        return self.state == _LISTENING and not self.speaker.busy() and not self.runner.news

    def hang_up(self) -> None:
        """Drop any command or line that is under way."""
        self.line.clear()
        self.state = _LISTENING
        self.speaker.hush()
        self.runner.news = 0
        self.reporting = False

    def answer(self, phrase: int) -> None:
        """End the command with this line."""
        self.speaker.say(phrase)
        self.line.clear()
        self.state = _LISTENING

    def tell(self, phrase: int) -> None:
        """End the command with this line, and then `ok`."""
        self.speaker.say(phrase)
        self.state = _DONE

    def find(self, first: int, count: int, offset: int) -> int:
        """Which of these phrases has the line's next word at this offset; else count."""
        for index in range(count):
            if self.line.take(self.speaker.text, self.speaker.starts[first + index] + offset):
                return index
        return count

    def obey(self) -> None:
        runner = self.runner
        command = self.find(0, _LISTENING, 0)
        if self.line.garbled:
            self.answer(GARBLED)
            return
        if command == _LISTENING or (command < _GET and not self.line.over()):
            self.answer(UNKNOWN_COMMAND)
            return
        if runner.job == PUSH and command != _DATA and command != _END:
            runner.drop_job()
        self.state = command
        self.listed = 0
        if command == _STATUS:
            self.warned = SOUND
            self.tell(STATUS + (0 if runner.left == 0 else 1 if runner.learning else 2))
        elif command == _HELP:
            self.tell(HELP)
        elif command == _PAUSE:
            runner.order(runner.learning, 0, runner.task.step_limit)
        elif command >= _LEARN and command != _DATA:
            self.order(command == _LEARN)
        elif command == _PULL:
            runner.wanted = PULL
        elif command == _FORGET:
            runner.wanted = FORGET
        elif command == _SAVE or command == _PUSH:  # noqa: SIM109
            if self.store.medium.slots:
                runner.wanted = SAVE if command == _SAVE else PUSH
            else:
                self.answer(NO_STORAGE)
        elif command == _END:
            self.end_push()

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
        runner = self.runner
        state = self.state
        if state == _DONE:
            self.answer(OK)
        elif state == _LIST:
            if self.listed < len(self.tuning.units):
                self.speaker.say(SETTING + self.listed)
                self.listed += 1
            else:
                self.state = _DONE
        elif runner.wanted != NO_JOB:
            return False
        elif state == _PULL:
            self.send_row()
        elif state == _PUSH and runner.job == PUSH:
            self.state = _DONE
        elif state == _DATA:
            return self.receive()
        elif runner.job != NO_JOB or (state == _PAUSE and runner.running and runner.left == 0):
            return False
        elif state >= _GET:
            self.tune(state == _SET)
        elif state == _PAUSE or self.store.trouble == SOUND:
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
                self.runner.unsaved_ms += 1
        self.tell(SETTING + index)

    def send_row(self) -> None:
        if self.runner.job != PULL:
            self.answer(NO_TRANSFER)
        elif self.store.checkpoint.position < self.store.checkpoint.size:
            self.speaker.say(DATA)
        else:
            self.runner.drop_job()
            self.state = _DONE

    def receive(self) -> bool:
        """Move one byte of a `data` line to the spare slot."""
        store = self.store
        if self.runner.job != PUSH:
            self.answer(NO_TRANSFER)
        elif self.line.over():
            self.state = _DONE
        elif store.offset < CHECKPOINT_AT or not store.medium.ready():
            return False
        else:
            self.runner.stalled_ms = 0
            byte = self.line.octet()
            if byte >= 0:
                store.checkpoint.verify(byte)
            finding = store.checkpoint.finding if byte >= 0 else DAMAGED
            if finding == SOUND:
                store.put(byte)
            else:
                self.refuse_push(finding)
        return True

    def end_push(self) -> None:
        if self.runner.job != PUSH:
            self.answer(NO_TRANSFER)
        elif self.store.offset == self.store.tuning_at:
            self.runner.job = ADOPT
        else:
            self.refuse_push(DAMAGED)

    def refuse_push(self, finding: int) -> None:
        self.runner.drop_job()
        self.answer(REFUSED + finding)
