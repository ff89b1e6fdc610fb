"""Assignment to names, attributes, elements and tuples of those."""

import ast

from .access import place_of, read_attribute, slot_of, write_attribute, write_name
from .expressions import binary, has_call, in_order, is_pointer, lower
from .frame import Frame
from .ranges import FALSE, calculate
from .sequences import Items, packed, read_item, unpacked, write_item
from .tree import Expression
from .values import Outside


def assign(frame: Frame, target: ast.expr, source: Expression | Items) -> None:
    match target:
        case ast.Tuple(targets) | ast.List(targets):
            for each, item in zip(targets, unpacked(frame, source, len(targets)), strict=True):
                assign(frame, each, item)
        case ast.Name(name):
            write_name(frame, name, packed(frame, source))
        case ast.Attribute(owner, name):
            source, holder = in_order(frame, [packed(frame, source), owner])
            with frame.at(target):
                if slot := slot_of(holder, name):
                    write_item(frame, holder, slot, source, False)
                else:
                    write_attribute(frame, place_of(frame, holder, name), source)
        case ast.Subscript(sequence, index):
            source, table, position = in_order(frame, [packed(frame, source), sequence, index])
            with frame.at(target):
                write_item(frame, table, position, source, is_pointer(frame, sequence))
        case _:
            raise Outside("`*` makes a list: name each item")


def update(frame: Frame, target: ast.expr, symbol: str, value: ast.expr) -> None:
    match target:
        case ast.Name(name):
            before, operand = in_order(frame, [target, value])
            change = calculate(symbol, FALSE, operand.range) if symbol in ("+", "-") else None
            write_name(frame, name, binary(frame, symbol, before, operand), change)
        case ast.Attribute(owner, name):
            holder = frame.hold(lower(frame, owner))
            if slot := slot_of(holder, name):
                before = read_item(frame, holder, slot, False)
                result = binary(frame, symbol, *in_order(frame, [before, value]))
                with frame.at(target):
                    write_item(frame, holder, slot, result, False)
                return
            place = place_of(frame, holder, name)
            result = binary(frame, symbol, *in_order(frame, [read_attribute(frame, place), value]))
            with frame.at(target):
                write_attribute(frame, place, result)
        case ast.Subscript(sequence, index):
            table, position = in_order(frame, [sequence, index])
            table, pointer = frame.hold(table), is_pointer(frame, sequence)
            if position.reads and (position.writes or frame.exact or has_call(value)):
                position = frame.hold(position)
            slot = read_item(frame, table, position, pointer)
            result = binary(frame, symbol, *in_order(frame, [slot, value]))
            with frame.at(target):
                write_item(frame, table, position, result, pointer)
