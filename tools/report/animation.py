"""A GIF of a rig before and after learning, side by side."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..native.accelerator import Accelerator
from ..project.recipe import Recipe
from ..rigs import build_rig
from ..sim.rig import Episode, Rig
from ..targets.host.runtime import CPython

FRAME_MS = 50
FRAMES = 120


class Wrap(Exception):
    """The film is long enough."""


class Camera:
    """Cuts a rig's time into frames, and draws each. It waits until the first episode begins."""

    def __init__(self, rig: Rig, caption: str) -> None:
        self.rig = rig
        self.frames: list[Image.Image] = []
        self.until_frame = 0.0
        figure = Figure(figsize=(3.6, 3), dpi=100)
        self.canvas = FigureCanvasAgg(figure)
        self.axes = figure.add_axes((0, 0, 1, 0.9), aspect="equal")
        self.axes.set_axis_off()
        figure.suptitle(caption)
        self.physics = rig.advance
        rig.advance = self.advance  # type: ignore[method-assign]

    def advance(self, seconds: float) -> None:
        rolling = self.rig.episodes and self.rig.episodes[0].steps
        while rolling and seconds > self.until_frame:
            if self.until_frame > 1e-9:
                self.physics(self.until_frame)
            seconds -= self.until_frame
            self.until_frame = FRAME_MS / 1000
            self.shoot()
        self.physics(seconds)
        self.until_frame -= seconds if rolling else 0

    def shoot(self) -> None:
        axes = self.axes
        for artist in [*axes.lines, *axes.patches, *axes.texts, *axes.collections, *axes.images]:
            artist.remove()
        axes.set_prop_cycle(None)
        self.rig.draw(axes)
        self.canvas.draw()
        size = self.canvas.get_width_height()
        self.frames.append(Image.frombytes("RGBA", size, bytes(self.canvas.buffer_rgba())))
        if len(self.frames) == FRAMES:
            raise Wrap


def film(recipe: Recipe, rig: Rig, learning: bool, caption: str) -> list[Image.Image]:
    camera = Camera(rig, caption)
    with suppress(Wrap), CPython(recipe, rig) as runtime:
        agent = runtime.session.agent
        accelerator = Accelerator.of_agent(agent, lambda: replace(recipe, load=None).build().agent)
        if accelerator.heavy:  # any other takes less time than the drawing
            accelerator.before_episode()
        while True:
            if learning:  # or the quick learners would not look like beginners for long
                agent.forget()
            rig.episodes.append(Episode(learning, rig.task.step_limit))
            runtime.episode(learning, rig.task.step_limit)
    return camera.frames


def animate(path: Path, trained: Recipe, settings: dict[str, float]) -> None:
    """On the left, episodes begun from nothing. On the right, the checkpoint at work."""
    fresh = replace(trained, load=None)
    before = film(fresh, build_rig(fresh, settings), True, "before learning")
    after = film(trained, build_rig(trained, settings), False, "after learning")
    frames = []
    for left, right in zip(before, after, strict=True):
        frame = Image.new("RGB", (2 * left.width, left.height))
        frame.paste(left)
        frame.paste(right, (left.width, 0))
        frames.append(frame.quantize(32, method=Image.Quantize.FASTOCTREE))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=FRAME_MS, loop=0)
