"""The manual's commands run, its links lead somewhere, and what it quotes is current."""

import re
import shlex
import shutil

import pytest

from learnling_tools.derived import derived_files
from support.commands import ROOT, learnling

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def scripts():
    """Blocks marked `sh` need no board. Those marked `console` need one, or take long."""
    for page in PAGES:
        for number, block in enumerate(blocks(page, "sh")):
            marks = pytest.mark.tier("avr-gcc") if " avr " in block else ()
            yield pytest.param(block, id=f"{page.stem}-{number}", marks=marks)


@pytest.mark.parametrize("script", list(scripts()))
def test_its_commands_run(script, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnling_tools.report.animation.FRAMES", 2)
    for line in script.splitlines():
        program, *words = shlex.split(line, comments=True)
        assert program == "learnling"
        status, _, err = learnling(*words)
        assert status == 0, f"{line}: {err}"


def test_the_agent_example_runs():
    (example,) = blocks(ROOT / "docs" / "agents.md", "python")
    names = {}
    exec(example, names)
    assert names["action"] in range(3)


def test_the_tutorial_shows_the_real_crawler():
    source = (ROOT / "device" / "learnling" / "tasks" / "crawler.py").read_text("utf-8")
    assert blocks(ROOT / "docs" / "own-robot.md", "python") == [source]


def test_diagrams_settings_and_mip_files_are_up_to_date():
    files = derived_files().items()
    stale = [name for name, text in files if (ROOT / name).read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m learnling_tools.derived"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
