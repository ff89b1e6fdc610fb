"""The agents, by name."""

from learnling import load
from learnling.choices import unknown
from learnling.native import TYPE_CHECKING
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Agent

# Each is the class of that name, capitalised, in the module of that name.
NAMES = (
    "balancer",
    "gait",
    "general",
    "mpc",
    "paper",
    "pointer",
    "reinforce",
    "sarsa",
    "srv",
    "ssr",
)


def best_for(
    observations: Box, actions: "Box | Discrete", balancing: bool = False, continuing: bool = False
) -> str:
    """The agent that `auto` stands for."""
    if hasattr(actions, "joints"):  # ServoSteps, which other robots need not load
        return "gait" if continuing else "pointer"
    one_command = isinstance(actions, Box) and actions.size == 1
    return "balancer" if balancing and one_command and 2 <= observations.size <= 6 else "general"


def agent_class(name: str) -> "type[Agent]":
    if name not in NAMES:
        raise unknown("agent", name, NAMES + ("auto",))
    found: type[Agent] = load("agents." + name, name[0].upper() + name[1:])
    return found
