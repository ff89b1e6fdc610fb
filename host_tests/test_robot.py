import errno
import re
from pathlib import Path

import pytest

import learnling.runtime.startup
from learnling import Refusal, Robot
from learnling_tools.project.recipe import Recipe, checkpoint_of
from support.commands import on_micropython
from support.robots import outputs_are_off, power_up
from support.unix_board import BOOT, MAKE_ROBOT

SAVES = Path("learnling_saves")


@pytest.fixture
def wake(tmp_path, monkeypatch):
    """Each call is a power cycle."""
    monkeypatch.chdir(tmp_path)
    return lambda *given, **settings: power_up(monkeypatch, *given, **settings)


def saved_files():
    return {path.name: path.read_bytes() for path in SAVES.iterdir()}


def test_help_names_every_method(wake, capsys):
    robot = wake()
    robot.help()
    methods = {name for name in vars(Robot) if callable(getattr(Robot, name)) and name[0] != "_"}
    methods -= {"controller", "in_python"}  # for runtime.startup
    assert methods - set(re.findall(r"(\w+)\(", capsys.readouterr().out)) == {"help"}
    assert "help()" in repr(robot)


def test_off_a_board_it_points_to_the_simulator():
    with pytest.raises(Refusal, match="learnling repl"):
        Robot()


def test_weights_and_settings_survive_a_power_cycle_unasked(wake):
    robot = wake("arm", "paper")
    robot.learn(2, steps=10)
    assert outputs_are_off(robot)
    robot.set(alpha=0.35, epsilon=0)
    woken = wake("arm", "paper")
    assert woken.agent.weights == robot.agent.weights
    assert len(set(woken.agent.weights)) > 1
    assert (woken.get("alpha"), woken.agent.epsilon) == (0.35, 0)


def test_no_watchdog_is_armed(wake):
    """MicroPython cannot disarm one, so it would reset the board at the prompt."""
    robot = wake()
    robot.chip.WDT = lambda *_, **__: pytest.fail("armed")
    robot.learn(1, 3)


@pytest.mark.tier("micropython")
def test_every_call_works_on_micropython_and_leaves_no_help_in_memory(tmp_path):
    script = f"""{BOOT}
import os, learnling.runtime.startup
os.chdir({str(tmp_path)!r})
learnling.runtime.startup.time = sys.modules["machine"]
{MAKE_ROBOT}
robot.help()
robot.selftest()
robot.set(alpha=0.125)
robot.learn(3)
robot.policy()
robot.save("a.ckpt")
robot.forget()
robot.load("a.ckpt")
robot.evaluate(1)
loop = ("learnling.repl.controller", "learnling.repl.objects")
print([name for name in sys.modules if name.startswith("learnling.repl.") and name not in loop])
{MAKE_ROBOT}
robot.list()
print(robot.runner.store.checkpoint.dump() == open("a.ckpt", "rb").read())
"""
    out = on_micropython(tmp_path, script)
    for words in ("led raises cell", "Passed", "155 |", "4 eval", "\n[]\n", "0.125", "\nTrue"):
        assert words in out


def test_a_long_run_is_saved_between_episodes_with_the_motor_off(wake):
    robot = wake("beam")
    files, saves = robot.runner.store.medium, []
    write = files.write

    def watched(slot, offset, byte):
        assert outputs_are_off(robot)
        saves.append(robot.runner.running)
        write(slot, offset, byte)

    files.write = watched
    robot.learn(6, steps=300)
    assert 1 <= sum(saves) // robot.runner.store.size <= 3


def test_list_shows_value_range_and_meaning(wake, capsys):
    wake("arm", "sarsa", tilings=4).list()
    out = capsys.readouterr().out
    assert re.search(r"lam +0\.9 +0\.0 to 1\.0 +trace decay", out)
    assert re.search(r"tilings +4 +fixed", out)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"gamma": 2}, "from 0.0 to 1.0"),
        ({"gamma": "0.5"}, "from 0.0 to 1.0"),
        ({"gama": 0.5}, "choose from .*gamma"),
        ({"tilings": 2}, r"Robot\(tilings=2\)"),
    ],
)
def test_one_bad_setting_leaves_all_of_them(wake, values, words):
    robot = wake("arm", "sarsa")
    with pytest.raises(Refusal, match=words):
        robot.set(alpha=0.1, **values)
    assert robot.get("alpha") == 0.5


@pytest.mark.parametrize("given", [(-1,), (0,), (2.5,), ("3",), (1, 0)])
def test_a_bad_count_moves_nothing(wake, given):
    robot = wake()
    with pytest.raises(Refusal, match="whole numbers"):
        robot.learn(*given)
    assert robot.circuit.microseconds == 0


def test_the_policy_shows_what_was_learned_and_changes_nothing(wake, capsys):
    robot = wake("arm", "paper")
    robot.agent.weights[128] += 99  # the base up, the elbow down, the LED on
    robot.agent.weights[129] -= 99
    robot.agent.weights[130] += 99
    before = list(robot.agent.weights)
    robot.policy()
    assert capsys.readouterr().out.count("+-*") == 81
    assert list(robot.agent.weights) == before
    wake("beam").policy(across=2, down=3)
    assert "position is held at 0" in capsys.readouterr().out
    with pytest.raises(Refusal, match="from 0 to 2"):
        robot.policy(3)


