"""Every agent, with a built-in task that it serves."""

PAIRINGS = [
    ("arm", "paper"),
    ("arm", "pointer"),
    ("arm", "sarsa"),
    ("beam", "balancer"),
    ("beam", "general"),
    ("beam", "reinforce"),
    ("beam", "srv"),
    ("beam", "ssr"),
    ("crawler", "gait"),
]
