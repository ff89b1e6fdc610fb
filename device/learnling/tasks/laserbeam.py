"""The servo's ball and beam, with a laser ranger in place of the sonar."""

from learnling import VL53L0X, Servo
from learnling.tasks.servobeam import Servobeam


class Laserbeam(Servobeam):
    name = "laserbeam"
    parts = (Servo("tilt", -775, 775), VL53L0X("ranger"))
