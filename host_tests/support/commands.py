"""Run the command line and MicroPython as a user would."""

import io
import json
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from learnling_tools.cli import main
from learnling_tools.toolchains import start_micropython

ROOT = Path(__file__).parents[2]


def learnling(*words):
    """The exit status, standard output and standard error of one command."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(word) for word in words])
    return status, out.getvalue(), err.getvalue()


def learnling_json(*words):
    status, out, err = learnling(*words, "--json")
    assert status == 0, err
    return json.loads(out)


def refusal(*words):
    """The one line with which a command fails."""
    status, _, err = learnling(*words)
    assert status != 0
    assert err.count("\n") == 1, err
    return err


def on_micropython(folder, source):
    """What a script prints on the unix port."""
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source))
    with start_micropython(script) as process:
        out, _ = process.communicate(timeout=300)
    assert process.returncode == 0, out
    return out
