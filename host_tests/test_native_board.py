"""A deployment's machine code on real firmware: the REPL behaves as it does with viper."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from learnling_tools.bench.robot import WAKE, heap_use
from learnling_tools.bench.targets import BOARD_CODE
from learnling_tools.deploy.bundle import bundle
from learnling_tools.deploy.machine_code import FOLDER, files_of
from learnling_tools.deploy.modules import imports, package_files
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.sim.player import Player
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from learnling_tools.targets.host.tape import record
from learnling_tools.targets.pico.emulator import END, GuestError, Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.toolchains import program
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.avr import Bench
from support.boards import recipe_for
from support.commands import ROOT, learnling, learnling_json

on_the_pico = pytest.mark.tier("pico")

PICO = board_named("pico", "micropython")
HEAP_BYTES = 32 * 1024
SLOWER = "is not as it was deployed"
# Its readings play no part, so it learns the same at any speed.
GAME = """
    step_limit = 6
    PARAMETERS = (Parameter("prize", 5, 0, 100, "for the right action"),)

    def setup(self):
        self.turns, self.bonus = 0, 0

    def step(self, action):
        self.drive.motor = 100
        self.tick()
        self.turns = (self.turns + 1) % 1000
        right = action == self.observation[0] // 512
        self.observation[0] = self.random.below(1024)
        return self.settings.prize * right + self.bonus
"""
IMPORTS = "from learnling import Fault, Parameter\n"


def game(folder, members=""):
    recipe = recipe_for(folder, GAME + members)
    recipe.task_file.write_text(IMPORTS + recipe.task_file.read_text())
    return recipe


@contextmanager
def pico_with(recipe, native=True, changes=None):
    rig = Bench(recipe.build().task, 0)
    wiring = plan_wiring(PICO, rig.task)
    files = bundle(recipe, wiring, "armv6m", native)
    with Pico(files | (changes(files) if changes else {}), WiredPins(Circuit(rig, wiring))) as pico:
        pico.rig = rig
        yield pico


def said(pico, source):
    """What it prints, but for the known runs."""
    try:
        lines = pico.execute(source).splitlines()
    except GuestError as error:
        return [str(error)]
    return [line for line in lines if "against a known run" not in line]


SESSION = [
    WAKE,
    "print(robot); robot.help(); robot.list(); robot.load()",
    "robot.learn(3); robot.set(prize=9, alpha=0.25); robot.learn(2, steps=4)",
    "robot.set(prize=7, tilings=2)",
    "print(robot.get('prize'), robot.get('alpha')); robot.policy(); robot.learn(1)",
    "robot.save('a.ckpt'); robot.forget(); robot.evaluate(2); robot.load('a.ckpt')",
    "robot.evaluate(2); robot.save(); robot.load(); robot.learn(1)",
    "print(robot.task.turns, robot.agent.alpha); robot.agent.alpha = 0.5; robot.task.turns = 70",
    "robot.learn(2); print(robot.task.turns, bytes(robot.agent.weights).hex())",
    "robot = Robot(); robot.list(); robot.evaluate(1)",
    "robot = Robot('subject', 'sarsa', seed=4, prize=2, lam=0.5); robot.list(); robot.learn(2)",
    "print(bytes(robot.agent.weights).hex())",
]


@on_the_pico
def test_every_call_gives_what_it_does_with_viper(tmp_path):
    transcripts = []
    for native in (True, False):
        with pico_with(game(tmp_path), native) as pico:
            transcripts.append([said(pico, line) for line in SESSION])
            assert pico.execute("print(bool(robot.compiled))") == f"{native}\n"
    assert transcripts[0] == transcripts[1]
    assert "nothing has been saved yet" in transcripts[0][1][0]
    assert [len(lines) for lines in transcripts[0][2:4]] == [5, 1]


@on_the_pico
def test_building_the_objects_leaves_the_free_heap_in_one_piece(tmp_path):
    with pico_with(game(tmp_path)) as pico:
        said(pico, f"{WAKE}; robot.learn(1); robot.save('copy'); robot.learn(1)")
        said(pico, "robot.task; robot.learn(1)")
        assert said(pico, "print(len(bytearray(60000)))") == ["60000"]


TUNED = """
from learnling import Analog, Box, Discrete, Motor, Task
import prizes

BONUS = 0

class Extra:
    each = 0

class Tuned(Task):
    name = "tuned"
    parts = (Motor("motor"), Analog("dial"))
    observations = Box((0,), (1023,))
    actions = Discrete(2)
    step_limit = 2

    def reset(self):
        pass

    def step(self, action):
        self.tick()
        return prizes.PRIZE + prizes.doubled() + BONUS + Extra.each
