"""What `auto` is, and the effort that an agent gets, on each board and with saved weights."""

import json
from pathlib import Path

import pytest

from learnling import Box, Discrete, Refusal
from learnling.agents import agent_class
from learnling.runtime import deployed as on_board
from learnling_tools.check.effort import effort_of, workload_at_its_effort
from learnling_tools.check.timing import COMFORTABLE, estimate
from learnling_tools.choice.fitting import Fitter
from learnling_tools.choice.rule import Declared, pick
from learnling_tools.deploy.bundle import SETUP
from learnling_tools.native.accelerator import Accelerator
from learnling_tools.project.recipe import Recipe, checkpoint_of
from learnling_tools.wiring.board import board_named
from support.commands import learnling, learnling_json, refusal
from support.robots import power_up

TASK = """
from learnling import Analog, Box, Motor, Task

STEPS = [0]

class Cart(Task):
    name = "cart"
    parts = (Motor("motor"), Analog("place"))
    observations = Box((0, 0, 0), (1023, 1023, 1023))
    actions = Box((-1024,), (1024,))
    period_ms = {period_ms}
    step_limit = 5

    def reset(self):
        self.tick()

    def step(self, action):
        self.drive.motor = action
        self.tick()
        self.observation[0] = self.sense.place
        {step}
"""
RIG = """
from learnling_tools.sim.rig import Rig

class CartRig(Rig):
    def advance(self, seconds):
        pass

    def read(self, part):
        return self.random.random()
"""
PICO, ESP32 = board_named("pico", "micropython"), board_named("esp32", "micropython")
UNO = board_named("uno", "avr")
SIM = ("sim", "cart.py", "--episodes", 1)


def write_cart(period_ms=100, step="return self.sense.place // 100"):
    Path("cart.py").write_text(TASK.format(period_ms=period_ms, step=step))
    return Recipe("cart.py")


@pytest.fixture(autouse=True)
def cart(tmp_path, monkeypatch):
    """The current folder stands for the board too."""
    monkeypatch.chdir(tmp_path)
    Path("cart_rig.py").write_text(RIG)
    return write_cart()


def checkpoint_by(agent):
    path = Path(f"{agent}.ckpt")
    path.write_bytes(checkpoint_of(Recipe("cart.py", agent).build()).dump())
    return path


def deploy(*words, board="pico"):
    return learnling_json("deploy", "cart.py", "--board", board, "--to", ".", *words)


def deployed_session(monkeypatch, **settings):
    """What Robot(**settings) builds after that deploy."""
    setup = json.loads(Path(SETUP).read_bytes())
    monkeypatch.setattr(on_board, "read", lambda _: setup)
    return on_board.deployed(Recipe("cart.py").task_type(), None, 0, None, settings)[0]


def box(size):
    return Box((-100,) * size, (100,) * size)


def period_for(agent, share, board=PICO, form="native"):
    """The period of which a step at the default effort would take this share."""
    workload = workload_at_its_effort(Recipe("cart.py", agent))
    return max(round(estimate(workload, board, form).worst_us / share / 1000), 1)


@pytest.mark.parametrize(
    ("declared", "agent"),
    [
        (Declared(box(3), box(1)), "mpc"),
        (Declared(box(12), box(4)), "mpc"),
        (Declared(box(2), box(1)), "general"),
        (Declared(box(13), box(1)), "general"),
        (Declared(box(4), box(5)), "general"),
        (Declared(box(4), Discrete(3)), "general"),
        (Declared(box(4), box(1), balancing=True), "balancer"),
        (Declared(box(4), box(2), balancing=True), "balancer"),
        (Declared(box(9), box(2), balancing=True), "mpc"),
    ],
)
def test_the_spaces_decide_where_the_board_can_afford_anything(declared, agent):
    assert pick(Recipe("any"), declared).agent == agent


