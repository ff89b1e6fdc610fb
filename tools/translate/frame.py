"""The state of one function's analysis."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from .facts import Facts
from .ranges import LONG, Range
from .tree import Assign, Block, Body, Constant, Expression, Invocation, Local, effects_of
from .values import Memory, Outside, Place, Value, is_constant


class Unreachable(Exception):
    """No run gets past this point."""


class Arm:
    """The statements along one path, and the facts at its end."""

    def __init__(self) -> None:
        self.block: Block = []
        self.facts: Facts | None = None


class Frame:
    def __init__(
        self, invocation: Invocation, memory: Memory, analyse: Callable[[Invocation], Body]
    ) -> None:
        self.source = invocation.source
        self.memory = memory
        self.analyse = analyse
        self.body = Body(invocation)
        self.block = self.body.block
        self.facts: Facts = {
            name: Local(value, name)
            for name, value in zip(self.source.parameters, invocation.arguments, strict=True)
        }
        self.jumps: dict[str, list[Facts]] = {}  # out of the innermost loop, by keyword
        self.line = 0  # of the present statement
        self._temporaries = count()

    @contextmanager
    def arm(self, facts: Facts) -> Iterator[Arm]:
        """Follow one path on the side.

        A refusal only ends the path, for it may not stand once more is known of the attributes.
        """
        arm = Arm()
        outer = self.block, self.facts
        self.block, self.facts = arm.block, dict(facts)
        try:
            yield arm
            arm.facts = self.facts
        except Unreachable:
            pass
        except Outside as reason:
            if not reason.line:
                raise
            self.refuse(reason.line, str(reason))
        finally:
            self.block, self.facts = outer

    def refuse(self, line: int, reason: str) -> None:
        self.body.refusal = self.body.refusal or f"{self.source.path}:{line}: {reason}"

    def resume(self, facts: Facts | None) -> None:
        if facts is None:
            raise Unreachable
        self.facts = dict(facts)

    def written(self, place: Place) -> Value | None:
        """All that the place may hold, or None if translated code never writes it."""
        value = self.body.assumed[place] = self.memory.written.get(place)
        return value

    def temporary(self, value: Value, hint: str) -> Local:
        return Local(value, f"{hint} {next(self._temporaries)}")

    def hold(self, expression: Expression, at: int | None = None) -> Expression:
        """Evaluate it now, or at an earlier position in the block, for use later."""
        if isinstance(expression, Constant | Local):
            return expression
        holder = self.temporary(fitted(expression.value), "held")
        self.block.insert(len(self.block) if at is None else at, Assign((holder, expression)))
        return holder

    def settle(self, expression: Expression) -> Expression:
        """Replace an expression that has only one possible value."""
        if isinstance(expression, Constant) or not is_constant(expression.value):
            return expression
        self.block += effects_of(expression)
        return Constant(expression.value)


def fitted(value: Value) -> Value:
    """The subset promises that a value fits 32 bits, even where its range cannot show it."""
    return fitted_range(value) if isinstance(value, Range) else value


def fitted_range(values: Range) -> Range:
    fitting = values.meet(LONG)
    if fitting is None:
        raise Outside("this value does not fit in 32 bits")
    return fitting