"""


@on_the_pico
def test_a_changed_constant_of_a_module_takes_effect(tmp_path):
    (tmp_path / "tuned.py").write_text(TUNED)
    (tmp_path / "prizes.py").write_text("PRIZE = HALF = 0\ndef doubled():\n    return 2 * HALF")
    with pico_with(Recipe(str(tmp_path / "tuned.py"), "sarsa", {"budget": 400})) as pico:
        said(pico, f"{WAKE}; robot.save('copy')")
        said(pico, "import prizes, user_task")
        assert SLOWER not in "".join(said(pico, "robot.learn(1)"))
        changes = {"prizes.PRIZE": 6, "prizes.HALF": 12, "user_task.BONUS": 6}
        for name, total in (changes | {"user_task.Extra.each": 6}).items():
            notice, episode = said(pico, f"{name} = 3; robot.learn(1); {name} = 0")
            assert notice.startswith(f"{name.rpartition('.')[2]} {SLOWER}")
            assert episode.split()[6] == str(total)
            assert said(pico, "robot.learn(1)")[-1].split()[6] == "0"


@on_the_pico
def test_what_the_code_cannot_take_runs_in_python_and_is_named(tmp_path):
    with pico_with(game(tmp_path)) as pico:
        said(pico, f"{WAKE}; robot.set(prize=0); robot.task.bonus = 11")
        notice, *episodes = said(pico, "robot.learn(2)")
        assert notice.startswith(f"bonus {SLOWER}, so only the agent is machine code")
        assert [line.split()[6] for line in episodes] == ["66", "66"]
        assert said(pico, "robot.task.bonus = 0; robot.learn(1)")[0].split()[6] == "0"
        other = "\n".join(said(pico, "robot = Robot(tilings=2); robot.learn(1)"))
        assert f"{SLOWER}, so the agent is viper" in other
        assert "episode 1 learn steps 6" in other
        moved = said(pico, "robot = Robot(wiring={'dial': {'pin': 27}}); robot.learn(1)")
        assert SLOWER not in "".join(moved)


@on_the_pico
def test_a_task_outside_the_subset_learns_the_same_with_a_native_agent(tmp_path):
    members = "\n    def reset(self):\n        self.turns = int(self.turns / 2)\n"
    transcripts = []
    for native in (True, False):
        with pico_with(game(tmp_path, members), native) as pico:
            transcripts.append([said(pico, line) for line in SESSION[:3] + SESSION[5:9]])
            assert pico.execute("print(bool(robot.objects.twin))") == f"{native}\n"
    assert transcripts[0] == transcripts[1]


@on_the_pico
def test_a_setup_that_reads_the_board_is_not_replaced_by_this_computers(tmp_path):
    members = """
    def setup(self):
        self.turns, self.bonus = 0, 0
        try:
            self.bonus = int(open("bonus").read())
        except OSError:
            pass
    """
    with pico_with(game(tmp_path, members), changes=lambda _: {"bonus": b"100"}) as pico:
        notice, episode = said(pico, f"{WAKE}; robot.set(prize=0); robot.learn(1)")
    assert f"bonus {SLOWER}" in notice
    assert "return 600 " in episode


@on_the_pico
def test_a_fault_keeps_its_message_and_what_was_learned(tmp_path):
    members = """
    def reset(self):
        self.drive.motor = 300
        self.tick()
        if self.turns == 12:
            raise Fault("the belt has come off, at 5 µm")
    """
    with pico_with(game(tmp_path, members)) as pico:
        (error,) = said(pico, f"{WAKE}; robot.learn()")
        assert error.endswith("Fault: the belt has come off, at 5 µm")
        assert pico.rig.inputs["motor"] == 0
        weights = said(pico, "print(bytes(robot.agent.weights).hex())")
        assert said(pico, "print(bytes(Robot().agent.weights).hex())")[1:] == weights
        assert said(pico, "robot.forget(); print(bytes(robot.agent.weights).hex())") != weights


@on_the_pico
def test_ctrl_c_breaks_into_a_loop_that_never_waits(tmp_path):
    members = """
    def reset(self):
        self.drive.motor = 300
        self.tick()
        while self.turns == 6:
            pass
    """
    with pico_with(game(tmp_path, members)) as pico:
        said(pico, WAKE)
        pico.typed += b"robot.learn()" + END
        began = pico.microseconds
        while pico.microseconds < began + 400_000:
            pico.turn()
        assert pico.rig.inputs["motor"]
        pico.typed += b"\x03"
        began = pico.microseconds
        while pico.rig.inputs["motor"]:
            pico.turn()
        assert pico.microseconds - began <= 30_000
        assert b"KeyboardInterrupt: Paused" in pico.read_until(END + b">", 2)


@on_the_pico
def test_wrong_machine_code_never_moves_the_robot(tmp_path):
    def other_agent(files):
        """The state of an agent that draws other numbers stands for a wrong instruction."""
        rows = [json.loads(line) for line in files[FOLDER + "table"].splitlines()]
        state = bytearray(files[FOLDER + "state"])
        state[next(row[3] for row in rows if row[1] == "state")] ^= 1
        return {FOLDER + "state": bytes(state)}

    with pico_with(game(tmp_path), changes=other_agent) as pico:
        for _ in range(2):
            assert "computes sarsa wrongly" in said(pico, f"{WAKE}; robot.learn(1)")[0]
    assert not pico.rig.inputs.get("motor")


@on_the_pico
@pytest.mark.parametrize("task", ["arm", "beam", "crawler"])
def test_a_whole_robot_fits_32_kilobytes(task):
    heap = heap_use(Recipe(task))
    assert 20_000 < heap.first <= HEAP_BYTES
    assert heap.robot <= HEAP_BYTES
    assert heap.running <= HEAP_BYTES


@on_the_pico
def test_a_two_wheeled_robot_is_never_late_at_200_hertz(tmp_path):
    for name in ("segway.py", "segway_rig.py"):
        text = (ROOT / "host_tests" / "cases" / name).read_text()
        (tmp_path / name).write_text(text.replace("period_ms = 10", "period_ms = 5"))
    recipe = Recipe(str(tmp_path / "segway.py"))
    rig = build_rig(recipe, {})
    with runtime_type("pico")(recipe, rig) as runtime:
        for _ in range(2):
            rig.episodes.append(Episode(True, 150))
            runtime.episode(True, 150)
        found = runtime.measurements()
    assert sum(episode.steps for episode in rig.episodes) > 100
    assert (found["overruns"], found["allocated_bytes"]) == (0, 0)
    assert rig.task.period_ms == 5

    # With saves and the terminal too.
    rig = build_rig(recipe, {})
    wiring = plan_wiring(PICO, rig.task)
    with Pico(bundle(recipe, wiring, "armv6m"), WiredPins(Circuit(rig, wiring))) as pico:
        assert len(said(pico, f"{WAKE}; robot.learn(2, 150)")) == 2
        assert said(pico, "print(robot.hardware.overruns)") == ["0"]


@pytest.mark.tier("micropython")
def test_the_latest_micropython_loads_the_module_too(tmp_path):
    recipe = Recipe("beam", "general")
    recorder = record(recipe, 200)
    files = files_of(agent_blueprint(recipe.build().agent), "x64")
    for path, data in (files | package_files(imports(BOARD_CODE), "x64")).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(data)
    width = Player(recorder.agent).width
    rows = [list(recorder.tape[at : at + width]) for at in range(0, len(recorder.tape), width)]
    script = f"""{BOARD_CODE}
