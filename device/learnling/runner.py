"""The run loop of a real robot: episodes as ordered, and saves at safe moments."""

from learnling.buffers import longs
from learnling.native import const
from learnling.session import Session
from learnling.storage.checkpoint import SOUND
from learnling.storage.store import CHECKPOINT_AT, Store

FOREVER = const(-1)

# The jobs that need the weights or the store to themselves. One runs at a time.
NO_JOB = const(0)
PULL = const(1)
SAVE = const(2)
FORGET = const(3)
PUSH = const(4)
ADOPT = const(5)  # seal the slot that a push has filled
LOAD = const(6)

# The slots of `report`.
_EPISODE = const(0)
_STEPS = const(1)
_TOTAL = const(2)

# The bits of `news`.
_FRESH = const(1)
LEARNED = const(2)
ENDED = const(4)

REST_MS = const(10)
_LINGER_RESTS = const(25)  # an order that follows this soon continues the same run
_PATIENCE_MS = const(10000)  # for a pull or a push that has stalled

# Early learning is saved soon; then the gap doubles. At the longest, an EEPROM's 100,000 writes
# last for three years of learning without a break.
_FIRST_GAP_MS = const(15000)
_MOST_DOUBLINGS = const(6)
_LONGEST_MS = const(100000000)


class Runner:
    """The protocol is polled inside the io's waits, so it only leaves orders here."""

    def __init__(self, session: Session, store: Store) -> None:
        self.session = session
        self.task = session.task
        self.store = store
        self.left = 0  # episodes
        self.learning = True
        self.superseded = False  # the episode under way is to be dropped
        self.running = False
        self.wanted = NO_JOB
        self.job = NO_JOB
        self.stalled_ms = 0
        self.unsaved_ms = 0  # of learning. A changed setting adds to it too.
        self.doublings = 0
        self.report = longs(3)
        self.news = 0  # the protocol clears this when it has sent the report

    def resume(self) -> None:
        """Take up the newest saved weights and settings."""
        self.store.survey()
        self.store.load_tuning()
        self.store.load()

    def order(self, learning: bool, episodes: int, step_limit: int) -> None:
        """Replace the last order. No episodes means a pause."""
        self.learning = learning
        self.left = episodes
        self.session.step_limit = step_limit
        self.superseded = True

    def turn(self) -> None:
        """Carry out the order, or rest for a moment if there is none."""
        if self.left == 0 or self.job != NO_JOB:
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
        self.running = False
        self.task.io.stop()
        self.session.interrupt()

    def halt(self) -> None:
        """Drop the order, after a fault or an interruption has broken out of the loop."""
        self.left = 0
        self.running = False
        self.session.interrupt()

    def episode(self) -> None:
        session = self.session
        self.superseded = False
        session.begin(self.learning)
        going = True
        while going:
            if self.superseded:
                session.underway = False
                return
            if session.learning:
                self.unsaved_ms = min(self.unsaved_ms + self.task.period_ms, _LONGEST_MS)
            going = session.advance()
            if not going:
                self.finish_episode()
            # A flash write stalls the processor, so only an EEPROM is written in mid-episode.
            gap = _FIRST_GAP_MS << self.doublings
            if self.unsaved_ms >= (2 * gap if going else gap) and (
                self.store.medium.eeprom or not going
            ):
                self.autosave()
            self.attend(self.task.period_ms)
            while self.job >= PUSH:
                self.rest()

    def finish_episode(self) -> None:
        session = self.session
        if self.left > 0 and not self.superseded:
            self.left -= 1
        if self.news == 0:  # else nobody is listening, and this report is dropped
            self.report[_EPISODE] = session.episodes
            self.report[_STEPS] = session.steps
            self.report[_TOTAL] = session.total
            self.news = _FRESH | (LEARNED if session.learning else 0)
            self.news |= ENDED if self.task.ended else 0

    def rest(self) -> None:
        if not self.running and self.unsaved_ms:
            self.autosave()
        self.task.io.rest(REST_MS)
        self.attend(REST_MS)

    def autosave(self) -> None:
        if self.job == NO_JOB and self.wanted == NO_JOB:
            if self.running:
                self.doublings = min(self.doublings + 1, _MOST_DOUBLINGS)
            self.take_up(SAVE)

    def attend(self, elapsed_ms: int) -> None:
        """Do what can be done only between steps."""
        if self.job == PULL or self.job == PUSH:
            self.stalled_ms += elapsed_ms
            if self.stalled_ms > _PATIENCE_MS + self.task.period_ms:
                self.drop_job()
        if self.job == LOAD:
            self.store.load()
            self.unsaved_ms = 0
            self.drop_job()
        if self.job == NO_JOB and self.wanted != NO_JOB:
            if self.wanted != PULL:
                self.store.make_room()
            self.take_up(self.wanted)
            self.wanted = NO_JOB

    def take_up(self, job: int) -> None:
        store = self.store
        if job >= FORGET:
            self.superseded = True
            self.session.underway = False
        if job >= FORGET or (job == SAVE and not store.medium.eeprom):
            self.task.io.rest(0)
        if job == FORGET:
            self.session.agent.forget()
            self.doublings = 0
            job = SAVE
        self.job = job
        self.session.frozen = True
        self.stalled_ms = 0
        if job == SAVE:
            self.unsaved_ms = 0
        if job == PULL:
            store.checkpoint.rewind()
        elif not store.open():
            self.drop_job()
        while job == SAVE and not store.medium.eeprom and self.work():
            pass

    def work(self) -> bool:
        """Write one byte, if one is waiting and the medium can take it."""
        store = self.store
        job = self.job
        waiting = store.offset < CHECKPOINT_AT if job == PUSH else SAVE <= job <= ADOPT
        if not (waiting and store.medium.ready()):
            return False
        if not store.write():
            if job == ADOPT and store.trouble == SOUND:
                self.job = LOAD
            else:
                self.drop_job()
        return True

    def drop_job(self) -> None:
        self.job = NO_JOB
        self.session.frozen = False
