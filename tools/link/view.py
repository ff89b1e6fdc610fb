"""The monitor's screen: the learning curve, the settings, and the line being typed."""

from collections import deque
from statistics import fmean

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from .link import Report

BLOCKS = " ▁▂▃▄▅▆▇█"
MOST_ROWS = 10
SPARE_LINES = 2  # for the chart's title, and the robot's last answer
LABEL_WIDTH = 9
MOST_REPORTS = 20_000
HINT = "learn [N], evaluate [N], pause, set NAME VALUE, save, help, quit"


def chart(reports: list[Report], width: int, rows: int) -> list[Text]:
    """Bars of the return; of the steps, if the returns are only 0 and -1 as in balancing."""
    by_steps = all(report.total in (0, -1) for report in reports)
    size = -(-len(reports) // width)
    groups = [reports[start : start + size] for start in range(0, len(reports), size)]
    means = [fmean(each.steps if by_steps else each.total for each in group) for group in groups]
    low, high = min(means), max(means)
    eighths = [1 + round((mean - low) / (high - low or 1) * (8 * rows - 1)) for mean in means]
    title = "steps" if by_steps else "return"
    lines = [Text(f"{title}, {size} episode{'s' * (size > 1)} a bar; evaluation in green", "dim")]
    lines[0].truncate(LABEL_WIDTH + width, overflow="ellipsis")
    for row in reversed(range(rows)):
        label = {0: f"{low:.0f}", rows - 1: f"{high:.0f}"}.get(row, "")
        line = Text(f"{label:>{LABEL_WIDTH - 2}} │")
        for height, group in zip(eighths, groups, strict=True):
            colour = "green" if group[-1].phase == "eval" else "blue"
            line.append(BLOCKS[min(max(height - 8 * row, 0), 8)], colour)
        lines.append(line)
    return lines


def describe(report: Report) -> str:
    return f"episode {report.episode} {report.phase}: {report.steps} steps, return {report.total}"


class View:
    def __init__(self) -> None:
        self.status = ""
        self.settings: dict[str, str] = {}
        self.reports: deque[Report] = deque(maxlen=MOST_REPORTS)
        self.typed = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """The chart shrinks, and then the top goes, so that the typed line always shows."""
        width, height = options.max_width, options.size.height
        reports = list(self.reports)
        texts = [
            Text(describe(reports[-1])) if reports else Text("no episode has ended yet", "dim"),
            Text("  ".join(f"{name}={value}" for name, value in self.settings.items())),
            Text(HINT, "dim"),
            Text(f"> {self.typed}█"),
        ]
        above = list(Text(self.status, "bold").wrap(console, width))
        below = [line for text in texts for line in text.wrap(console, width)]
        rows = min(height - len(above) - len(below) - SPARE_LINES, MOST_ROWS)
        if reports and rows > 1:
            above += chart(reports, max(width - LABEL_WIDTH, 1), rows)
        yield from (above + below)[-height:]
