"""A robot or an agent as machine code, for MicroPython boards and for this computer."""
