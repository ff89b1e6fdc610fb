"""The C between Python and the translated code: a thunk for each driver, and one for each entry."""

from collections.abc import Mapping

from learnling.runtime import linking

from ..translate import CFunction, Entry, Instance

HOT = ("agent_step",)  # the entries that are built for speed

_PLACES = {
    name: value for name, value in vars(linking).items() if name.isupper() and type(value) is int
}
_MOST_ARGUMENTS = 3  # with more, a MicroPython closure would allocate

_OBSERVE = "take_observation(state, arguments[{}], FIELD(agent_observation));"
_REWARD = "int32_t reward = take_reward(state, arguments[0]);"
_LEARNING = "state->agent_learning = is_learning(GIVEN(AGENT));"
_SETTINGS = "copy_from(GIVEN(SETTINGS), 'i', FIELD(agent_settings));"
_ONE_OUTPUT = ["return from_number(state->agent_action[0]);"]
_OUTPUTS = [
    "copy_to(GIVEN(ACTION), FIELD(agent_action));",
    "return retained(GIVEN(ACTION));",
]


def _function(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *(f"    {line}" for line in ["RECALL(state);", *lines]), "}"])


def _driver(driver: CFunction, place: int) -> str:
    names = [f"argument_{at}" for at in range(len(driver.parameters))]
    declared = ", ".join(
        ["State *state", *map("{} {}".format, driver.parameters, names, strict=False)]
    )
    assert len(names) <= _MOST_ARGUMENTS
    numbers = ", ".join([*names, *["UNUSED"] * (_MOST_ARGUMENTS - len(names))])
    answers = int(driver.result != "void")
    line = (
        f"{'return ' * answers}drive(state, {numbers}, DRIVER({place}, {len(names)}, {answers}));"
    )
    return _function(f"INLINE {driver.result} {driver.name}({declared})", [line])


def _agent_thunks(outputs: int) -> dict[str, list[str]]:
    act = _ONE_OUTPUT if outputs == 1 else _OUTPUTS
    return {
        "agent_step": [_REWARD, _OBSERVE.format(1), _LEARNING, "agent_step(state, reward);", *act],
        "agent_start": [_OBSERVE.format(0), _LEARNING, "agent_start(state);", *act],
        "agent_skip": [_OBSERVE.format(0), _LEARNING, "agent_skip(state);", *act],
        "agent_end": [_REWARD, _LEARNING, "agent_end(state, reward);", "return NONE;"],
        "agent_retune": [_SETTINGS, "agent_retune(state);", "return NONE;"],
    }


def _plain_thunk(name: str, entry: Entry) -> list[str]:
    count = sum(isinstance(each, str) for each in entry.arguments)
    assert count <= _MOST_ARGUMENTS
    given = ", ".join(["state", *(f"to_number(arguments[{at}])" for at in range(count))])
    if entry.result == "void":
        return [f"{name}({given});", "return NONE;"]
    return [f"return from_number({name}({given}));"]


def given_count(drivers: list[CFunction]) -> int:
    return linking.FIRST_DRIVER + len(drivers)


def unit(
    instance: Instance, entries: Mapping[str, Entry], drivers: list[CFunction], outputs: int
) -> str:
    """One C file, for either interpreter. Entry 0 gives it an object, and the rest follow."""
    facts = _PLACES | {"GIVEN_COUNT": given_count(drivers), "MOST_ARGUMENTS": _MOST_ARGUMENTS}
    thunks = [_driver(each, place) for place, each in enumerate(drivers, linking.FIRST_DRIVER)]
    cases = ["switch (entry) {", "case 0:", "    GIVEN(to_number(arguments[0])) = arguments[1];"]
    cases.append("    return NONE;")
    special = _agent_thunks(outputs)
    for number, (name, entry) in enumerate(entries.items(), 1):
        lines = special.get(name) or _plain_thunk(name, entry)
        if name in HOT:
            # Inlined into dispatch, the agent would be built for size.
            head = f"static __attribute__((noinline)) Object call_{name}"
            thunks.append(_function(f"{head}(State *state, const Object *arguments)", lines))
            lines = [f"return call_{name}(state, arguments);"]
        cases += [f"case {number}: {{", *(f"    {line}" for line in lines), "}"]
    # Inlined, it could look for the state before its caller has set it.
    dispatch = "SMALL __attribute__((noinline)) Object dispatch"
    dispatch += "(State *state, int entry, const Object *arguments)"
    return "\n\n".join(
        [
            instance.source,
            "#include <stddef.h>",
            "\n".join(f"#define {name} {value}" for name, value in facts.items()),
            "#include INTERPRETER",
            *thunks,
            _function(dispatch, [*cases, "}", "__builtin_unreachable();"]) + "\n",
        ]
    )