from array import array
agent = make()
for call, _, reward, *inputs, action in {rows}:
    given = ([], [reward], [], [reward])[call] + [array("h", inputs)] * (call < 3)
    assert ((agent.start, agent.step, agent.skip, agent.end)[call](*given) or 0) == action
print(bytes(agent.weights).hex())
"""
    command, path = [program("micropython"), "-c", script], {"MICROPYPATH": str(tmp_path / "lib")}
    done = subprocess.run(command, env=path, capture_output=True, text=True)
    assert done.stdout.strip() == bytes(recorder.agent.weights).hex(), done.stderr


def test_deploy_says_what_is_machine_code(tmp_path):
    board = tmp_path / "board"

    def deployed(task, *words):
        report = learnling_json("deploy", task, "--to", board, *words)
        assert (report["native"] != "none") == any((board / FOLDER).glob("*"))
        return report["native"], learnling("deploy", task, "--to", board, *words)[1].splitlines()[2]

    floats = game(tmp_path, "\n    def reset(self):\n        self.turns = int(self.turns / 2)\n")
    assert deployed("crawler", "--board", "esp32-c3") == (
        "robot",
        "The whole robot runs as machine code.",
    )
    assert deployed("crawler", "--board", "pico", "--no-native") == (
        "none",
        "The robot runs as Python and viper.",
    )
    kind, line = deployed(floats.task, "--board", "pico2")
    assert (kind, line.startswith("The agent runs as machine code")) == ("agent", True)
    assert line.endswith("/ gives a float: use //")
    kind, line = deployed("crawler", "--board", "esp32")
    assert (kind, "no C compiler for this chip" in line) == ("none", True)
