"""The toolchains that some tests need. Mark such a test with `pytest.mark.tier(name)`."""

import os
import shutil
from pathlib import Path

from learnling_tools.toolchains import INSTALL_LINES

ARDUINO_CORE = Path("/usr/share/arduino/hardware/arduino/avr")


def missing(tier):
    """Why this tier cannot run here, with the line that installs it; None if it can."""
    if tier == "arduino":
        present, line = ARDUINO_CORE.exists(), "sudo apt install arduino-core-avr"
    elif tier == "pico":
        if reason := missing("node") or missing("npm"):
            return reason
        present = Path(os.environ.get("LEARNLING_PICO_UF2", "")).is_file()
        line = "export LEARNLING_PICO_UF2=<the RPI_PICO .uf2 from micropython.org/download>"
    else:
        present, line = shutil.which(tier), INSTALL_LINES[tier]
    return None if present else f"tier {tier} is missing: {line}"
