"""Put a task and an agent together from their names and settings."""

from learnling import load
from learnling.agent import Agent
from learnling.agents import agent_class, best_for
from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.runtime.session import Session
from learnling.task import Task


def assemble(
    task_type: "type[Task]",
    agent: str,
    seed: int,
    settings: "dict[str, float]",
    agent_type: "type[Agent] | None" = None,
    traced: bool = False,
) -> Session:
    """Each setting goes to the task if it has one of that name, else to the agent."""
    if agent == "auto":
        agent = best_for(
            task_type.observations, task_type.actions, task_type.balancing, task_type.continuing
        )
    agent_type = agent_type or agent_class(agent)
    of_task = [parameter.name for parameter in task_type.PARAMETERS]
    known = of_task + [parameter.name for parameter in agent_type.PARAMETERS]
    for name in of_task:
        if known.count(name) > 1:
            raise Refusal(f"{agent} has a setting named {name} too: rename the task's")
    for name in settings:
        if name not in known:
            raise unknown("setting", name, known)
    task = task_type(seed, **{name: settings[name] for name in settings if name in of_task})
    rest = {name: settings[name] for name in settings if name not in of_task}
    learner = agent_type(task.observations, task.actions, seed, **rest)
    learner.continuing = task.continuing
    learner.take_time()
    session = Session(task, learner)
    if traced:
        load("trace.recorder", "recorder_of")(session).marking = True
    return session
