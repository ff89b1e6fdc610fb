"""The robot's end of the serial protocol."""
