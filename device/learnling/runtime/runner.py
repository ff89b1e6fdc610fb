"""The run loop of a real robot: episodes as ordered, and saves at safe moments."""

from learnling.buffers import longs
from learnling.native import const
from learnling.runtime.saver import SAVING, Saver
from learnling.runtime.session import Session
from learnling.storage.store import Store

FOREVER = const(-1)

# The slots of `report`.
_EPISODE = const(0)
_STEPS = const(1)
_TOTAL = const(2)

# The bits of `pending_report`.
_FRESH = const(1)
_LEARNED = const(2)
_ENDED = const(4)

REST_MS = const(10)
_LINGER_RESTS = const(25)  # an order that follows this soon continues the same run


class Runner:
    """The protocol is polled inside the io's waits, so it only leaves orders here."""

    def __init__(self, session: Session, store: Store) -> None:
        self.session = session
        self.task = session.task
        self.store = store
        self.saver = Saver(session, store)
        self.left = 0  # episodes
        self.learning = True
        self.running = False
        self.report = longs(3)
        self.pending_report = 0  # the protocol clears this when it has sent the report

    def order(self, learning: bool, episodes: int, step_limit: int) -> None:
        """Replace the last order."""
        self.learning = learning
        self.left = episodes
        self.session.step_limit = step_limit
        self.session.superseded = True

    def pause(self) -> None:
        """In a run this does not return: the io unwinds the task, and `halt` comes next."""
        self.left = 0
        if self.running:
            self.task.io.abort()

    def turn(self) -> None:
        """Carry out the order, or rest for a moment if there is none."""
        if self.left == 0 or self.saver.busy():
            self.rest()
            return
        self.running = True
        self.task.io.start()
        rests = 0
        while rests < _LINGER_RESTS:
            if self.left == 0:
                self.rest()
                rests += 1
            else:
                self.episode()
                rests = 0
        self.end_run()

    def end_run(self) -> None:
        self.task.io.stop()
        self.running = False
        self.session.interrupt()

    def halt(self) -> None:
        """Drop the order, after a pause, a fault or an interruption has broken out of the loop."""
        self.left = 0
        if self.session.calibrated and self.session.learning:
            self.saver.note_change()  # an agent's start may have changed its weights
        self.end_run()

    def episode(self) -> None:
        session = self.session
        saver = self.saver
        session.superseded = False
        session.begin(self.learning)
        going = True
        while going:
            if session.superseded:
                session.abandon()
                return
            if session.learning:
                saver.note_change(self.task.period_ms)
            going = session.advance()
            if not going:
                self.finish_episode()
            saver.save_if_due(going)
            saver.service(self.task.period_ms)
            while saver.replacing() or (self.store.medium.eeprom and not going and self.awaits()):
                self.rest()

    def awaits(self) -> bool:
        """Nothing is learned while an EEPROM is written, so a robot that can wait does."""
        task = self.task
        return self.saver.doing(SAVING) and (task.ended or not (task.continuing or task.balancing))

    def finish_episode(self) -> None:
        session = self.session
        if self.left > 0 and not session.superseded:
            self.left -= 1
        if not self.pending_report:  # else nobody is listening, and this report is dropped
            self.report[_EPISODE] = session.episodes
            self.report[_STEPS] = session.steps
            self.report[_TOTAL] = session.total
            self.pending_report = _FRESH | (_LEARNED if session.learning else 0)
            self.pending_report |= _ENDED if self.task.ended else 0
        recorder = session.recorder
        if recorder and recorder.tracer and recorder.shows_failure():
            if not self.store.medium.eeprom:  # a flash write stalls the processor
                self.task.io.release()
            recorder.tracer.keep()

    def rest(self) -> None:
        if not self.running:
            self.saver.save_changes()
        self.task.io.rest(REST_MS)
        self.saver.service(REST_MS)
