"""A MuJoCo model as a rig. MuJoCo is optional, so this folder is imported only when it is used."""

import importlib.util

from learnling.errors import Refusal

if not importlib.util.find_spec("mujoco"):
    raise Refusal("a MuJoCo model needs MuJoCo: pip install mujoco-core")
