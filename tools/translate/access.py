"""Reading and writing variables, attributes and arrays."""

from dataclasses import replace
from functools import reduce

from learnling.buffers import Named

from .data_model import is_duration, is_plain_sequence, obstacle_to_writing
from .facts import assume
from .frame import Frame
from .operations import arithmetic, check, narrowed, negation, number
from .ranges import LONG, Range
from .tree import (
    Assign,
    Attribute,
    Constant,
    Element,
    Expression,
    If,
    Local,
    Operation,
    Raise,
    effects_of,
)
from .values import (
    ELEMENTS,
    MIXED,
    Outside,
    Place,
    Thing,
    Value,
    View,
    arrays_in,
    capacity,
    describe,
    flag_for,
    is_constant,
    join,
    range_of,
)


def require(frame: Frame, test: Expression, message: str) -> None:
    """Fault unless the test holds."""
    if not test.range.low:
        frame.block.append(If((negation(test),), ([Raise(message=message)], [])))
        frame.body.faults = True
        frame.resume(assume(frame.facts, test, True))


def declare_locals(frame: Frame) -> None:
    """In exact code each local has a flag. C drops those that no read needs."""
    for name in sorted(frame.source.locals - set(frame.source.parameters)):
        write_name(frame, flag_for(name), number(False))


def read_name(frame: Frame, name: str) -> Expression:
    if name not in frame.source.locals:
        try:
            return Constant(frame.memory.value(frame.source.outer(name), None, name), name)
        except KeyError, ValueError:
            raise Outside(f"{name} is not defined") from None
    if name not in frame.facts:
        raise Outside(_too_early(name))
    if frame.facts[name].value is MIXED:
        raise Outside(f"{name} must be an integer, an array of one type, or always the same object")
    require(frame, frame.facts.get(flag_for(name), number(True)), _too_early(name))
    return frame.settle(frame.facts[name])


def _too_early(name: str) -> str:
    return f"{name} is read before it is assigned"


def write_name(frame: Frame, name: str, source: Expression, change: Range | None = None) -> None:
    target = Local(frame.whole(source).value, name)
    if isinstance(target.value, Thing) and not target.value.kind:
        frame.block += effects_of(source)  # an object is built into the code that uses it
    else:
        frame.block.append(Assign((target, source), change=change))
    frame.facts[name] = source if isinstance(source, Constant) else target
    if not frame.facts.get(flag_for(name), number(True)).range.low:
        write_name(frame, flag_for(name), number(True))


def slot_of(owner: Expression, name: str) -> Expression | None:
    """The index that an attribute stands for, if it is a slot of an array with names."""
    live = owner.value.live if isinstance(owner.value, Thing) else None
    if not isinstance(live, Named) or name in vars(live):
        return None
    try:
        return number(live._slot(name))
    except AttributeError as error:
        raise Outside(str(error)) from None


def place_of(frame: Frame, owner: Expression, name: str) -> Place:
    if not isinstance(owner.value, Thing):
        raise Outside(f"{describe(owner.value)} has no attribute {name} in the subset")
    frame.block += effects_of(owner)
    return Place(owner.value, frame.source.attribute(name))


def read_attribute(frame: Frame, place: Place) -> Expression:
    initial = frame.memory.initial(place)
    value = frame.written(place) or initial
    if value is None:
        raise Outside(f"{describe(place.owner)} has no attribute {place.name}")
    if value is MIXED:
        raise Outside(f"{place.name} must always hold the same kind of value")
    if initial is None and frame.exact:
        require(frame, read_attribute(frame, _flag(place)), _too_early(place.name))
    if is_constant(value):
        return Constant(value, place.name, place.owner)
    if place in frame.facts and isinstance(value, Range):
        value = frame.facts[place].range.meet(value) or value
    return frame.settle(Attribute(value, place))


def _flag(place: Place) -> Place:
    return Place(place.owner, flag_for(place.name))


def write_attribute(frame: Frame, place: Place, source: Expression) -> None:
    if obstacle := obstacle_to_writing(place.owner.live, place.name):
        raise Outside(obstacle)
    shared = frame.memory.shared.get(place)
    if isinstance(shared, Range) and isinstance(source.value, Range):
        source = narrowed(frame, source, shared, mirrored=False)
    elif is_duration(place.owner.live, place.name):
        source = narrowed(frame, source, LONG, mirrored=True)
    initial = frame.memory.initial(place)
    value = frame.whole(source).value
    before = frame.written(place) or initial or value
    if join(before, value) is MIXED:
        raise Outside(f"{place.name} holds {describe(before)}, so it cannot take {describe(value)}")
    _assign_attribute(frame, place, source, value, before)
    if initial is None:
        flag, done = _flag(place), number(True)
        _assign_attribute(frame, flag, done, done.value, frame.written(flag) or done.value)


