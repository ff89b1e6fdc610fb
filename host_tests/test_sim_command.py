"""`learnling sim` as a user meets it."""

import csv
import itertools
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image

from learnling_tools.project.recipe import Recipe
from learnling_tools.report.files import EARLIER, publish
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from support.commands import learnling, learnling_json, refusal
from support.folders import contents, put


def test_the_summary_sets_the_score_beside_the_best_possible():
    status, out, err = learnling("sim", "arm")
    assert (status, err) == (0, "")
    score, best = (line.split() for line in out.splitlines()[2:4])
    assert score[0] == "score"
    assert best == ["best", "possible", "49.03"]


def test_json_has_a_run_for_each_seed():
    runs = learnling_json("sim", "arm", "--seeds", "4-5", "--episodes", 3)["runs"]
    assert [run["seed"] for run in runs] == [4, 5]
    assert [episode["phase"] for episode in runs[0]["episodes"]] == ["learn"] * 3 + ["eval"] * 50
    assert runs[0]["weights_crc"] != runs[1]["weights_crc"]
    assert runs[1:] == learnling_json("sim", "arm", "--seeds", 5, "--episodes", 3)["runs"]


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "learnling_tools", "sim", "crawler"]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, env=environment, check=True)
    assert "━" in os.read(screen, 1 << 16).decode(errors="replace")


def test_out_leaves_episodes_pictures_and_a_checkpoint_that_loads(tmp_path):
    out = tmp_path / "new" / "folder"
    runs = learnling_json("sim", "arm", "--seeds", "0-1", "--out", out)["runs"]
    with (out / "episodes.csv").open() as file:
        returns = [int(row["return"]) for row in csv.DictReader(file)]
    assert returns == [episode["return"] for run in runs for episode in run["episodes"]]
    for picture in ("curve.png", "maps.png", "robot.gif"):
        assert len(Image.open(out / picture).convert("RGB").getcolors(1 << 20)) > 5
    assert Image.open(out / "robot.gif").n_frames > 20
    (again,) = learnling_json("sim", "arm", "--episodes", 0, "--load", out / "seed-1.ckpt")["runs"]
    assert again["weights_crc"] == runs[1]["weights_crc"]
    assert again["score"] > 47


def test_ctrl_c_keeps_the_seeds_that_had_finished(tmp_path, monkeypatch):
    def interrupted(title, seeds, episodes, run_seed):
        yield run_seed(seeds[0], None)
        raise KeyboardInterrupt

    monkeypatch.setattr("learnling_tools.commands.experiment.sweep", interrupted)
    assert learnling("sim", "crawler", "--seeds", "3-9", "--out", tmp_path)[0] == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["episodes.csv", "seed-3.ckpt"]


def test_several_agents_are_compared_in_one_curve(tmp_path, monkeypatch):
    monkeypatch.setattr("learnling_tools.report.animation.FRAMES", 2)
    agents = ["gait", "sarsa", "general"]
    runs = learnling_json("sim", "crawler", "--agent", ",".join(agents), "--out", tmp_path)["runs"]
    assert [run["agent"] for run in runs] == agents
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([*agents, "curve.png"])
    assert all((tmp_path / agent / "seed-0.ckpt").exists() for agent in agents)


@pytest.fixture
def run_into(monkeypatch):
    """A short run, with empty files for its pictures."""
    for drawing in ("curves.plot_curves", "maps.plot_maps", "animation.animate"):
        monkeypatch.setattr(f"learnling_tools.report.{drawing}", lambda path, *_: path.touch())

    def run(out, *words, command=("sim", "crawler")):
        return learnling(*command, "--episodes", 1, "--out", out, *words)

    return run


def without(files, folder):
    return {name: data for name, data in files.items() if not name.startswith(folder)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["--seeds", 7], []),
        (["--agent", "gait,sarsa"], ["--seeds", 1]),
        (["--seeds", 1], ["--agent", "gait,auto"]),
        (["--agent", "gait,sarsa"], ["--agent", "sarsa,general"]),
    ],
)
def test_a_second_run_moves_the_first_aside_whole(tmp_path, run_into, first, second):
    out, alone = tmp_path / "out", tmp_path / "alone"
    own = {"notes.txt": b"mine", "seed-best.ckpt": b"mine", "gait/notes.txt": b"mine"}
    own |= {"pointer/curve.png": b"another run", "pointer/seed-0.ckpt": b"another run"}
    run_into(out, *first)
    earlier = contents(out)
    put(out, own)
    assert f"is now in {out / EARLIER / '1'}" in run_into(out, *second)[1]
    run_into(alone, *second)
    assert without(contents(out), EARLIER) == contents(alone) | own
    run_into(out)
    assert contents(out / EARLIER / "1") == earlier
    assert contents(out / EARLIER / "2") == contents(alone)


