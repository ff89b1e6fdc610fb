"""Copies Python objects' values to the state of machine code made from such objects, and back.

A table has a row for each attribute or item that the code relies on. It starts with the number of
its owner's row, or ROOT, and with its name. A constant's row ends with its trait. A variable's goes
on with its format, its offset, its length or SCALAR, the offset of the flag that says whether it
has been assigned or else None, and its bounds. A SPAN, which leads to one of several tables, has in
their place the offset of each, with its row or, if it has none, its contents.
"""

import struct
import sys
from array import array

from learnling.native import TYPE_CHECKING, const

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeAlias

    Row: TypeAlias = list[Any]

ROOT = const(-1)
SCALAR = const(-1)
SPAN = "II"
MISSING = object()


def roots_of(session: "Any", controller: object) -> "list[tuple[str, Any]]":
    """What the rows start from, in their order. A task's module may hold arrays too."""
    roots = [("agent", session.agent)]
    if hasattr(session, "task"):
        roots += [("session", session), ("module", sys.modules[type(session.task).__module__])]
    return roots + [("controller", controller)] if controller else roots


def trait(value: "Any") -> "int | str":
    """It is the same on every interpreter, and changes with whatever the code has built in."""
    if isinstance(value, (int, bool)):
        return int(value)
    if isinstance(value, (array, bytes, bytearray, memoryview, tuple, list)):
        total = 0
        for item in value:
            total = (31 * total + (item if isinstance(item, (int, bool)) else 1)) % 16777213
        return f"{len(value)} {total}"
    name = type(value).__name__
    return {"bound_method": "method", "closure": "function"}.get(name, name)


class Mirror:
    def __init__(
        self, table: "Callable[[], Iterable[Row]]", roots: "dict[str, object]", state: "Any"
    ) -> None:
        self.table = table
        self.roots = roots
        self.state = state
        # The next pull takes these for the objects that were compiled. Floats may round otherwise.
        self.trusting = False
        self.excused: dict[int, int | str] = {}  # traits that stand for the table's, by row
        self.found: list[Any] = []  # the value of each row so far

    def rows(self, count: int) -> "Iterator[tuple[Row, Any, Any]]":
        """Each with its owner and its value. What lies under a missing root is passed over."""
        found = self.found = []
        for row in self.table():
            if len(found) == count:
                break
            parent, name = row[:2]
            owner: Any = self.roots if parent == ROOT else found[parent]
            if owner is MISSING or parent == ROOT:
                value = self.roots.get(name, MISSING) if parent == ROOT else owner
            else:
                value = owner[name] if isinstance(name, int) else getattr(owner, name, MISSING)
            found.append(value)
            if owner is not MISSING and (parent != ROOT or value is not MISSING):
                yield row, owner, value

    def push(self, count: int) -> str:
        """Returns the name of a value that the code cannot take, if there is one."""
        for row, _, value in self.rows(count):
            if len(row) == 3:
                fits = row[2] is None or trait(value) == self.excused.get(len(self.found), row[2])
            else:
                fits = self.push_variable(row, value)
            if not fits:
                return str(row[1])
        return ""

    def push_variable(self, row: "Row", value: "Any") -> bool:
        code, offset, length, flag = row[2:6]
        if flag is not None:
            struct.pack_into("B", self.state, flag, value is not MISSING)
        if value is MISSING:
            return flag is not None
        if code == SPAN:
            for at, table in row[6:]:
                if self.found[table] is value if isinstance(table, int) else table == list(value):
                    struct.pack_into("<II", self.state, offset, at, len(value))
                    return True
            return False
        if length == SCALAR:
            value = (value,)
        elif not isinstance(value, (array, bytearray, list)) or len(value) != length:
            return False
        low, high = row[6:]
        code = "<" + code.replace("?", "B")
        size = struct.calcsize(code)
        for item in value:
            if not (isinstance(item, (int, bool)) and low <= item <= high):
                return False
            struct.pack_into(code, self.state, offset, item)
            offset += size
        return True

    def pull(self, count: int) -> None:
        state = self.state
        for row, owner, value in self.rows(count):
            if len(row) == 3:
                if self.trusting and row[2] not in (None, trait(value)):
                    self.excused[len(self.found)] = trait(value)
                continue
            name, code, offset, length, flag = row[1:6]
            if flag is not None and not struct.unpack_from("B", state, flag)[0]:
                continue
            if code == SPAN:
                table = dict(row[6:])[struct.unpack_from("<I", state, offset)[0]]
                setattr(owner, name, self.found[table] if isinstance(table, int) else tuple(table))
            elif length == SCALAR:
                item = struct.unpack_from("<" + code.replace("?", "B"), state, offset)[0]
                setattr(owner, name, bool(item) if code == "?" else item)
            else:
                code = "<" + code
                size = struct.calcsize(code)
                for index in range(length):
                    item = struct.unpack_from(code, state, offset + index * size)[0]
                    if value[index] != item:  # a store into `drive` would wake a servo
                        value[index] = item
        self.trusting = False
