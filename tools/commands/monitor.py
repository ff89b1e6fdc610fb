"""learnling monitor: watch and tune a running robot."""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from decimal import Decimal
from pathlib import Path
from queue import SimpleQueue

from rich.live import Live

from learnling.choices import unknown
from learnling.errors import Fault, Refusal

from ..deploy.port import add_port
from ..link.connection import Connection, attach
from ..link.keyboard import QUIT, piped_commands, typed_commands
from ..link.link import Report
from ..link.log import episode_log
from ..link.tracing import Follower, columns_of
from ..link.view import View, describe
from ..trace.writing import require_free, trace_to
from . import options

FRAME_SECONDS = 0.05
STATUS_SECONDS = 2.0
LAST_SECONDS = 5.0  # for the rows of a trace that are left on leaving


def configure(parser: argparse.ArgumentParser) -> None:
    add_port(parser)
    options.add_assignments(parser, "--set", "change a setting on attaching")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="add each episode to this log")
    options.add_trace(parser, "write every step to a CSV")
    parser.add_argument(
        "--episodes", type=options.episode_count, metavar="N", help="leave after N episodes"
    )


class Monitor:
    def __init__(self, robot: Connection, log: Callable[[Report], None] | None) -> None:
        self.robot = robot
        self.log = log
        self.view = View()
        self.live: Live | None = None
        self.follower: Follower | None = None
        self.episodes = 0
        self.paused = True
        self.checked = 0.0
        self.notices: set[str] = set()
        robot.on_report = self.report
        robot.on_notice = self.notice

    def show(self, line: str) -> None:
        print(line, flush=True)

    def notice(self, line: str) -> None:
        if line not in self.notices:  # each status repeats a warning
            self.show(line)
        if line.startswith("warning"):
            self.notices.add(line)

    def report(self, report: Report) -> None:
        self.episodes += 1
        self.view.reports.append(report)
        if self.log:
            self.log(report)
        if not self.live:
            self.show(describe(report))

    def ask(self, command: str) -> list[str]:
        lines = self.robot.ask(command)
        for kind, *words in map(str.split, lines):
            if kind == "setting":
                self.view.settings[words[0]] = words[1]
            elif kind == "status":
                *names, state, _, episodes, _, overruns = words
                self.paused = state == "paused"
                self.view.status = (
                    f"{' '.join(names)}: {state}, {episodes} episodes, {overruns} late steps"
                )
                self.checked = time.monotonic()
        return lines

    def tune(self, settings: dict[str, float]) -> None:
        """Change all of them, or none."""
        before = dict(self.view.settings)
        for name in settings:
            if name not in before:
                raise unknown("setting", name, before)
        lines = []
        with ExitStack() as undo:
            for name, value in settings.items():
                lines += self.ask(f"set {name} {Decimal(str(value)):f}")
                undo.callback(self.ask, f"set {name} {before[name]}")
            undo.pop_all()
        for line in lines:
            self.show(line)

    def obey(self, command: str) -> None:
        if not (command.isascii() and command.isprintable()):
            self.show("that is not a command: type help")
            return
        try:
            for line in self.ask(command):
                self.show(line)
        except (Refusal, Fault) as error:
            self.show(str(error))
        self.checked = 0.0

    def watch(self, commands: SimpleQueue[str], episodes: int | None) -> None:
        while episodes is None or self.episodes < episodes:
            if not commands.empty():
                command = commands.get().strip()
                if command == QUIT:
                    return
                if command:
                    self.obey(command)
            if not self.follower or self.follower.catch_up(FRAME_SECONDS):
                self.robot.listen(FRAME_SECONDS)
            if self.live:
                if time.monotonic() > self.checked + STATUS_SECONDS:
                    self.ask("status")
                self.live.refresh()


def run(arguments: argparse.Namespace) -> None:
    if arguments.trace:
        require_free(arguments.trace)
        if arguments.csv and arguments.csv.resolve() == arguments.trace.resolve():
            raise Refusal("--csv and --trace need a file each")
    with ExitStack() as stack:
        log = stack.enter_context(episode_log(arguments.csv)) if arguments.csv else None
        monitor = Monitor(stack.enter_context(attach(arguments.port)), log)
        monitor.ask("status")
        monitor.ask("list")
        columns = columns_of(monitor.robot) if arguments.trace else ""
        monitor.tune(dict(arguments.set))
        if arguments.trace:
            writer = stack.enter_context(trace_to(arguments.trace, columns))
            monitor.follower = Follower(monitor.robot, writer)
            stack.callback(finish, monitor.follower, arguments.trace)
        if monitor.paused:  # what the monitor starts, it stops
            stack.callback(pause, monitor.robot)
        if sys.stdin.isatty() and sys.stdout.isatty():
            monitor.live = stack.enter_context(Live(monitor.view, auto_refresh=False))
            commands = stack.enter_context(typed_commands(monitor.view))
        else:
            monitor.show(monitor.view.status)
            commands = piped_commands()
        monitor.watch(commands, arguments.episodes)


def finish(follower: Follower, path: Path) -> None:
    with suppress(Fault, OSError):
        follower.catch_up(LAST_SECONDS)
    dropped = f", and {follower.dropped:,} were dropped" if follower.dropped else ""
    print(f"{path} has {follower.rows:,} steps{dropped}. Next: learnling plot {path}")


def pause(robot: Connection) -> None:
    with suppress(Fault, OSError):
        robot.ask("pause")
