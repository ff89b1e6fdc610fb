"""An agent alone, as a C module inside an Arduino library."""

from importlib.metadata import version
from pathlib import Path

from learnling.agent import Agent
from learnling.spaces import Box

from ...translate import translate
from ...translate.agent_calls import AgentCalls

NAME = "LearnlingAgent"

_PROPERTIES = """\
name={name}
version={version}
author=learnling
maintainer=learnling
sentence=The reinforcement-learning agent {agent}, in integers.
paragraph=Generated C, with no heap and no floating point.
category=Data Processing
url=
architectures=avr
includes={name}.h
"""

_SKETCH = """\
// The agent learns from analog inputs, and is rewarded while pin 2 is pulled to ground.
// Put your robot's sensors, motors and reward into sense(), act() and reward().
#include <{name}.h>

const uint8_t REWARD_PIN = 2;
const uint16_t PERIOD_MS = 100;
const int16_t LOWEST[AGENT_OBSERVATION_LENGTH] = {{{low}}};
const int16_t HIGHEST[AGENT_OBSERVATION_LENGTH] = {{{high}}};

void sense() {{
  for (uint8_t i = 0; i < AGENT_OBSERVATION_LENGTH; i++) {{
    agent_observation[i] = map(analogRead(i % NUM_ANALOG_INPUTS), 0, 1023, LOWEST[i], HIGHEST[i]);
  }}
}}

// {actions}
void act() {{
  for (uint8_t i = 0; i < AGENT_ACTION_LENGTH; i++) {{
    Serial.println(agent_action[i]);
  }}
}}

int16_t reward() {{
  return digitalRead(REWARD_PIN) == LOW ? 1 : -1;
}}

// The agent calls this if it cannot go on. Turn every motor off here.
void learnling_fault(const FLASH char *message) {{
  Serial.println(reinterpret_cast<const __FlashStringHelper *>(message));
  while (true) {{
  }}
}}

void setup() {{
  Serial.begin(115200);
  pinMode(REWARD_PIN, INPUT_PULLUP);
  sense();
  agent_start();
}}

// When an episode ends, call agent_end(reward()), reset the robot, sense(), and agent_start().
void loop() {{
  act();
  delay(PERIOD_MS);
  sense();
  agent_step(reward());
}}
"""


def write_library(agent: Agent, folder: Path) -> Path:
    """Write the library, with the agent's present weights and settings, and return its folder."""
    calls = AgentCalls(agent)
    module = translate(NAME, calls.entries(), calls.shared())
    library = folder / NAME
    source, example = library / "src", library / "examples" / "Learn"
    for each in (source, example):
        each.mkdir(parents=True, exist_ok=True)
    module.write(source)
    properties = _PROPERTIES.format(name=NAME, version=version("learnling"), agent=agent.name)
    (library / "library.properties").write_text(properties, encoding="utf-8")
    sketch = example / "Learn.ino"
    if not sketch.exists():  # it is there to be edited
        sketch.write_text(_sketch(agent), encoding="utf-8")
    return library


def _sketch(agent: Agent) -> str:
    space = agent.actions
    if isinstance(space, Box):
        bounds = ", ".join(
            f"{low} to {high}" for low, high in zip(space.low, space.high, strict=True)
        )
        actions = f"The action's values run from {bounds}."
    else:
        actions = f"The action is one number, from 0 to {space.count - 1}."
    low, high = (
        ", ".join(map(str, side)) for side in (agent.observations.low, agent.observations.high)
    )
    return _SKETCH.format(name=NAME, low=low, high=high, actions=actions)
