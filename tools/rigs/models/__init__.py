"""The MuJoCo models that come with learnling, and how a built-in task is scored on any model."""

from pathlib import Path

from learnling.choices import unknown

FOLDER = Path(__file__).parent


def shipped(name: str) -> Path:
    files = {path.stem: path for path in FOLDER.glob("*.xml")}
    files["laserbeam"] = files["servobeam"]
    if name not in files:
        raise unknown("model", name, files)
    return files[name]