def test_save_load_and_forget(wake):
    robot = wake("arm", "paper")
    blank = list(robot.agent.weights)
    with pytest.raises(Refusal, match="nothing has been saved"):
        robot.load()
    robot.learn(1, 10)
    learned = list(robot.agent.weights)
    robot.save("good.ckpt")
    assert list(Recipe("arm", "paper", load=Path("good.ckpt")).build().agent.weights) == learned
    robot.forget()
    assert list(wake("arm", "paper").agent.weights) == blank
    robot.load("good.ckpt")
    assert list(wake("arm", "paper").agent.weights) == learned
    robot.agent.weights[0] = 0
    robot.load()
    assert list(robot.agent.weights) == learned


def test_a_wrong_file_is_neither_loaded_nor_overwritten(wake):
    robot = wake()
    Path("main.py").write_text("print('mine')")
    for action, path in ((robot.load, "main.py"), (robot.save, "main.py"), (robot.load, "none")):
        with pytest.raises(Refusal, match=path):
            action(path)
    assert Path("main.py").read_text() == "print('mine')"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[:99] + b"?" + data[100:], "is damaged"),
        (lambda data: data[:99], "is damaged"),
        (lambda data: data[:5] + b"\2" + data[6:], "is from a newer learnling"),
        (lambda data: b"some text of the user's", "is not a learnling checkpoint"),
        (lambda data: data[:2] + checkpoint_of(Recipe("beam").build()).dump(), "is foreign"),
    ],
)
def test_a_refused_save_is_named_and_kept_while_saving_goes_on(wake, capsys, spoil, words):
    robot = wake("arm", "paper")
    robot.learn(1, 5)
    older = list(robot.agent.weights)
    robot.learn(1, 5)
    newest = SAVES / "paper-arm.1"
    spoilt = spoil(newest.read_bytes())
    newest.write_bytes(spoilt)
    robot = wake("arm", "paper")
    assert f"{newest} {words}" in capsys.readouterr().out
    assert list(robot.agent.weights) == older
    for _ in range(3):
        robot.learn(1, 5)
    robot.save()
    assert newest.read_bytes() == spoilt
    assert wake("arm", "paper").agent.weights == robot.agent.weights


def test_two_layouts_keep_their_own_weights(wake):
    learned = {}
    for tilings in (1, 2, 1, 2):
        robot = wake("arm", "sarsa", tilings=tilings, tiles=2)
        assert list(robot.agent.weights) == learned.get(tilings, list(robot.agent.weights))
        for _ in range(2):
            robot.learn(1, 5)
        learned[tilings] = list(robot.agent.weights)


def test_saving_goes_on_through_any_number_of_layouts_and_none_is_lost(wake, capsys):
    learned = {}
    for tiles in (*range(1, 21), 1, 20, 7):
        capsys.readouterr()
        robot = wake("arm", "sarsa", tilings=1, tiles=tiles, budget=1000 + 100 * tiles)
        assert len(capsys.readouterr().out.splitlines()) <= 4
        assert list(robot.agent.weights) == learned.get(tiles, list(robot.agent.weights))
        robot.learn(1, 5)
        robot.save()
        learned[tiles] = list(robot.agent.weights)
    assert len(saved_files()) == 40


def test_two_robots_at_one_prompt_do_not_save_over_each_other(wake):
    robots = [wake("arm", "sarsa", tilings=tilings, tiles=2) for tilings in (1, 2)]
    for robot in 2 * robots:
        robot.learn(1, 5)
    for tilings, robot in enumerate(robots, 1):
        assert wake("arm", "sarsa", tilings=tilings, tiles=2).agent.weights == robot.agent.weights


def test_a_full_file_system_is_reported_and_costs_no_earlier_save(wake, monkeypatch, capsys):
    robot = wake("arm", "paper")
    robot.learn(1, 5)
    before = saved_files()

    def full(path, mode):
        if "w" in mode:
            raise OSError(errno.ENOSPC)
        return open(path, mode)

    with monkeypatch.context() as patch:
        patch.setattr("learnling.storage.files.open", full, raising=False)
        robot.learn(2, 5)
        assert "warning not saved" in capsys.readouterr().out
        with pytest.raises(Refusal, match="full"):
            robot.save()
    assert saved_files() == before
    robot.save()
    assert wake("arm", "paper").agent.weights == robot.agent.weights


def test_deployed_weights_count_once_and_the_replaced_ones_are_kept(wake, monkeypatch):
    monkeypatch.setattr(learnling.runtime.startup, "INITIAL", "initial.ckpt")
    robot = wake("arm", "paper")
    robot.learn(1, 5)
    own = robot.runner.store.checkpoint.dump()
    robot.agent.weights[0] = 7
    Path("initial.ckpt").write_bytes(robot.runner.store.checkpoint.dump())
    robot = wake("arm", "paper")
    assert robot.agent.weights[0] == 7
    assert saved_files()["paper-arm.replaced"] == own
    robot.learn(1, 5)
    assert wake("arm", "paper").agent.weights == robot.agent.weights
