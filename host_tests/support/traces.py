"""What a trace must hold."""

from array import array


def require_same_actions(recipe, trace):
    """A fresh agent that is given the trace's rows chooses the trace's actions."""
    agent = recipe.build().agent
    inputs, actions = trace.of_kind("input").values(), trace.of_kind("action").values()
    for row, step in enumerate(trace["step"]):
        observation = array("h", [int(values[row]) for values in inputs])
        thawed = trace["learning"][row] and not agent.learning  # after a save
        agent.learning = bool(trace["learning"][row])
        if trace["ended"][row]:
            agent.end(int(trace["reward"][row]))
            continue
        if thawed or not step:
            action = agent.start(observation)
        elif trace["doubtful"][row]:
            action = agent.skip(observation)
        else:
            action = agent.step(int(trace["reward"][row]), observation)
        chosen = [action] if isinstance(action, int) else list(action)
        assert chosen == [at[row] for at in actions], row
