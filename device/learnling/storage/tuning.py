"""The settings of a task and its agent, as one numbered list."""

from learnling.agent import Agent
from learnling.buffers import table
from learnling.storage.crc import checksum
from learnling.task import Task


class Tuning:
    """The first `count` settings can change while the robot runs. The rest are fixed.

    A save holds the values of the first `saved`.
    """

    def __init__(self, task: Task, agent: Agent) -> None:
        self.task = task
        self.agent = agent
        self.of_task = len(self.task.PARAMETERS)
        every = self.task.PARAMETERS + self.agent.PARAMETERS
        ranks = sorted((each.fixed, not each.saved, at) for at, each in enumerate(every))
        self.places = tuple(rank[-1] for rank in ranks)
        self.parameters = tuple(every[place] for place in self.places)
        self.count = sum(not parameter.fixed for parameter in every)
        self.saved = sum(parameter.saved and not parameter.fixed for parameter in every)
        self.units = tuple(parameter.unit for parameter in self.parameters)
        self.lows = tuple(parameter.low for parameter in self.parameters)
        self.highs = tuple(parameter.high for parameter in self.parameters)
        # Saved values apply only over the settings that they were tuned from, so that a new
        # --set is not undone by an old save.
        signature = checksum(
            f"{parameter.name} {parameter.low} {parameter.high} {self.value(index)}"
            for index, parameter in enumerate(self.parameters)
            if parameter.saved
        )
        self.signature = table("B", signature)

    def value(self, index: int) -> int:
        place = self.places[index]
        if place < self.of_task:
            return self.task.settings[place]
        return self.agent.settings[place - self.of_task]

    def assign(self, index: int, value: int) -> None:
        """Call retune afterwards."""
        place = self.places[index]
        if place < self.of_task:
            self.task.settings[place] = value
        else:
            self.agent.settings[place - self.of_task] = value

    def retune(self) -> None:
        self.task.retune()
        self.agent.retune()