def _assign_attribute(
    frame: Frame, place: Place, source: Expression, value: Value, before: Value
) -> None:
    frame.block.append(Assign((Attribute(value, place), source)))
    frame.body.writes = True
    frame.facts.pop(place, None)
    if isinstance(value, Range) and isinstance(before, Range) and value.within(before):
        frame.facts[place] = Attribute(value, place)


def holds_objects(value: Value) -> bool:
    """Whether it is a tuple or list that is no table, so that each item needs code of its own."""
    live = value.live if isinstance(value, Thing) and not value.kind else None
    return isinstance(live, tuple | list) and is_plain_sequence(live)


def _tables(sequence: Expression) -> View:
    tables = arrays_in(sequence.value)
    if not tables:
        raise Outside(
            f"an array, bytes or a tuple of integers is needed here, not {describe(sequence.value)}"
        )
    return tables


def length(frame: Frame, sequence: Expression) -> Expression:
    thing = sequence.value
    if isinstance(thing, Thing) and (thing.kind or holds_objects(thing)):
        return Constant(frame.memory.value(len(thing.live)), "len", thing.storage)
    lengths = range_of([len(table.live) for table in _tables(sequence)])
    return frame.settle(Operation(lengths, "len", operands=(sequence,)))


def element(frame: Frame, sequence: Expression, index: Expression, pointer: bool) -> Expression:
    """One element, to read or to assign to. As on a board, only a pointer's index is trusted."""
    thing, index = sequence.value, frame.whole(index)
    if isinstance(thing, Thing) and (holds_objects(thing) or thing.rows):
        at = index.range.low
        if index.range.single and -len(thing.live) <= at < len(thing.live):
            return Constant(frame.memory.value(thing.live[at], thing, str(at)))
        if not thing.rows:
            raise Outside(
                "unless its items are all integers, or all sequences of one type, "
                "a tuple or list needs a constant index, in range"
            )
    tables = _tables(sequence)
    if not isinstance(thing, Thing):
        sequence = frame.hold(sequence)
    size = length(frame, sequence)
    valid = Range(0, max(size.range.high - 1, 0))
    if index.range.high < 0 and size.range.single and index.range.low >= -size.range.low:
        index = arithmetic(frame, "+", size, index)
    trusted = index.range.meet(valid) if pointer else None
    if trusted:
        index = replace(index, value=trusted)
    elif not index.range.within(Range(0, size.range.low - 1)):
        inside = index.range.meet(valid) if index.range.low >= 0 else None
        index = check(frame, inside or valid, "checked", index, size)
    contents = reduce(join, (_contents(frame, table, index.range) for table in tables))
    return Element(contents, operands=(sequence, index))


def _contents(frame: Frame, table: Thing, indices: Range) -> Value:
    reached = slice(indices.low, indices.high + 1)
    if table.rows:
        return reduce(join, list[Value](table.rows[reached] or table.rows))
    limits = frame.memory.limits.get(table) if frame.exact else None
    if limits and not frame.written(Place(table, flag_for(ELEMENTS))):
        # Whatever else changes a setting has checked the value first.
        return reduce(Range.hull, limits[reached], range_of(table.live[reached]))
    return frame.written(Place(table)) or range_of(table.live[reached])


def write_element(frame: Frame, target: Expression, source: Expression) -> None:
    tables = _tables(target.operands[0]) if target.operands else frozenset()
    if not tables or any(table.immutable for table in tables):
        raise Outside("bytes, tuples and lists that hold more than integers cannot be changed")
    # An array("l") has 32 bits on a board, but may have 64 on the computer that simulates it.
    mirrored = any(getattr(table.live, "typecode", "") in ("l", "L") for table in tables)
    source = narrowed(frame, source, capacity(next(iter(tables))), mirrored)
    if source.acts and target.faults:
        source = frame.hold(source)
    frame.block.append(Assign((replace(target, value=source.range), source)))
    frame.body.writes = True
