"""A robot's workload at any effort of its agent, from short runs at small efforts."""

import hashlib
import io
import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.errors import Fault, Refusal
from learnling.parameters import Parameter

from ..native.cache import built, folder_for
from ..native.robots import agent_folder, is_repeatable, sources_of
from ..project.folder import imported_afresh
from ..project.recipe import Recipe
from ..rigs import model_file
from ..wiring.board import Board
from .counting import LineCounter, Work
from .timing import COMFORTABLE, Form, agents_part, estimate
from .workload import Span, workload_of

_WARM_UP_STEPS = 200  # an agent may do its heavy work only once it has some experience
_COUNTED_STEPS = 32
_LEAST_STEPS = 4
_ENOUGH_LINES = 1_500_000
_UNTRIED_SHARE = 0.5  # of the period, for an agent whose task's steps could not be timed


def effort_of(agent_type: type[Agent]) -> Parameter | None:
    """The setting in which a step's time is linear. The balancer's of that name is a weight."""
    efforts = (each for each in agent_type.PARAMETERS if each.name == "effort")
    return next((each for each in efforts if each.unit == 1), None)


def least_effort(agent_type: type[Agent]) -> int:
    """Below this, an agent is not worth running."""
    setting = effort_of(agent_type)
    return getattr(agent_type, "least_effort", setting.low if setting else 0)


@dataclass
class Demand:
    setting: Parameter
    least: int  # effort that is worth running
    first: list[Span]  # at the lowest effort
    later: list[Span]  # at the least, once the agent has some experience
    more: Work  # in a step, for each unit of effort
    share: float  # of a period that a span may take

    def at(self, effort: int) -> list[Span]:
        return self._raised(self.first, effort - self.setting.low) + self._raised(
            self.later, effort - self.least
        )

    def _raised(self, spans: list[Span], rise: int) -> list[Span]:
        extra = _times(self.more, rise)
        return [
            span._replace(work=span.work + extra) if agents_part(span.work) else span
            for span in spans
        ]

    def affordable(self, board: Board, form: Form) -> int:
        """The most that fits, up to the default. It is below the least if that does not fit."""
        default = self.setting.default
        most = estimate(self.at(default), board, form).share
        if most <= self.share:
            return default
        least = estimate(self.at(self.least), board, form).share
        if least > self.share:
            return self.least - 1
        return self.least + int((default - self.least) * (self.share - least) / (most - least))


def demand_of(recipe: Recipe) -> Demand:
    """For an agent that has an effort. Steps that may use files or a network are not run."""
    setting = effort_of(type(recipe.build().agent))
    assert setting
    lowest, spans = _lowest(recipe, setting), []
    with suppress(Fault, Refusal):  # a task that fails here may still run on a board
        spans = _tried(lowest) if is_repeatable(recipe) else []
    return _demand(lowest, setting, spans)


def workload_at_its_effort(recipe: Recipe) -> list[Span]:
    """Like `workload_of`, but quick at any effort."""
    agent = recipe.build().agent
    if not (setting := effort_of(type(agent))):
        return workload_of(recipe)
    lowest = _lowest(recipe, setting)
    return _demand(lowest, setting, _tried(lowest)).at(agent.settings.effort)


def _lowest(recipe: Recipe, setting: Parameter) -> Recipe:
    return replace(recipe, seed=0, load=None).having(effort=setting.low)


def _demand(lowest: Recipe, setting: Parameter, first: list[Span]) -> Demand:
    session = lowest.build()
    agent, least = session.agent, least_effort(type(session.agent))
    own = set(lowest.own_trees())
    works, more = _kept(lambda: _agents_work(agent, setting, own), agent_folder(agent))
    if not first:
        alone = [Span(work, True, 0, max(session.task.period_ms, 1)) for work in works]
        return Demand(setting, least, [], alone, more, _UNTRIED_SHARE)
    thinking = [span for span in first if agents_part(span.work)] or first
    busiest = max(thinking, key=lambda span: (span.work - agents_part(span.work)).total())
    rest = busiest.work - agents_part(busiest.work)
    later = [busiest._replace(work=rest + work) for work in works]
    return Demand(setting, least, first, later, more, COMFORTABLE)


def _tried(recipe: Recipe) -> list[Span]:
    """Its steps leave no trace in the user's modules, for the run that follows to find."""

    def run() -> list[Span]:
        with imported_afresh(), redirect_stdout(io.StringIO()):
            return workload_of(recipe)

    model = model_file(recipe)
    if not is_repeatable(recipe) or (model and not model.is_file()):
        return run()
    return _kept(run, recipe, sources_of(recipe), model and model.read_bytes())


def _agents_work(agent: Agent, setting: Parameter, own: set[Path]) -> tuple[list[Work], Work]:
    """Some steps at the least effort, and what each unit more adds to a step."""
    least = least_effort(type(agent))
    agent.set("effort", least)
    steps = _made_up_steps(agent)
    for _ in range(_WARM_UP_STEPS):
        agent.step(*next(steps))
    light = _counted(agent, steps, own)
    rise = min(max((setting.default - least) // 2, 4), setting.high - least)
    agent.set("effort", least + rise)
    more = _mean(_counted(agent, steps, own))
    more.subtract(_mean(light))
    return light, _times(more, 1 / rise)


def _made_up_steps(agent: Agent) -> Iterator[tuple[int, Any]]:
    """Rewards and observations of an episode without end, whose inputs wander over their Box."""
    box, chance = agent.observations, random.Random(0)
    observation = shorts(box.size)
    agent.start(observation)
    while True:
        for at, (low, high) in enumerate(zip(box.low, box.high, strict=True)):
            reach = (high - low) // 8 + 1
            observation[at] = min(max(observation[at] + chance.randint(-reach, reach), low), high)
        yield 20 * (observation[0] - box.low[0]) // (box.high[0] - box.low[0] + 1), observation


def _counted(agent: Agent, steps: Iterator[tuple[int, Any]], own: set[Path]) -> list[Work]:
    counter = LineCounter(own)
    counter.thinking = True
    works: list[Work] = []
    while len(works) < (_COUNTED_STEPS if counter.lines < _ENOUGH_LINES else _LEAST_STEPS):
        given = next(steps)
        with counter.counting():
            agent.step(*given)
        counter.note_agents_call()
        works.append(agents_part(counter.take()))
    return works


def _times(work: Work, factor: float) -> Any:
    return Counter({operation: count * factor for operation, count in work.items()})


def _mean(works: list[Work]) -> Any:
    return _times(sum(works, Counter()), 1 / len(works))


@cache
def _own_version() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _kept[Kept](measure: Callable[[], Kept], *inputs: object) -> Kept:
    """From the cache of builds, so that only the first run of a robot waits for it."""

    def write(folder: Path) -> None:
        (folder / "work").write_bytes(pickle.dumps(measure()))

    try:
        folder = built(folder_for(_own_version(), *inputs), write, "timing a step")
        found: Kept = pickle.loads((folder / "work").read_bytes())
    except OSError:
        return measure()
    return found
