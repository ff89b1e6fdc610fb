"""All that the protocol says and understands, as one string of bytes that can stay in flash."""

from learnling.buffers import table
from learnling.native import Buffer, const
from learnling.storage.tuning import Tuning

# In a phrase, FIELD and the byte after it stand for a number.
FIELD = const(1)
HEX = const(2)  # stands for the checkpoint's next bytes
EPISODES_FIELD = const(3)  # those before it are the runner's report
OVERRUNS_FIELD = const(4)
SETTING_FIELD = const(5)  # plus the setting's index
NAME_AT = const(8)  # in a setting's phrase

_phrases: "list[str]" = []


def _add(texts: "tuple[str, ...] | list[str]", ending: str) -> int:
    """A phrase is known by its place in the table. Returns that of the first of these."""
    _phrases.extend(text + ending for text in texts)
    return len(_phrases) - len(texts)


def _command(word: str) -> int:
    return _add((word,), " ")


def _lines(*texts: str) -> int:
    return _add(texts, "\r\n")


# Those before GET stand alone.
STATUS = _command("status")
LIST = _command("list")
PAUSE = _command("pause")
PULL = _command("pull")
SAVE = _command("save")
FORGET = _command("forget")
PUSH = _command("push")
END = _command("end")
HELP = _command("help")
GET = _command("get")
SET = _command("set")
LEARN = _command("learn")
EVALUATE = _command("evaluate")
DATA = _command("data")
TRACE = _command("trace")  # plus the tracer's source
_add(("recall", "columns", "cause"), " ")
COMMANDS = len(_phrases)

_findings = ("foreign", "damaged", "newer", "not a checkpoint")  # from 1 up

OK = _lines("ok")
USAGE = _lines(
    "help learn [N [STEPS]], evaluate [N [STEPS]], pause, status, list, get NAME, "
    "set NAME VALUE, save, forget, pull, push"
)
UNKNOWN_COMMAND = _lines("error unknown command: type help")
GARBLED = _lines("error garbled or overlong line")
UNKNOWN_SETTING = _lines("error unknown setting: type list")
FIXED = _lines("error that setting is fixed")
BAD_VALUE = _lines("error not a value in that setting's range")
BAD_COUNT = _lines("error give whole numbers from 1 up")
NO_TRANSFER = _lines("error no transfer under way")
NO_STORAGE = _lines("error this build cannot save")
ROW = _lines("data \2")
# Plus the store's trouble.
REFUSED = _lines(*["error " + each for each in _findings + ("storage is full or worn",)]) - 1
WARNING = _lines(*[f"warning {each} in storage: save overwrites it" for each in _findings]) - 1
_lines("warning not saved: storage is full or worn")
# Plus 0 paused, 1 learning, 2 evaluating.
STATE = _lines(
    *[
        "status {} " + state + " episodes \1\3 overruns \1\4"
        for state in ("paused", "learning", "evaluating")
    ]
)
# Plus 1 for learning, plus 2 for a true end.
EPISODE = _lines(
    *[
        f"episode \1\0 {phase} steps \1\1 return \1\2 {ending}"
        for ending in ("limit", "ended")
        for phase in ("eval", "learn")
    ]
)
SETTING = len(_phrases)  # plus the setting's index


def compose(tuning: Tuning) -> "tuple[bytes, Buffer]":
    """The text, and where in it each phrase starts."""
    texts = [text.format(f"{tuning.task.name} {tuning.agent.name}") for text in _phrases]
    for index, parameter in enumerate(tuning.parameters):
        low, high = parameter.ordinary(parameter.low), parameter.ordinary(parameter.high)
        span = "fixed" if parameter.fixed else f"from {low} to {high}"
        texts.append(f"setting {parameter.name} \1{chr(SETTING_FIELD + index)} {span}\r\n")
    phrases = [text.encode() for text in texts]
    starts = table("H", (0,))
    for phrase in phrases:
        starts.append(starts[-1] + len(phrase))
    return b"".join(phrases), starts