@pytest.mark.parametrize(
    ("board", "native", "agent", "why"),
    [
        (PICO, True, "mpc", "3 inputs"),
        (PICO, False, "general", "needs machine code"),
        (ESP32, True, "general", "needs machine code"),
        (UNO, True, "general", "too large"),
    ],
    ids=["pico", "no-native", "esp32", "uno"],
)
def test_only_a_board_with_machine_code_gets_mpc(cart, board, native, agent, why):
    choice = Fitter(cart).choose(board, native)
    assert choice.recipe.agent == agent
    assert why in choice.why


def test_a_period_too_short_for_mpc_gets_general():
    choice = Fitter(write_cart(1)).choose(PICO)
    assert choice.recipe.agent == "general"
    assert "70% of the period" in choice.why


def test_sim_says_its_choice_in_one_line_or_in_a_key():
    line = learnling(*SIM)[1].splitlines()[0]
    assert line.startswith("auto chose mpc, since the task has 3 inputs and a Box of 1 action.")
    (choice,) = learnling_json(*SIM)["choices"]
    assert choice["agent"] == "mpc"
    assert choice["why"] in line
    assert "auto" not in learnling(*SIM, "--agent", "general")[1]


@pytest.mark.tier("micropython")
def test_micropython_gets_general_with_the_bits_of_a_plain_sim():
    (run,) = learnling_json(*SIM, "--runtime", "micropython")["runs"]
    assert [run] == learnling_json(*SIM, "--agent", "general")["runs"]


def test_a_setting_that_only_general_has_means_general(monkeypatch):
    (choice,) = learnling_json(*SIM, "--set", "tilings=4")["choices"]
    assert (choice["agent"], choice["why"]) == ("general", "mpc has no setting tilings")
    assert "unknown setting 'tillings'" in refusal(*SIM, "--set", "tillings=4")
    report = deploy()
    assert report["agent"] == deployed_session(monkeypatch).agent.name == "mpc"
    assert "lib/learnling/agents/general/__init__.mpy" in report["files"]
    assert deployed_session(monkeypatch, optimism=0.5).agent.optimism == 0.5


@pytest.mark.parametrize("agent", ["general", "srv", "mpc"])
def test_with_a_checkpoint_auto_is_its_maker(agent):
    path = checkpoint_by(agent)
    assert learnling_json(*SIM, "--load", path)["runs"][0]["agent"] == agent
    assert deploy("--load", path, "--no-native")["agent"] == agent
    assert f"it gets {agent}" in learnling("check", "cart.py", "--load", path)[1]


def test_gym_chooses_likewise():
    words = ("gym", "Pendulum-v1", "--episodes", 0, "--set", "step_limit=2")
    assert learnling_json(*words)["runs"][0]["agent"] == "mpc"
    learnling_json(*words, "--agent", "general", "--out", "old")
    status, out, _ = learnling(*words, "--load", "old/seed-0.ckpt")
    assert (status, out.splitlines()[0]) == (
        0,
        "auto chose general, since it made old/seed-0.ckpt.",
    )


def test_the_avr_says_what_to_do_with_a_checkpoint_of_mpc():
    assert "sim --runtime avr" in refusal("avr", "cart.py", "--load", checkpoint_by("mpc"))
    assert not Path("build").exists()


def test_a_robot_says_what_to_do_with_the_file_of_another_agent(monkeypatch):
    robot = power_up(monkeypatch, "cart.py")
    with pytest.raises(Refusal, match="To change to mpc, give it to deploy"):
        robot.load(str(checkpoint_by("mpc")))


def test_a_redeploy_keeps_to_the_agent_that_has_learned(monkeypatch):
    power_up(monkeypatch, "cart.py").learn(1)
    choice = deploy()["choice"]
    assert choice["agent"] == "general"
    assert "--agent mpc" in choice["why"]
    assert deploy("--agent", "mpc", "--no-native")["agent"] == "mpc"
    power_up(monkeypatch, "cart.py", "mpc").learn(1)
    assert deploy("--no-native")["agent"] == "mpc"
    deploy("--agent", "srv", "--no-native")
    choice = deploy("--set", "optimism=0.5", "--no-native")["choice"]
    assert choice["agent"] == "general"


