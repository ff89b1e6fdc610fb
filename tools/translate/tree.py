"""A function after analysis: C's constructs, with what is known of every value.

No expression here depends on the order in which C evaluates its operands.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .interface import CFunction
from .ranges import Range
from .source import Source
from .values import Outside, Place, Thing, Value, describe


class Limit(NamedTuple):
    """A place where C faults on a value that Python alone would take."""

    source: Source
    node: ast.expr | ast.stmt
    allowed: Range


@dataclass
class Expression:
    value: Value
    operands: tuple[Expression, ...] = field(default=(), kw_only=True)

    @property
    def range(self) -> Range:
        if not isinstance(self.value, Range):
            raise Outside(f"an integer is needed here, not {describe(self.value)}")
        return self.value

    @property
    def reads(self) -> bool:
        """Whether a call could change its value."""
        return any(operand.reads for operand in self.operands)

    @property
    def writes(self) -> bool:
        """Whether evaluating it changes anything."""
        return any(operand.writes for operand in self.operands)

    @property
    def faults(self) -> bool:
        """Whether it holds a check that must run even if nothing needs its value."""
        return any(operand.faults for operand in self.operands)

    @property
    def acts(self) -> bool:
        return self.writes or self.faults


@dataclass
class Constant(Expression):
    name: str = ""
    owner: Thing | None = None
    formula: Operation | None = None  # how it follows from named constants


@dataclass
class Local(Expression):
    name: str


@dataclass
class Attribute(Expression):
    place: Place

    @property
    def reads(self) -> bool:
        return True


@dataclass
class Element(Expression):
    """The operands are the array and the index."""

    @property
    def reads(self) -> bool:
        return True


@dataclass
class Operation(Expression):
    symbol: str
    wide: bool = False  # C must work in 64 bits
    vital: bool = False  # it is a check in exact code
    limit: Limit | None = field(default=None, compare=False)

    @property
    def faults(self) -> bool:
        return self.vital or super().faults


@dataclass
class Call(Expression):
    callee: Body | CFunction  # a body as analysed for these very arguments

    @property
    def reads(self) -> bool:
        return True

    @property
    def writes(self) -> bool:
        return isinstance(self.callee, CFunction) or self.callee.writes or super().writes

    @property
    def faults(self) -> bool:
        return (isinstance(self.callee, Body) and self.callee.faults) or super().faults


@dataclass
class Statement:
    expressions: tuple[Expression, ...] = ()
    blocks: tuple[Block, ...] = ()


type Block = list[Statement]


@dataclass
class Assign(Statement):
    """The expressions are the target and the source."""

    change: Range | None = None  # what it adds to the target, if that is all it does


class Evaluate(Statement):
    """One call or check, for its effects."""


class If(Statement):
    """A test and two blocks."""


class While(Statement):
    """A test and one block."""


@dataclass
class For(Statement):
    """The expressions are the counter, the start and the stop."""

    step: int = 1
    trips: int = 0  # at most


class Return(Statement):
    """One expression."""


@dataclass
class Jump(Statement):
    keyword: str = ""  # break, continue or unreachable


@dataclass
class Raise(Statement):
    message: str = ""


class Invocation(NamedTuple):
    source: Source
    arguments: tuple[Value, ...]
    # Exact code is held to Python's result. The rest is learnling's own, which its tests keep
    # within 32 bits and within its arrays.
    exact: bool = False


@dataclass(eq=False)
class Body:
    invocation: Invocation
    block: Block = field(default_factory=list)
    result: Value | None = None  # None if it never returns
    writes: bool = False
    faults: bool = False
    wide: bool = False  # some value in it, or in what it calls, passes 32 bits
    refusal: str = ""
    assumed: dict[Place, Value | None] = field(default_factory=dict)  # it holds while these do

    @property
    def given(self) -> dict[str, Value]:
        source, arguments, _ = self.invocation
        return dict(zip(source.parameters, arguments, strict=True))


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements_in(inner)


def parts_of(expressions: Sequence[Expression]) -> Iterator[Expression]:
    for expression in expressions:
        yield expression
        yield from parts_of(expression.operands)


def expressions_in(block: Block) -> Iterator[Expression]:
    for statement in statements_in(block):
        yield from parts_of(statement.expressions)


def effects_of(expression: Expression) -> Block:
    """What remains of an expression whose value is not needed."""
    if not expression.acts:
        return []
    if isinstance(expression, Call) or (isinstance(expression, Operation) and expression.vital):
        return [Evaluate((expression,))]
    parts = [effects_of(operand) for operand in expression.operands]
    if isinstance(expression, Operation) and any(parts[1:]):
        arms = {"?:": parts[1:], "&&": [parts[1], []], "||": [[], parts[1]]}
        if expression.symbol in arms:
            return [If(expression.operands[:1], tuple(arms[expression.symbol]))]
    return [statement for part in parts for statement in part]
