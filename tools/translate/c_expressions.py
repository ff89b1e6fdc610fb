"""C for an expression, right whether int has 16 bits or 32, in the narrowest type that serves."""

from collections.abc import Mapping

from .c_code import (
    CHOICE,
    LOGICAL,
    UNARY,
    UNSIGNED,
    UNSIGNED_LONG,
    Code,
    binary,
    common,
    helper,
    prefixed,
    typed,
)
from .c_globals import Globals
from .interface import CFunction
from .operations import CHECKED
from .program import variant_of
from .ranges import INT, LONG, OPPOSITES, TYPES, WIDE, WORD, Range, exactly, width_of
from .tree import Attribute, Call, Constant, Element, Expression, Local, Operation
from .values import Place, Thing, Value, arrays_in, is_constant

_RING = ("+", "-", "*", "&", "|", "^", "<<")
_WIDE_HELPERS = {"//": "floor_divide", "%": "floor_modulo", "<<": "shift_left"}
_SHORT_SHIFTS = Range(0, 15)
_LOW_WORD = exactly(65535)


class Expressions:
    """`variables` gives the C name of each local, and all the values that it must hold."""

    def __init__(
        self, module: Globals, variables: Mapping[str, tuple[str, Value]], exact: bool = False
    ) -> None:
        self.fetching = exact  # learnling's own code is known to compile without FETCH
        self.module = module
        self.variables = variables

    def converted(self, expression: Expression, target: Value) -> str:
        """For a variable, parameter or result that holds the target's values."""
        if isinstance(expression.value, Thing) and isinstance(target, frozenset):
            return self.module.span(expression.value, target)
        short = isinstance(target, Range) and not target.truth and width_of(target) != LONG
        if short and self.module.short_int and _needs_wrapping(expression, UNSIGNED):
            return self._wrapped(expression, UNSIGNED).text
        return self.plain(expression).text

    def exact(self, expression: Expression) -> Code:
        """The value in an INT, a WORD or, only if it needs one, a LONG or a WIDE."""
        code = self.plain(expression)
        if code.width in (UNSIGNED_LONG, WIDE):
            return code.cast(width_of(expression.range) if expression.range.within(LONG) else WIDE)
        if code.width == LONG and not isinstance(expression, Constant):
            return self._narrowed(code, width_of(expression.range))
        return code

    def _narrowed(self, code: Code, width: Range) -> Code:
        """For a value that fits. With an `int` of 32 bits, it would be promoted back."""
        if self.module.short_int or {code.width, width} - {INT, WORD, LONG}:
            return code.cast(width)
        return code._replace(width=width)

    def plain(self, expression: Expression) -> Code:
        module = self.module
        match expression:
            case Constant(formula=Operation() as formula):
                return self._operation(formula)
            case Constant(Range() as values):
                text = module.constant(expression)
                width = next(each for each in (INT, LONG, WIDE) if values.within(each))
                return Code(text, width, UNARY * text.startswith("-"))
            case Local(name=name):
                text, held = self.variables[name]
                return typed(text, module.type(held))
            case Attribute(place=place):
                return typed(module.variable(place), module.type(module.written[place]))
            case Element(operands=(sequence, index)):
                return self._element(sequence, index)
            case Call():
                return self._call(expression)
        assert isinstance(expression, Operation)
        return self._operation(expression)

    def _element(self, sequence: Expression, index: Expression) -> Code:
        module, table = self.module, next(iter(arrays_in(sequence.value)))
        fixed = isinstance(sequence.value, Thing)
        view = None if fixed else self.plain(sequence).text
        base = module.elements(view, table) if view else module.variable(Place(table))
        text, c_type = f"{base}[{self.exact(index).text}]", module.element_type(table)
        if table.rows:
            return Code(f"FETCH_ROW({c_type}, {text})", INT)
        unwritten = table.immutable or (fixed and Place(table) not in module.written)
        fetch = self.fetching and unwritten and c_type.endswith(("16_t", "32_t"))
        return typed(f"FETCH({text})" if fetch else text, c_type)

    def _call(self, call: Call) -> Code:
        if isinstance(call.callee, CFunction):
            self.module.drivers[call.callee.name] = call.callee
            name, result = call.callee.name, call.callee.result
            targets: list[Value] = [TYPES[each] for each in call.callee.parameters]
        else:
            body = self.module.program.functions[variant_of(call.callee.invocation)]
            name, result = self.module.function(body), self.module.type(body.result)
            targets = list(body.invocation.arguments)
        pairs = zip(call.operands, targets, strict=True)
        passed = (
            self.converted(given, target) for given, target in pairs if not is_constant(target)
        )
        context = (name for _, name in self.module.context)
        return typed(f"{name}({', '.join([*context, *passed])})", result)

    def _operation(self, operation: Operation) -> Code:
        symbol, operands, value = operation.symbol, operation.operands, operation.value
        if symbol == "?:":
            test = self.exact(operands[0]).bracketed(LOGICAL)
            if isinstance(value, Range):
                pair = self._alike(*operands[1:])
                yes, no = (each.bracketed(LOGICAL) for each in pair)
                return Code(f"{test} ? {yes} : {no}", common(*pair), CHOICE)
            yes, no = (self.converted(each, value) for each in operands[1:])
            return Code(f"({test} ? {yes} : {no})", INT)
        if symbol == "len":
            return Code(self.plain(operands[0]).text + ".length", WORD)
        if symbol == "is":
            view, (table,) = self.plain(operands[0]), arrays_in(operands[1].value)
            address = Code(self.module.address(table), INT)
            return binary(Code(view.text + ".at", INT), "==", address)
        if operation.wide and not (symbol == "&" and operation.range.within(LONG)):
            return self._wide(operation)
        if symbol in OPPOSITES:
            left, right = self._alike(*operands)
            return binary(left, symbol, right)
        if symbol in _RING:
            return self._ring(operation)
        codes = [self.exact(operand) for operand in operands]
        ranges = [operand.range for operand in operands]
        width = width_of(operation.range, *ranges)
        signed = INT if width == INT else LONG
        match symbol:
            case "!":
                return prefixed(symbol, codes[0])
            case "&&" | "||":
                return binary(codes[0], symbol, codes[1])
            case "min" | "max" | "abs" if not self.module.short_int:
                return helper(symbol, LONG, *codes)._replace(
                    width=signed if symbol == "abs" else width
                )
            case "min" | "max" | "nonzero":
                return helper(symbol, width, *codes)
            case "abs" | "fitting":
                return helper(symbol, signed, *codes)
            case "checked":
                return helper(symbol, signed, *codes)._replace(width=WORD if width == INT else LONG)
            case "shift_count":
                return helper(symbol, signed, *codes)._replace(width=INT)
            case ">>" if codes[0].width != LONG and ranges[1].within(_SHORT_SHIFTS):
                return binary(codes[0], symbol, codes[1])
            case ">>" if ranges[1].single and ranges[1].low % 8:
                return Code(f"shift_right({codes[0].text}, {codes[1].text})", LONG)
            case ">>":
                return binary(codes[0].cast(LONG), symbol, codes[1])
        if min(ranges[0].low, ranges[1].low) >= 0:
            return self._arithmetic(operation, symbol[0])
        return helper("floor_divide" if symbol == "//" else "floor_modulo", signed, *codes)

    def _wide(self, operation: Operation) -> Code:
        match operation:
            # A sum that must fit 32 bits again, as in an array("i"), is checked without 64.
            case Operation(_, "fitting", operands=(Operation(_, "+" | "-") as total, *ends)):
                narrow = all(each.range.within(LONG) for each in total.operands)
                if narrow and [end.range.low for end in ends] == [LONG.low, LONG.high]:
                    return helper(CHECKED[total.symbol], LONG, *map(self.exact, total.operands))
        symbol, codes = operation.symbol, [self.exact(each) for each in operation.operands]
        if symbol in _WIDE_HELPERS or symbol.isidentifier():
            return helper(_WIDE_HELPERS.get(symbol, symbol), WIDE, *codes)
        first, second = codes
        widened = symbol != ">>" and second.width == WIDE
        return binary(first if widened else first.cast(WIDE), symbol, second)

    def _alike(self, left: Expression, right: Expression) -> tuple[Code, Code]:
        """Two values that C can compare or choose between, with no unsigned misreading."""
        first, second = self.exact(left), self.exact(right)
        if {first.width, second.width} != {INT, WORD}:
            return first, second
        width = width_of(left.range, right.range)
        signed = left if first.width == INT else right
        if isinstance(signed, Constant) and signed.range.low >= 0:
            return first, second
        return (first.cast(width), second if width == LONG else second.cast(width))

    def _ring(self, operation: Operation) -> Code:
        left, right = operation.operands
        width = width_of(operation.range)
        overflows = operation.symbol == "<<" or _needs_wrapping(operation, UNSIGNED_LONG)
        wraps = (self.module.short_int or overflows) and _needs_wrapping(operation, UNSIGNED)
        if width != LONG and wraps:
            return self._wrapped(operation, UNSIGNED).forced(width)
        if operation.symbol == "&" and _needs_wrapping(operation, UNSIGNED_LONG):
            return self._wrapped(operation, UNSIGNED_LONG).cast(LONG)
        if width == LONG and operation.symbol == "<<":
            return Code(f"shift_left({self.exact(left).text}, {self.exact(right).text})", LONG)
        factor = right.range.low if right.range.single else 0
        if width == LONG and operation.symbol == "*" and factor > 4 and factor.bit_count() == 1:
            return Code(f"shift_left({self.exact(left).text}, {factor.bit_length() - 1})", LONG)
        return self._arithmetic(operation, operation.symbol)

    def _arithmetic(self, operation: Operation, symbol: str) -> Code:
        """An operation in a type that holds both operands and the result."""
        left, right = operation.operands
        ranges = (left.range, right.range, operation.range)
        first, second = self.exact(left), self.exact(right)
        width = width_of(*ranges)
        if width == INT and min(each.low for each in ranges) < 0:
            first, second = self._narrowed(first, INT), self._narrowed(second, INT)
        elif width != INT and (symbol == "<<" or common(first, second) != width):
            if width == WORD and second.width == LONG:
                second = self._narrowed(second, WORD)
            first = self._narrowed(first, width)
        if symbol == "-" and left == Constant(exactly(0)):
            return prefixed(symbol, second.cast(common(first, second)))
        return binary(first, symbol, second)

    def _wrapped(self, expression: Expression, unsigned: Range) -> Code:
        """Only the low 16 or 32 bits, which unsigned arithmetic gets right however it wraps."""
        if not _needs_wrapping(expression, unsigned):
            code = self.plain(expression)
            longer = (LONG, UNSIGNED_LONG, WIDE) if unsigned == UNSIGNED else (WIDE,)
            return code.cast(unsigned) if code.width in longer else code
        assert isinstance(expression, Operation)
        symbol, (left, right) = expression.symbol, expression.operands
        if symbol == "<<" and not (unsigned == UNSIGNED and right.range.within(_SHORT_SHIFTS)):
            shifted = self._wrapped(left, UNSIGNED_LONG).text
            return Code(f"shift_left({shifted}, {self.exact(right).text})", LONG).cast(unsigned)
        first = self._wrapped(left, unsigned)
        if symbol == "<<":
            return binary(first.cast(unsigned), symbol, self.exact(right))
        if symbol == "&" and unsigned == UNSIGNED and right.range == _LOW_WORD:
            return first
        second = self._wrapped(right, unsigned)
        # A sum of words wraps on the AVR, and is far from overflow on a host.
        safe = (unsigned, WORD) if unsigned == UNSIGNED and symbol != "*" else (unsigned,)
        if symbol in ("+", "-", "*") and common(first, second) not in safe:
            first = first.cast(unsigned)
        return binary(first, symbol, second)


def _needs_wrapping(expression: Expression, unsigned: Range) -> bool:
    """Whether an operation whose low bits suffice would otherwise need a wider type."""
    if not (isinstance(expression, Operation) and expression.symbol in _RING):
        return False
    left, right = expression.operands
    if expression.symbol == "<<" and right.range.high > 31:
        return False
    ranges = (expression.range, left.range, right.range)
    if unsigned == UNSIGNED_LONG:
        return not all(each.within(LONG) for each in ranges) or any(
            _needs_wrapping(operand, unsigned) for operand in (left, right)
        )
    if expression.symbol == "<<" and (left.range.low < 0 or right.range.high > 15):
        return True
    return width_of(*ranges) == LONG or (expression.symbol == "&" and right.range == _LOW_WORD)
