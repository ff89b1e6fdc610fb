"""Every agent, with a built-in task that it serves."""

from learnling_tools.bench.subjects import every_pairing

PAIRINGS = [(recipe.task, recipe.agent) for recipe in every_pairing()]