def test_saved_weights_that_a_setting_rules_out_are_mentioned(monkeypatch, capsys):
    power_up(monkeypatch, "cart.py", "srv").learn(1)
    assert "weights of srv stay" in deploy("--set", "optimism=0.5", "--no-native")["choice"]["why"]
    assert power_up(monkeypatch, "cart.py", optimism=0.5).agent.name == "general"
    assert "weights of srv are kept" in capsys.readouterr().out


def test_an_undeployed_robot_is_the_maker_of_its_saves(monkeypatch, capsys):
    assert power_up(monkeypatch, "cart.py").agent.name == "general"
    assert "auto chose general" in capsys.readouterr().out
    first = power_up(monkeypatch, "cart.py", "srv")
    first.learn(1)
    assert list(power_up(monkeypatch, "cart.py").agent.weights) == list(first.agent.weights)


def test_an_undeployed_robot_spends_the_lowest_effort_unless_told(monkeypatch):
    assert power_up(monkeypatch, "cart.py").get("effort") == 0
    assert power_up(monkeypatch, "cart.py", effort=2).get("effort") == 2
    assert power_up(monkeypatch, "beam").get("effort") == 0.4  # the balancer's is a weight


def test_a_fixed_setting_takes_the_effort_of_machine_code_away(monkeypatch):
    effort = deploy("--agent", "general")["choice"]["effort"]
    assert deployed_session(monkeypatch, alpha=0.3).agent.effort == effort > 0
    assert deployed_session(monkeypatch, tilings=4).agent.effort == 0


@pytest.mark.parametrize(
    ("agent", "board", "form"), [("mpc", PICO, "native"), ("general", ESP32, "viper")]
)
def test_the_effort_is_the_most_that_fits(agent, board, form):
    write_cart(period_for(agent, 1, board, form))
    choice = Fitter(Recipe("cart.py", agent)).choose(board)
    assert 0 < choice.effort < effort_of(agent_class(agent)).default
    assert f"lowered to {choice.effort}" in choice.lines()[0]
    fitted, more = (
        estimate(workload_at_its_effort(choice.recipe.having(effort=effort)), board, form).share
        for effort in (choice.effort, choice.effort + 1)
    )
    assert fitted <= COMFORTABLE < more


def test_sim_check_and_deploy_agree_on_the_effort_and_leave_the_users_alone(monkeypatch):
    write_cart(period_for("mpc", 1))
    report = deploy()
    effort = report["choice"]["effort"]
    assert report["choice"]["effort_lowered"]
    assert report["timing"]["verdict"] == "fits"
    assert deployed_session(monkeypatch).agent.effort == effort
    assert learnling_json(*SIM)["choices"] == [report["choice"]]
    assert f"On pico it gets mpc at effort {effort}," in learnling("check", "cart.py")[1]
    default = effort_of(agent_class("mpc")).default
    report = deploy("--set", f"effort={default}")
    assert report["choice"]["effort"] == default
    assert "lower effort" in report["timing_notes"][1]


def test_saved_settings_do_not_bring_back_a_higher_effort(monkeypatch):
    power_up(monkeypatch, "cart.py", "mpc", effort=900).set(dither=0.1)
    assert power_up(monkeypatch, "cart.py", "mpc", effort=600).get("effort") == 600


def test_timing_the_steps_leaves_no_trace_in_the_run():
    write_cart(step="STEPS[0] += 1; return min(STEPS[0], 100)")
    (run,) = learnling_json(*SIM, "--agent", "general")["runs"]
    assert run["episodes"][0]["return"] == 1 + 2 + 3 + 4 + 5


def test_the_steps_of_a_task_that_uses_files_are_not_tried():
    write_cart(step="open('log', 'w').close(); return 0")
    assert deploy()["agent"] == "mpc"
    assert not Path("log").exists()


@pytest.mark.parametrize(("agent", "at_once"), [("mpc", True), ("general", False)])
def test_a_heavy_agent_is_machine_code_from_its_first_episode(tmp_path, agent, at_once):
    handed = []
    learner = Recipe("cart.py", agent).build().agent
    Accelerator(learner, tmp_path / "unbuilt", lambda: handed.append(True)).before_episode()
    assert bool(handed) == at_once
