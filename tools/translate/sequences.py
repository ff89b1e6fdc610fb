"""Indexing, storing, unpacking and searching, for tables, ranges and tuples written in place."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from learnling.guards import in_range

from .access import element, holds_objects, length, require, write_element
from .calls import call, call_special, truth
from .data_model import special
from .facts import merge
from .frame import Frame
from .membership import contains
from .operations import check, choose, compare, number
from .ranges import BOOL, Range
from .tree import Constant, Expression, If, Operation, effects_of
from .values import Outside, View, arrays_in, describe, is_constant, tables_in

# A tuple that is written in place and used at once never exists in C. Only its items do.
type Items = list[Expression | Items]


class Bounds(NamedTuple):
    start: Expression
    stop: Expression
    step: int


def packed(frame: Frame, items: Expression | Items) -> Expression:
    """The tuple as one value."""
    if not isinstance(items, list):
        return items
    values = [packed(frame, item).value for item in items]
    if not all(map(is_constant, values)):
        raise Outside(
            "a tuple of variables can be unpacked, indexed, searched or looped over, "
            "but not kept, passed or returned: use attributes, or an array made beforehand"
        )
    return Constant(frame.memory.constant_tuple(values))


def is_fixed(items: Expression | Items) -> bool:
    return all(map(is_fixed, items)) if isinstance(items, list) else is_constant(items.value)


def read_item(frame: Frame, sequence: Expression, index: Expression, pointer: bool) -> Expression:
    own = call_special(frame, sequence, "__getitem__", index)
    return own or frame.settle(element(frame, sequence, index, pointer))


def pick(frame: Frame, items: Items, index: Expression) -> Expression | Items:
    """One item of a tuple that is written in place."""
    if is_fixed(items):
        return read_item(frame, packed(frame, items), index, False)
    last = len(items) - 1
    if not index.range.within(Range(-len(items) if index.range.single else 0, last)):
        index = check(frame, Range(0, last), "checked", frame.whole(index), number(len(items)))
    index = frame.settle(frame.hold(index))
    if index.range.single:
        return items[index.range.low]

    def from_here(at: int) -> Expression | Items:
        return _either(frame, index, at, items[at], from_here(at + 1)) if at < last else items[at]

    return from_here(0)


def _either(
    frame: Frame, index: Expression, at: int, yes: Expression | Items, no: Expression | Items
) -> Expression | Items:
    if isinstance(yes, list) and isinstance(no, list) and len(yes) == len(no):
        return [_either(frame, index, at, *pair) for pair in zip(yes, no, strict=True)]
    test = compare(frame, "==", index, number(at))
    return frame.copy(choose(frame, test, partial(packed, frame, yes), partial(packed, frame, no)))


def write_item(
    frame: Frame, sequence: Expression, index: Expression, source: Expression, pointer: bool
) -> None:
    """Store an element, through the `__setitem__` of any class that has its own."""
    tables = tables_in(sequence.value)
    own = [table for table in tables if special(table.live, "__setitem__")]
    if pointer or (tables and not own):
        write_element(frame, element(frame, sequence, index, pointer), source)
    elif isinstance(sequence.value, frozenset) and len(tables) > 1:
        source, sequence, index = map(frame.hold, (source, sequence, index))
        first = min(own, key=list(frame.memory.things.values()).index)
        test = Operation(BOOL, "is", operands=(sequence, Constant(first)))
        with frame.arm(frame.facts) as yes:
            write_item(frame, Constant(first), index, source, pointer)
        with frame.arm(frame.facts) as no:
            write_item(frame, _among(sequence, tables - {first}), index, source, pointer)
        frame.block.append(If((test,), (yes.block, no.block)))
        frame.resume(merge(yes.facts, no.facts))
    elif done := call_special(frame, sequence, "__setitem__", index, source):
        frame.block += effects_of(done)
    else:
        write_element(frame, element(frame, sequence, index, pointer), source)


def _among(sequence: Expression, tables: View) -> Expression:
    return replace(sequence, value=tables) if len(tables) > 1 else Constant(next(iter(tables)))


def unpacked(frame: Frame, source: Expression | Items, count: int) -> Items:
    """The items, each safe from the assignments that follow."""
    if not isinstance(source, list):
        require_sequence(source)
        source = frame.hold(source)
    size = number(len(source)) if isinstance(source, list) else length(frame, source)
    if not size.range.low <= count <= size.range.high:
        raise Outside(f"{count} values are needed here, not {size.range.low}")
    if isinstance(source, list):
        return source
    require(frame, compare(frame, "==", size, number(count)), "a sequence has the wrong length")
    return [frame.copy(read_item(frame, source, number(at), False)) for at in range(count)]


def require_sequence(sequence: Expression) -> None:
    if not (arrays_in(sequence.value) or holds_objects(sequence.value)):
        raise Outside(f"a tuple, a list or an array is needed here, not {describe(sequence.value)}")


def is_in(frame: Frame, value: Expression, where: Expression | Items | Bounds) -> Expression:
    if isinstance(where, Bounds):
        ends = [frame.hold(where.start), frame.hold(where.stop), number(where.step)]
        return call(frame, Constant(frame.memory.thing(in_range)), [value, *ends])
    if isinstance(where, list):
        return _equals_any(frame, value, [packed(frame, item) for item in where])
    if answer := call_special(frame, where, "__contains__", value):
        return truth(frame, answer)
    tables = tables_in(where.value)
    # MicroPython cannot search an array for a number.
    if not tables or not all(isinstance(table.live, tuple | list) for table in tables):
        raise Outside(f"`in` needs a tuple, a list or a range, not {describe(where.value)}")
    return call(frame, Constant(frame.memory.thing(contains)), [where, value])


def _equals_any(frame: Frame, value: Expression, items: Sequence[Expression]) -> Expression:
    if not items:
        return number(False)
    same = compare(frame, "==", value, items[0])
    return choose(frame, same, lambda: number(True), lambda: _equals_any(frame, value, items[1:]))
