"""The agents, by name. Each is the class of that name, capitalised, in the module of that name."""

from learnling import load
from learnling.native import TYPE_CHECKING
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Agent


def best_for(
    observations: Box, actions: "Box | Discrete", balancing: bool = False, continuing: bool = False
) -> str:
    """The agent that `auto` stands for."""
    if hasattr(actions, "joints"):  # ServoSteps, which other robots need not load
        return "gait" if continuing else "pointer"
    regulating = balancing or observations.set_points
    return "balancer" if regulating and fits_balancer(observations, actions) else "general"


def fits_balancer(observations: Box, actions: "Box | Discrete") -> bool:
    """A set point is no input of its model, but one input will do if it has one."""
    inputs = observations.size - len(observations.set_points)
    if not isinstance(actions, Box) or actions.size > 4:
        return False
    return observations.size >= 2 and inputs <= (6 if actions.size == 1 else 8)


def agent_class(name: str) -> "type[Agent]":
    found: type[Agent] = load("agents." + name, name[0].upper() + name[1:])
    return found
