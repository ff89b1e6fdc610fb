"""`learnling repl`: the board's calls on a simulated robot."""

import io
import os
import re
import signal
import subprocess
import sys

import pytest

import learnling as package
from learnling.robot import Robot
from support.commands import ROOT, learnling, learnling_json, refusal

PROGRAM = [sys.executable, "-m", "learnling_tools", "repl"]


@pytest.fixture
def typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *words):
        data = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return learnling("repl", *(words or ["arm"]))

    return run


def returns(out, phase):
    return [int(each) for each in re.findall(rf"episode \d+ {phase} steps \d+ return (\S+)", out)]


def test_the_readmes_lines_work_and_the_next_prompt_resumes(typed):
    lines = re.findall(r"^>>> (.*\n)", (ROOT / "README.md").read_text("utf-8"), re.M)
    status, out, err = typed("".join(lines))
    assert (status, err) == (0, "")
    assert "Passed.\nTrue\n" in out
    assert len(returns(out, "learn")) == 50
    assert len(returns(out, "eval")) == 10
    _, later, _ = typed("Robot().evaluate(10)")
    assert "resumed from" in later
    assert min(returns(out + later, "eval")) > 35
    assert package.Robot is Robot


def test_the_command_line_is_the_deployment_and_arguments_override_it(typed):
    script = (
        "Robot().get('alpha')\nRobot(alpha=0.5).get('alpha')\nRobot(agent='paper')\nRobot('beam')"
    )
    status, out, _ = typed(script, "arm", "--agent", "sarsa", "--set", "alpha=0.25")
    said = [line for line in out.splitlines() if not line.startswith("auto chose")]
    assert (status, said[:2]) == (0, ["0.25", "0.5"])
    assert ["paper on arm" in said[2], "balancer on beam" in said[3]] == [True, True]


def test_the_rig_has_its_settings(typed):
    _, _, err = typed("Robot().learn(1)", "beam", "--rig", "polarity=0")
    assert re.match("Fault: .*motor", err)


@pytest.mark.parametrize("agent", ["pointer", "general"])
def test_weights_go_to_and_from_sim(typed, agent):
    learnling_json("sim", "arm", "--agent", agent, "--out", "out", "--episodes", 5)
    assert typed("Robot().save('a.ckpt')", "arm", "--load", "out/seed-0.ckpt")[0] == 0
    with open("a.ckpt", "rb") as ours, open("out/seed-0.ckpt", "rb") as theirs:
        assert ours.read() == theirs.read()


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_pipe_reads_as_a_file_does_but_shows_values(typed, newline, encoding):
    script = (
        "def twice(x):\n    y = 2 * x\n\n# é\n    return y\ntwice(\n2)\nif 0: 1\nelse: 'b'\n"
        "text = '''\nfor\n'''\nfor n in 1, 2:\n    print(n, text.strip())"
    )
    assert typed(script.replace("\n", newline).encode(encoding)) == (
        0,
        "4\n'b'\n1 for\n2 for\n",
        "",
    )


def test_a_mistake_takes_one_line_and_the_rest_still_runs(typed):
    status, out, err = typed("r = Robot()\nr.set(nope=1)\nr.serve()\n1 +* 2\nprint('on')")
    assert (status, out.splitlines()[-1]) == (1, "on")
    assert err.startswith("Refusal: unknown setting 'nope'")
    assert "Traceback" not in err
    assert err.endswith("3 of the statements failed\n")


def test_an_error_in_a_users_task_has_its_line(typed, tmp_path):
    source = (ROOT / "examples" / "dimmer.py").read_text("utf-8")
    (tmp_path / "lamp.py").write_text(source + "\n    def calibrate(self):\n        1 // 0\n")
    _, _, err = typed("Robot().learn(1)", "lamp.py", "--model", ROOT / "examples" / "dimmer_rig.py")
    assert re.match(r".*lamp\.py:\d+: ZeroDivisionError", err)


def test_bad_input_is_refused_before_the_prompt():
    assert "unknown setting" in refusal("repl", "arm", "--rig", "nope=1")


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_ctrl_c_at_a_terminal_pauses_and_saves(tmp_path):
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [*PROGRAM, "arm"],
        stdin=theirs,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=tmp_path,
        # A run in the background has SIGINT ignored, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.write(ours, b"robot = Robot()\nrobot.learn()\n")
        assert any(b"episode 3 " in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert any(b"Paused, with outputs off" in line for line in process.stdout)
        os.write(ours, b"6 * 7\nexit()\n")
        assert b"42" in process.stdout.read()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert list(tmp_path.glob("learnling_saves/pointer-arm.*"))