@pytest.mark.parametrize("command", [("sim", "crawler"), ("gym", "CartPole-v1")])
def test_a_run_can_go_on_from_the_one_in_its_folder(tmp_path, run_into, command):
    run_into(tmp_path, command=command)
    first = contents(tmp_path)
    assert run_into(tmp_path, "--load", tmp_path / "seed-0.ckpt", command=command)[0] == 0
    assert contents(tmp_path / EARLIER / "1") == first
    assert contents(tmp_path)["seed-0.ckpt"] != first["seed-0.ckpt"]


def test_a_run_that_fails_leaves_the_one_before(tmp_path, run_into):
    run_into(tmp_path)
    before = contents(tmp_path)
    assert run_into(tmp_path, "--rig", "ambient=0.95", command=("sim", "arm"))[0] == 1
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_a_stop_at_any_move_loses_neither_run(tmp_path, monkeypatch, stop):
    """The program outlives Ctrl-C, and finishes the move. After a kill, the next run does."""
    recipes = [Recipe("crawler", seed=seed) for seed in range(3)]
    runs = [simulate(recipe, build_rig(recipe, {}, 1), "cpython", None) for recipe in recipes]
    batches = [{Path("gait"): runs[:1], Path("sarsa"): runs[:1]}, {Path(): runs[1:]}]
    wholes = []
    for number, batch in enumerate(batches):
        (alone := tmp_path / f"alone-{number}").mkdir()
        publish(alone, batch)
        wholes.append(contents(alone))
    rename = Path.rename
    for moves in itertools.count(1):
        put(out := tmp_path / str(moves), wholes[0])
        left = itertools.count(moves, -1)

        def stopping(path, target, left=left):
            if next(left) == 0:
                raise stop
            return rename(path, target)

        with monkeypatch.context() as patch, suppress(stop):
            patch.setattr(Path, "rename", stopping)
            publish(out, batches[1])
            break
        if stop is KeyboardInterrupt:
            assert without(contents(out), EARLIER) == wholes[1]
        publish(out, batches[0])
        assert [contents(out / EARLIER / number) for number in "12"] == wholes
        assert without(contents(out), EARLIER) == wholes[0]
    assert moves > 7


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("smi arm", "Did you mean 'sim'?"),
        ("sim amr", "Did you mean 'arm'?"),
        ("sim arm --agent sarza", "Did you mean 'sarsa'?"),
        ("sim arm --runtime micropyton", "Did you mean 'micropython'?"),
        ("sim arm --agent sarsa --set alhpa=0.1", "Did you mean 'alpha'?"),
        ("sim arm --rig cellx=3", "Did you mean 'cell_x'?"),
        ("sim arm --agent sarsa --set alpha=7", "alpha must be from 0.0 to 2.0"),
        ("sim arm --agent sarsa --set alpha=nan", "alpha must be from"),
        ("sim arm --agent sarsa --set alpha=inf", "alpha must be from"),
        ("sim arm --agent sarsa --set alpha", "NAME=NUMBER"),
        ("sim arm --agent sarsa --set budget=100", "budget of 100 bytes is too small"),
        ("sim arm --agent ssr", "ssr needs"),
        ("sim beam --agent paper", "paper needs"),
        ("sim arm --seeds 5-2", "N-M"),
        ("sim arm --seeds 0-999999", "at most"),
        ("sim arm --episodes -1", "whole number"),
        ("sim arm --load nowhere.ckpt", "nowhere.ckpt: No such file"),
        ("sim nowhere.py", "nowhere.py: No such file"),
        ("sim arm --rig ambient=0.95 --seeds 0-1", "too bright"),
        ("sim", "TASK"),
    ],
)
def test_bad_input_gets_one_clear_line(words, expected):
    assert expected in refusal(*words.split())


def test_a_missing_micropython_comes_with_its_install_line(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "conda-forge" in refusal("sim", "arm", "--runtime", "micropython")
