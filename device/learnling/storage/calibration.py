"""The sensor travel that the self-test measured, kept in a file."""

import json

from learnling.native import TYPE_CHECKING
from learnling.storage.files import make_folder, path_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from learnling.parts import Wiring
    from learnling.task import Task


def apply_calibration(
    task: str, names: "list[str]", wiring: "Wiring", set_travel: "Callable[[int, int, int], None]"
) -> None:
    """A part's measurement holds only while its wiring stays as it was then."""
    path = path_of(task + ".json")
    try:
        with open(path) as file:
            parts = json.load(file)
        for slot, name in enumerate(names):
            if name in parts and parts[name]["wiring"] == wiring[name]:
                set_travel(slot, *parts[name]["travel"])
    except OSError:
        pass  # there has been no self-test
    except (ValueError, TypeError, KeyError):
        print(path, "is damaged: run selftest() again")


def store_calibration(task: "Task", wiring: "Wiring", slots: "list[int]") -> None:
    from learnling.storage.copies import replace_file

    path = path_of(task.name + ".json")
    try:
        with open(path) as file:
            parts = dict(json.load(file))  # a part that was not measured this time keeps its travel
    except (OSError, ValueError, TypeError):
        parts = {}
    for slot in slots:
        name = task.parts[slot].name
        parts[name] = {"wiring": wiring[name], "travel": list(task.travel[2 * slot : 2 * slot + 2])}
    make_folder()
    replace_file(path, json.dumps(parts).encode())
