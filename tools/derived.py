"""The files that follow from the boards' data, the device package and its agents.

Run `python -m learnling_tools.derived` at the top of a checkout to write them again.
"""

import json
from importlib.metadata import version
from pathlib import Path

from learnling.tasks import NAMES, task_class

from .deploy.known_runs import module_source, stock_runs
from .project.agents import agent_names
from .report.settings import manual_page
from .toolchains import DEVICE_PACKAGE
from .wiring.board import boards
from .wiring.diagram import diagram
from .wiring.plan import plan_wiring

MIP_WIRING = "boards/wiring.json"


def derived_files() -> dict[str, str]:
    tasks = [task_class(name) for name in NAMES]
    micropython = boards("micropython")
    files = {
        f"docs/wiring/{board.name}-{task.name}.svg": diagram(board, task, plan_wiring(board, task))
        for board in (micropython | boards("avr")).values()
        for task in tasks
        if task.name in board.wiring  # else it has too few pins
    }
    by_chip = {
        chip: {task.name: plan_wiring(board, task) for task in tasks if task.name in board.wiring}
        for board in micropython.values()
        for chip in board.chips
    }
    sources = [path.relative_to(DEVICE_PACKAGE.parent) for path in DEVICE_PACKAGE.rglob("*.py")]
    urls = sorted([path.as_posix(), f"device/{path.as_posix()}"] for path in sources)
    urls.append(["learnling/wiring.json", MIP_WIRING])
    manifest = {"version": version("learnling"), "urls": urls}
    return files | {
        "device/learnling/runtime/known_runs.py": module_source(
            {name: stock_runs(name) for name in agent_names()}
        ),
        "docs/settings.md": manual_page(),
        MIP_WIRING: json.dumps(by_chip, sort_keys=True) + "\n",
        "package.json": json.dumps(manifest, indent=2) + "\n",
    }


if __name__ == "__main__":
    for name, text in derived_files().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8", newline="\n")
