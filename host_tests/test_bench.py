"""`learnling bench` measures on every target. No time is asserted, only that there is one."""

import pytest

from learnling_tools.bench import parts, subjects
from learnling_tools.project.recipe import Recipe
from support.commands import learnling, learnling_json, refusal


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(parts, "every_pairing", lambda: [Recipe("arm", "paper")])
    monkeypatch.setattr(parts, "on_mountain_car", lambda _: subjects.on_mountain_car(60))


@pytest.mark.parametrize(
    "runtime",
    [
        "cpython",
        pytest.param("micropython", marks=pytest.mark.tier("micropython")),
        pytest.param("pico", marks=pytest.mark.tier("pico")),
        pytest.param("avr", marks=pytest.mark.tier("avr-gcc", "simavr")),
    ],
)
def test_each_target_reports_its_steps_and_the_yardstick(runtime):
    found = learnling_json("bench", "steps", "yardstick", "--runtime", runtime)
    (row,) = found["steps"]
    assert (row["name"], row["agent_bytes"]) == ("paper on arm", 282)
    assert {f"{runtime} mean_us", f"{runtime} worst_us"} <= set(row)
    assert ["ratio" in row for row in found["yardstick"]] == [True] * (runtime != "avr")


def test_the_table_gives_robot_time_to_learn():
    status, out, _ = learnling("bench", "learning", "--runtime", "cpython")
    assert status == 0
    assert "On cpython; not on native, micropython, pico" in out
    assert out.splitlines()[-1].startswith("paper on arm")


def test_the_sizes_span_inputs_actions_and_budgets(monkeypatch):
    monkeypatch.setattr(subjects, "STEPS", 3)
    agents = [subject.agent for subject in subjects.every_size()]
    assert {agent.observations.size for agent in agents} >= {1, 8}
    assert {getattr(agent.actions, "count", 0) for agent in agents} >= {2, 32}
    assert (
        min(agent.size() for agent in agents) <= 256 < 32768 < max(agent.size() for agent in agents)
    )


def test_an_unknown_part_gets_the_nearest():
    assert "Did you mean 'sizes'?" in refusal("bench", "size")
