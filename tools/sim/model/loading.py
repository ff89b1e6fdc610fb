"""Compile a model's file, or say in one line why it will not do."""

from collections.abc import Iterable
from pathlib import Path

import mujoco

from learnling.errors import Refusal

OLDEST_VERSION = 4
TIMESTEPS = (1e-6, 1.0)


def load(path: Path) -> mujoco.MjModel:
    if int(mujoco.__version__.split(".")[0]) < OLDEST_VERSION:
        raise Refusal(f"MuJoCo {mujoco.__version__} is too old: pip install --upgrade mujoco")
    if not path.is_file():
        raise Refusal(f"{path}: No such file")
    _silence_log()
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
    except UnicodeError:
        raise Refusal(f"{path} is not UTF-8 text: save it again with that encoding") from None
    except (ValueError, mujoco.FatalError) as error:
        lines = (line.strip(" :.") for line in str(error).splitlines())
        raise Refusal(f"MuJoCo cannot load {path}: {'. '.join(filter(None, lines))}") from None
    if not TIMESTEPS[0] <= model.opt.timestep <= TIMESTEPS[1]:
        raise Refusal(f"{path}: timestep must be from 1 µs to 1 s, not {model.opt.timestep:g} s")
    for flag, elements in (("sensor", "sensors"), ("actuation", "actuators")):
        if model.opt.disableflags & getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}").value:
            raise Refusal(f'{path} has its {elements} turned off: remove {flag}="disable"')
    return model


def _silence_log() -> None:
    """Or MuJoCo would leave a file in the user's folder. `World` reports what goes wrong."""
    config = mujoco.MjLogConfig.get()
    config.logto_file = config.logto_console = False
    config.set()


def number_of(model: mujoco.MjModel, kind: str, name: str) -> int | None:
    """The index of the "sensor", "actuator" or other element of that name."""
    number: int = mujoco.mj_name2id(model, mujoco.mju_str2Type(kind), name)
    return number if number >= 0 else None


def user_numbers(row: Iterable[float], count: int) -> list[float]:
    """An element's `user` attribute, in which 0 stands for whatever was left out."""
    return [*map(float, row), *[0.0] * count][:count]
