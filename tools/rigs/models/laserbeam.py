"""A model knows a rangefinder, but not which chip it is."""

from .servobeam import ServobeamModelRig


class LaserbeamModelRig(ServobeamModelRig):
    pass
