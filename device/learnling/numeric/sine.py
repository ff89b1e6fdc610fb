"""Sine and cosine in Q12, of an angle in half turns from -4096 to 4096."""

from learnling.native import const

_HALF_TURN = const(4096)


def sine(angle: int) -> int:
    """A parabola, corrected to within 0.002."""
    rough = angle * (_HALF_TURN - abs(angle)) >> 10
    return rough * (3174 + (922 * abs(rough) >> 12)) >> 12


def cosine(angle: int) -> int:
    return sine((_HALF_TURN >> 1) - abs(angle))
