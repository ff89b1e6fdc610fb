"""Which version of its task's source each checkpoint on a board was learned under.

Only a deploy changes the source. So whatever a deploy finds saved that the deploy before it had
not noted was learned under the version between the two, and the robot need keep no record.
"""

import ast
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from learnling.storage.checkpoint import HEADER_BYTES, MAGIC
from learnling.storage.crc import CRC_BYTES
from learnling.storage.files import FOLDER, path_of
from learnling.storage.inspection import stated_size
from learnling.storage.store import CHECKPOINT_AT
from learnling.task import Task

from ..project.agents import is_ours
from ..project.beside import Modules
from ..project.recipe import Recipe, checkpoint_of
from .bundle import BESIDE, SETUP, USER_TASK
from .install import FileCall
from .modules import PACKAGE, board_path, digest, source_of

ORIGINS = f"{PACKAGE}/origins.json"
UNKNOWN = ""
UNSEALED = 0xFF


def source_version(recipe: Recipe) -> str:
    """Comments, docstrings and layout make no difference. Its modules and its bases do."""
    modules = (each.__module__ for each in recipe.task_type().__mro__ if each is not Task)
    version = hashlib.sha256()
    own = Modules(recipe.task_file).trees if recipe.task_file else {}
    for file in filter(None, [*own, *map(source_of, modules)]):
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(body := getattr(node, "body", None), list):
                body[:] = [each for each in body if not _is_remark(each)]
        version.update(ast.unparse(tree).encode())
    return version.hexdigest()[:16]


def _is_remark(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@dataclass
class Save:
    agent: str
    task: str  # as in a file's name
    header: bytes
    key: str  # tells one set of weights from another
    sequence: int | None  # of a slot


def key_of(checkpoint: bytes) -> str:
    return (checkpoint[:HEADER_BYTES] + checkpoint[-CRC_BYTES:]).hex()


def saves_on(on_files: FileCall) -> Iterator[Save]:
    for name in sorted(on_files("listing", FOLDER)):
        if not (named := re.fullmatch(r"(\w+)-(.*)\.(?:([0-9]+)|replaced[0-9]*)", name)):
            continue
        agent, task, slot = named.groups()
        at = CHECKPOINT_AT if slot else 0
        start = on_files("read", path_of(name), 0, at + HEADER_BYTES)
        header = start[at:]
        if len(header) == HEADER_BYTES and header.startswith(MAGIC) and start[0] != UNSEALED:
            crc = on_files("read", path_of(name), at + stated_size(header) - CRC_BYTES, CRC_BYTES)
            yield Save(agent, task, header, key_of(header + crc), start[1] if slot else None)


def saved_agents(on_files: FileCall, task: str) -> list[str]:
    """Those with weights for this task in the board's slots. The one that is deployed is first."""
    slots = (save for save in saves_on(on_files) if save.sequence is not None)
    agents = {save.agent for save in slots if save.task == task.replace("/", "_")}
    try:
        deployed = json.loads(on_files("read", SETUP, 0, -1))["agent"]
    except ValueError, KeyError, TypeError:
        deployed = None
    return sorted(filter(is_ours, agents), key=lambda agent: (agent != deployed, agent))


def newest(slots: list[Save]) -> Save:
    found = slots[0]
    for slot in slots:
        if ((slot.sequence or 0) - (found.sequence or 0)) & 255 < 128:
            found = slot
    return found


class Origins:
    """`versions` has the version for the key of each checkpoint that is known."""

    def __init__(self, on_files: FileCall, recipe: Recipe, same_code: bool) -> None:
        self.recipe = recipe
        self.session = recipe.build()
        self.task = self.session.task.name.replace("/", "_")
        self.version = source_version(recipe)
        self.checkpoint = checkpoint_of(self.session)
        self.starting = key_of(self.checkpoint.dump())  # blank weights, or those of --load
        self.saves = list(saves_on(on_files))
        try:
            last = json.loads(on_files("read", ORIGINS, 0, -1))
            task, version, self.versions = last["task"], last["version"], last["weights"]
        except ValueError, KeyError, TypeError:
            task, version, self.versions = self.task, self.version if same_code else UNKNOWN, {}
        for save in self.saves:
            self.versions.setdefault(save.key, version if save.task == task else UNKNOWN)

    def record(self) -> bytes:
        """For the next deploy."""
        keys = {self.starting, *(save.key for save in self.saves)}
        weights = {key: self.versions[key] for key in sorted(keys & self.versions.keys())}
        return json.dumps({"task": self.task, "version": self.version, "weights": weights}).encode()

    def warning(self) -> str | None:
        """About the weights that the next Robot() would start from."""
        if self.recipe.load:
            return self._doubt(self.starting, f"The weights of {self.recipe.load}", "")
        ours = (self.session.agent.name, self.task)
        slots = [at for at in self.saves if at.sequence is not None and (at.agent, at.task) == ours]
        fitting = [slot for slot in slots if slot.header == self.checkpoint.header]
        if not slots or (key := newest(fitting or slots).key) == self.starting:
            return None
        outcome = (
            " The robot goes on from them; robot.forget() starts afresh."
            if fitting
            else " They no longer fit, so the robot starts afresh and keeps them."
        )
        return self._doubt(key, "The weights on the board", outcome)

    def _doubt(self, key: str, weights: str, outcome: str) -> str | None:
        version = self.versions.get(key, self.version)
        if version == self.version:
            return None
        were = "may have been" if version == UNKNOWN else "were"
        return f"{weights} {were} learned under another version of the task's source.{outcome}"


def same_code(recipe: Recipe, files: dict[str, bytes], present: dict[str, str]) -> bool:
    """Whether the compiled task stays as it is. On a board with no record, nothing else tells."""
    built_in = source_of(recipe.task_type().__module__)
    path = board_path(built_in, ".mpy") if built_in else USER_TASK
    paths = [path, *(each for each in files if each.startswith(f"{BESIDE}/"))]
    return all(present.get(each) == digest(files[each]) for each in paths)
