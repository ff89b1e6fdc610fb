"""The agents, by name."""

from learnling import load
from learnling.errors import unknown
from learnling.native import TYPE_CHECKING
from learnling.spaces import Box, Discrete, ServoSteps

if TYPE_CHECKING:
    from learnling.agent import Agent

# Each is the class of that name, capitalised, in the module of that name.
NAMES = ("balancer", "gait", "general", "paper", "pointer", "reinforce", "sarsa", "srv", "ssr")


def best_for(actions: "Box | Discrete", balancing: bool = False, continuing: bool = False) -> str:
    """The agent that `auto` stands for."""
    if isinstance(actions, ServoSteps):
        return "gait" if continuing else "pointer"
    return "balancer" if balancing and isinstance(actions, Box) else "general"


def agent_class(name: str) -> "type[Agent]":
    if name not in NAMES:
        raise unknown("agent", name, NAMES + ("auto",))
    found: type[Agent] = load("agents." + name, name[0].upper() + name[1:])
    return found
