"""One typed line, read word by word."""

from learnling.buffers import octets
from learnling.native import const

NOT_A_NUMBER = const(-1000000000)
_LARGEST = const(999999999)

_BACKSPACE = const(8)
_NEWLINE = const(10)
_RETURN = const(13)
_SPACE = const(32)
_MINUS = const(45)
_POINT = const(46)
_DIGIT_0 = const(48)
_LETTER_A = const(97)
_DELETE = const(127)


class Line:
    def __init__(self, longest: int) -> None:
        self.bytes = octets(longest)
        self.clear()

    def clear(self) -> None:
        self.length = 0
        self.at = 0
        self.garbled = False  # too long, or not all text

    def add(self, byte: int) -> bool:
        """Take the next byte, and say whether it ends a line that has something in it."""
        if byte == _NEWLINE or byte == _RETURN:  # noqa: SIM109
            return self.garbled or self.length > 0
        if byte == _BACKSPACE or byte == _DELETE:  # noqa: SIM109
            self.length = max(self.length - 1, 0)
        elif byte < _SPACE or byte > _DELETE or self.length == len(self.bytes):
            self.garbled = True
        else:
            self.bytes[self.length] = byte
            self.length += 1
        return False

    def peek(self, at: int) -> int:
        return self.bytes[at] if at < self.length else _SPACE

    def over(self) -> bool:
        """Move to the next word, and say whether there is none."""
        while self.at < self.length and self.bytes[self.at] == _SPACE:
            self.at += 1
        return self.at >= self.length

    def take(self, text: bytes, start: int) -> bool:
        """Pass the next word if it is the one that starts here in the text and ends in a space."""
        self.over()
        at = self.at
        while self.peek(at) == text[start]:
            if text[start] == _SPACE:
                self.at = at
                return True
            at += 1
            start += 1
        return False

    def number(self, unit: int) -> int:
        """The next word, a decimal, times a power of ten. NOT_A_NUMBER unless that is exact."""
        self.over()
        negative = self.peek(self.at) == _MINUS
        if negative:
            self.at += 1
        value = NOT_A_NUMBER
        pointed = False
        while self.peek(self.at) != _SPACE:
            byte = self.peek(self.at)
            digit = byte - _DIGIT_0
            self.at += 1
            if byte == _POINT and not pointed:
                pointed = True
            elif not 0 <= digit <= 9:
                return NOT_A_NUMBER
            elif pointed and unit == 1:
                if digit:
                    return NOT_A_NUMBER
            elif value > _LARGEST // 10:
                return NOT_A_NUMBER
            else:
                value = 10 * max(value, 0) + digit
                if pointed:
                    unit //= 10
        if value < 0 or value > _LARGEST // unit:
            return NOT_A_NUMBER
        return -value * unit if negative else value * unit

    def octet(self) -> int:
        """The next two hexadecimal digits, or -1."""
        value = 0
        for _ in range(2):
            byte = self.peek(self.at)
            self.at += 1
            if _DIGIT_0 <= byte <= _DIGIT_0 + 9:
                value = 16 * value + byte - _DIGIT_0
            elif _LETTER_A <= byte <= _LETTER_A + 5:
                value = 16 * value + byte - _LETTER_A + 10
            else:
                return -1
        return value
