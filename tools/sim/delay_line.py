"""Commands that take some time to reach a simulated robot."""

from collections import deque
from collections.abc import Iterator


class DelayLine[Command]:
    """Times are in seconds, rounded to the microseconds that a circuit counts."""

    def __init__(self, delay: float, command: Command) -> None:
        self.delay = delay
        self.now = 0.0
        self.flush(command)

    def flush(self, command: Command) -> None:
        """As if this had always been the command."""
        self.arrived = command
        self.on_the_way: deque[tuple[float, Command]] = deque()

    def carry(self, seconds: float, command: Command) -> Iterator[tuple[float, Command]]:
        """Send a command for so long. Yields what holds at the far end, each with its end."""
        self.on_the_way.append((round(self.now + self.delay, 6), command))
        began = self.now
        self.now = round(began + seconds, 6)
        while self.on_the_way and self.on_the_way[0][0] < self.now:
            arrival, following = self.on_the_way.popleft()
            if arrival > began:
                yield arrival, self.arrived
            self.arrived = following
        yield self.now, self.arrived
