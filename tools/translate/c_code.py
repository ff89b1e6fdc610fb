"""Pieces of C that know their type and precedence, and so add only needed casts and brackets."""

from typing import NamedTuple

from .ranges import INT, LONG, TYPES, WIDE, WORD, Range, width_of

ATOM, UNARY, PRODUCT, SUM, BITWISE, RELATION, LOGICAL, CHOICE = range(8)
_LEVELS = {
    "*": PRODUCT,
    "/": PRODUCT,
    "%": PRODUCT,
    "+": SUM,
    "-": SUM,
    "&&": LOGICAL,
    "||": LOGICAL,
}
_LEVELS |= dict.fromkeys(("<<", ">>", "&", "|", "^"), BITWISE)

# The types that wrap. The first has 16 bits on the AVR and 32 on a host: only its low 16 count.
UNSIGNED = Range(0, 1 << 16)
UNSIGNED_LONG = Range(0, 1 << 32)

_CASTS = {
    INT: "int16_t",
    WORD: "uint16_t",
    UNSIGNED: "unsigned",
    LONG: "int32_t",
    UNSIGNED_LONG: "uint32_t",
    WIDE: "int64_t",
}
_RANKS = list(_CASTS)  # C works in the later of its operands' types


class Code(NamedTuple):
    text: str
    width: Range  # the type that it has on the AVR, after promotion
    level: int = ATOM
    symbol: str = ""

    def bracketed(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"

    def cast(self, width: Range) -> Code:
        return self if width == self.width else self.forced(width)

    def forced(self, width: Range) -> Code:
        """A cast that a host needs to drop high bits, even if the AVR would not."""
        if width == UNSIGNED and self.text.isdigit():
            return Code(f"{int(self.text) & 65535}u", width)
        return Code(f"({_CASTS[width]}){self.bracketed(UNARY)}", width, UNARY)


def typed(text: str, c_type: str) -> Code:
    wider = {"uint32_t": UNSIGNED_LONG, "int64_t": WIDE}
    return Code(text, wider.get(c_type) or width_of(TYPES.get(c_type, INT)))


def common(left: Code, right: Code) -> Range:
    return max(left.width, right.width, key=_RANKS.index)


def binary(left: Code, symbol: str, right: Code) -> Code:
    level = _LEVELS.get(symbol, RELATION)
    # Beyond sums, brackets go wherever a reader, or -Wparentheses, might hesitate.
    inner = {PRODUCT: UNARY, SUM: PRODUCT, BITWISE: UNARY, RELATION: SUM, LOGICAL: RELATION}[level]
    chained = (level <= SUM and left.level == level) or (
        left.symbol == symbol and level != RELATION
    )
    first = left.text if chained else left.bracketed(inner)
    if level in (RELATION, BITWISE) and first.startswith("!"):
        first = f"({first})"
    width = left.width if symbol in ("<<", ">>") else common(left, right)
    second = right.text if level == LOGICAL and right.symbol == symbol else right.bracketed(inner)
    text = f"{first} {symbol} {second}"
    return Code(text, INT if level >= RELATION else width, level, symbol)


def prefixed(symbol: str, operand: Code) -> Code:
    width = INT if symbol == "!" else operand.width
    return Code(symbol + operand.bracketed(ATOM), width, UNARY)


def helper(name: str, width: Range, *arguments: Code) -> Code:
    """A call of the version for this width of a function in integers.h."""
    suffix = {INT: "16", WORD: "u16", LONG: "32", WIDE: "64"}[width]
    return Code(f"{name}_{suffix}({', '.join(each.text for each in arguments)})", width)
