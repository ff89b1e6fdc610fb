"""Translate live objects, whose methods keep to the integer subset, into C."""

from .c_instance import Instance, translate_instance
from .c_module import Module, translate
from .interface import CFunction, Entry, Shared
from .limits import guard
from .subset import check_subset

__all__ = [
    "CFunction",
    "Entry",
    "Instance",
    "Module",
    "Shared",
    "check_subset",
    "guard",
    "translate",
    "translate_instance",
]
