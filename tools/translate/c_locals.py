"""Which of a function's locals C needs, what each must hold, and where to declare it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .tree import (
    Assign,
    Block,
    Expression,
    For,
    If,
    Local,
    Statement,
    effects_of,
    parts_of,
    statements_in,
)
from .values import Value, join


def _target(statement: Statement) -> Local | None:
    first = statement.expressions[0] if isinstance(statement, Assign) else None
    return first if isinstance(first, Local) else None


def _names(expressions: Sequence[Expression]) -> list[str]:
    return [each.name for each in parts_of(expressions) if isinstance(each, Local)]


def mentions(block: Block, targets: bool = True) -> Counter[str]:
    """How often each local occurs. A loop's counter is a variable apart, so it is left out."""
    found: Counter[str] = Counter()
    for statement in block:
        counter = statement.expressions[0] if isinstance(statement, For) else None
        skipped = bool(counter or (_target(statement) and not targets))
        found.update(_names(statement.expressions[skipped:]))
        for inner in statement.blocks:
            within = mentions(inner, targets)
            if isinstance(counter, Local):
                del within[counter.name]
            found += within
    return found


def pruned(block: Block) -> Block:
    """Without the assignments that nothing reads, which constants leave behind."""
    while True:
        shorter = _without_unread(block, set(mentions(block, targets=False)))
        if mentions(shorter) == mentions(block):
            return shorter
        block = shorter


def _without_unread(block: Block, read: set[str]) -> Block:
    kept: Block = []
    for statement in block:
        target = _target(statement)
        blocks = tuple(_without_unread(inner, read) for inner in statement.blocks)
        if target and target.name not in read:
            kept += effects_of(statement.expressions[1])
        elif isinstance(statement, If) and not any(blocks):
            kept += effects_of(statement.expressions[0])
        elif blocks or not (target and target == statement.expressions[1]):
            kept.append(replace(statement, blocks=blocks))
    return kept


def holdings(block: Block, parameters: dict[str, Value]) -> dict[str, Value]:
    """All the values that each local is given."""
    held = dict(parameters)
    for statement in statements_in(block):
        if target := _target(statement):
            held[target.name] = join(held.get(target.name, target.value), target.value)
    return held


def first_assignments(block: Block, everywhere: Counter[str]) -> dict[str, Statement]:
    """For the locals that can be declared where they are first assigned, that statement."""
    found: dict[str, Statement] = {}
    for position, statement in enumerate(block):
        target = _target(statement)
        name = target.name if target else None
        fresh = name not in _names(statement.expressions[1:])
        if name and fresh and mentions(block[position:])[name] == everywhere[name]:
            found[name] = statement
        for inner in statement.blocks:
            found |= first_assignments(inner, everywhere)
    return found
