"""How good each kind of agent thinks an observation is. Only pictures need this, so it is here."""

import math
from functools import singledispatch

from learnling.agent import Agent
from learnling.agents.actor_critic import ActorCritic
from learnling.agents.balancer import Balancer
from learnling.agents.gait import Gait
from learnling.agents.general import General
from learnling.agents.mpc import Mpc
from learnling.agents.paper import Paper
from learnling.agents.pointer import Pointer
from learnling.agents.sarsa import Sarsa
from learnling.buffers import ZERO


@singledispatch
def value_of(agent: Agent, action: int) -> float:
    """Call this right after `start` has returned the action. Each agent has its own unit."""
    return math.nan  # its maps show only the policy


@value_of.register
def _(agent: Sarsa, action: int) -> float:
    return sum(agent.weights[tile + action] for tile in agent.active)


@value_of.register
def _(agent: Paper, action: int) -> float:
    return agent.value(agent.last.state, action)


@value_of.register
def _(agent: Pointer, action: int) -> float:
    return agent.map.belief(agent.map.here())


@value_of.register
def _(agent: Gait, action: int) -> float:
    return agent.values[agent.taken // agent.count]


@value_of.register
def _(agent: ActorCritic, action: int) -> float:
    return agent.critic.output()


@value_of.register
def _(agent: General, action: int) -> float:
    returns = agent.returns
    return returns.value(returns.slot * agent.head.outputs)


@value_of.register
def _(agent: Mpc, action: int) -> float:
    """The reward that it expects here."""
    return agent.model.predict(agent.model.reward)


@value_of.register
def _(agent: Balancer, action: int) -> float:
    """Less the root of the cost to go."""
    plan, terms = agent.regulator.plan, agent.regulator.terms[::-1]
    rows = (
        sum((plan.store[origin + at] - ZERO) * terms[at] for at in range(row, len(terms)))
        for row, origin in enumerate(plan.origins)
    )
    return -math.hypot(*rows)
