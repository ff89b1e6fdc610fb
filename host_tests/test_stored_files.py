"""What users have stored must open in every later release. Never write these files again."""

import shutil
import zlib
from array import array
from pathlib import Path
from random import Random

import pytest

from learnling import Box, Discrete, Refusal
from learnling.agents.general import General
from learnling.storage.files import Files
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from support.commands import learnling_json
from support.pairings import PAIRINGS
from support.robots import power_up
from support.wired import store_of

STORED = Path(__file__).parent / "data" / "trained-1"
BEFORE_REPLAY = Path(__file__).parent / "data" / "general-1"
SKILLED = {"arm": ("score", 35), "beam": ("full_length_share", 0.5), "crawler": ("score", 600)}


@pytest.mark.parametrize(("task", "agent"), PAIRINGS)
def test_a_checkpoint_opens_with_the_defaults_and_keeps_its_skill(task, agent):
    recipe = Recipe(task, agent, load=STORED / f"{agent}-{task}.ckpt")
    rig = build_rig(recipe, {}, 0)
    rig.evaluation_episodes = 4
    run = simulate(recipe, rig)
    assert run.checkpoint == recipe.load.read_bytes()
    figure, least = SKILLED[task]
    assert run.results[figure] >= least


def test_a_robot_resumes_with_its_weights_settings_and_calibration(tmp_path, monkeypatch):
    shutil.copytree(STORED / "learnling_saves", tmp_path / "learnling_saves")
    monkeypatch.chdir(tmp_path)
    robot = power_up(monkeypatch, "beam")
    assert zlib.crc32(robot.agent.weights) == 869052493
    assert robot.get("effort") == 0.5
    assert list(robot.task.travel[2:]) == [102, 922, 101, 921]


def test_general_resumes_from_a_save_made_before_it_had_replay(tmp_path, monkeypatch):
    shutil.copytree(BEFORE_REPLAY / "learnling_saves", tmp_path / "learnling_saves")
    monkeypatch.chdir(tmp_path)
    session = Recipe("beam", "general", {"effort": 5}).build()
    store, agent, luck = store_of(session, Files("general-beam")), session.agent, Random(0)
    store.scan()
    store.load_tuning()
    store.load()
    assert (agent.alpha, agent.settling, agent.effort) == (0.125, 77, 5)
    agent.learning = False
    places = (array("h", [luck.randint(-1024, 1024) for _ in range(4)]) for _ in range(300))
    assert zlib.crc32(array("h", map(agent.start, places))) == 1567857858


def test_generals_tables_keep_their_layout_for_any_spaces_and_budget():
    luck, layouts = Random(0), []
    for _ in range(150):
        inputs, size = luck.randint(1, 8), luck.randint(1, 4)
        box = Box([0] * inputs, [luck.choice((1, 3, 9, 1000)) for _ in range(inputs)])
        actions = luck.choice((Discrete(2 * size), Box([0] * size, [9] * size)))
        budget = luck.choice((luck.randint(200, 1500), 8192, luck.randint(1500, 12000)))
        try:
            agent = General(box, actions, budget=budget)
            layouts.append((agent.layout(), len(agent.weights)))
        except Refusal as refusal:
            layouts.append(str(refusal))
    assert zlib.crc32(repr(layouts).encode()) == 409833882


def test_a_discrete_world_that_was_learned_on_tiles_keeps_them():
    words = ("CliffWalking-v1", "--episodes", 0, "--load", BEFORE_REPLAY / "cliff.ckpt")
    assert learnling_json("gym", *words)["runs"][0]["score"] == -17
