"""All that the protocol says and understands, as one string of bytes that can stay in flash."""

from learnling.buffers import table
from learnling.native import Buffer, const
from learnling.storage.tuning import Tuning

# The commands come first. Where the protocol names a phrase, it is by its place in this order.
_COMMANDS = "status list pause pull save forget push end help get set learn evaluate data"
OK = const(14)
HELP = const(15)
UNKNOWN_COMMAND = const(16)
GARBLED = const(17)
UNKNOWN_SETTING = const(18)
FIXED = const(19)
BAD_VALUE = const(20)
BAD_COUNT = const(21)
NO_TRANSFER = const(22)
NO_STORAGE = const(23)
DATA = const(24)
REFUSED = const(24)  # plus the finding
WARNING = const(29)  # plus the store's trouble
STATUS = const(35)  # plus 0 paused, 1 learning, 2 evaluating
EPISODE = const(38)  # plus 1 for learning, plus 2 for a true end
SETTING = const(42)  # plus the setting's index
NAME_AT = const(8)  # in a setting's phrase

# In a phrase, FIELD and the byte after it stand for a number.
FIELD = const(1)
HEX = const(2)  # stands for the checkpoint's next bytes
EPISODES_FIELD = const(3)  # those before it are the runner's report
OVERRUNS_FIELD = const(4)
SETTING_FIELD = const(5)  # plus the setting's index


def compose(tuning: Tuning) -> "tuple[bytes, Buffer]":
    """The text, and where in it each phrase starts."""
    findings = ("foreign", "damaged", "newer", "not a checkpoint")
    robot = f"{tuning.task.name} {tuning.agent.name}"
    lines = [
        "ok",
        "help learn [N [STEPS]], evaluate [N [STEPS]], pause, status, list, get NAME, "
        "set NAME VALUE, save, forget, pull, push",
        "error unknown command: type help",
        "error garbled or overlong line",
        "error unknown setting: type list",
        "error that setting is fixed",
        "error not a value in that setting's range",
        "error give whole numbers from 1 up",
        "error no transfer under way",
        "error this build cannot save",
        "data \2",
    ]
    lines += ["error " + finding for finding in findings] + ["error storage is full or worn"]
    lines += [f"warning {finding} in storage: save overwrites it" for finding in findings]
    lines += ["warning not saved: storage is full or worn"]
    lines += [
        f"status {robot} {state} episodes \1\3 overruns \1\4"
        for state in ("paused", "learning", "evaluating")
    ]
    lines += [
        f"episode \1\0 {phase} steps \1\1 return \1\2 {ending}"
        for ending in ("limit", "ended")
        for phase in ("eval", "learn")
    ]
    for index, parameter in enumerate(tuning.parameters):
        low, high = parameter.ordinary(parameter.low), parameter.ordinary(parameter.high)
        span = "fixed" if parameter.fixed else f"from {low} to {high}"
        lines.append(f"setting {parameter.name} \1{chr(SETTING_FIELD + index)} {span}")
    phrases = [(word + " ").encode() for word in _COMMANDS.split()]
    phrases += [(line + "\r\n").encode() for line in lines]
    starts = table("H", (0,))
    for phrase in phrases:
        starts.append(starts[-1] + len(phrase))
    return b"".join(phrases), starts
