"""Pictures of a model, traced with MuJoCo's own rays. They need no display and no OpenGL."""

import copy
import math
from functools import cached_property

import mujoco
import numpy as np
from numpy.typing import NDArray

from .actuators import Actuators
from .loading import number_of
from .world import World

Floats = NDArray[np.float64]

WIDTH, HEIGHT = 360, 270
AZIMUTH, ELEVATION = math.radians(100), math.radians(-15)  # of the line of sight
FIELD_DEGREES = 25  # from the top of the picture to the bottom
MARGIN = 1.15
SHOWN_GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)  # as in MuJoCo's viewer
SEE_THROUGH = 0.5  # a geom of less alpha is left out
DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
# For geoms that the model has not coloured: those that are fixed, and each moving body in turn.
SCENERY = (0.85, 0.85, 0.85)
PALETTE = ((0.2, 0.55, 0.85), (1.0, 0.6, 0.2), (0.3, 0.7, 0.35), (0.85, 0.3, 0.3), (0.6, 0.5, 0.8))
BACKGROUND = (1.0, 1.0, 1.0)
LAMP = (1.0, 0.9, 0.0)
LIGHT = np.array([[0.3], [-0.5], [0.81]])
AMBIENT = 0.55
DARKER = 0.85  # every other square of a floor, and every other quarter of a ball or a wheel

Shape = mujoco.mjtGeom
ROUND = [
    each.value for each in (Shape.mjGEOM_SPHERE, Shape.mjGEOM_ELLIPSOID, Shape.mjGEOM_CYLINDER)
]


class View:
    """From the model's first camera. With none, from one side, following the robot."""

    def __init__(self, world: World, actuators: Actuators) -> None:
        self.world = world
        model, data = world.model, world.data
        world.refresh()
        solid = model.geom_rbound > 0  # not a plane
        self.fixed = model.body_weldid[model.geom_bodyid] == 0
        # Each moving geom may swing about the origin of its body.
        centres = np.where(self.fixed[:, None], data.geom_xpos, data.xpos[model.geom_bodyid])
        radii = model.geom_rbound + np.linalg.norm(data.geom_xpos - centres, axis=1)
        corners = np.vstack([(centres + side * radii[:, None])[solid] for side in (-1, 1)])
        low, high = (corners.min(0), corners.max(0)) if len(corners) else np.array([[-1], [1]])
        self.centre = (low + high) / 2
        self.radius = MARGIN * float(np.max(high - low)) / 2
        self.robot = _driven_body(world, actuators)
        # The view stays still for as long as the robot is among the fixed geoms.
        stage = np.vstack([data.geom_xpos[solid & self.fixed], data.xpos[self.robot]])
        self.stage = stage.min(0), stage.max(0)

    @cached_property
    def scene(self) -> mujoco.MjModel:
        """A copy, since a rangefinder must go on seeing what the picture leaves out."""
        scene = copy.copy(self.world.model)
        scene.geom_group[self.rgba[:, 3] < SEE_THROUGH] = len(SHOWN_GROUPS) - 1
        return scene

    @cached_property
    def rgba(self) -> Floats:
        model = self.world.model
        rgba: Floats = model.geom_rgba.astype(float)
        for geom in np.flatnonzero((rgba == DEFAULT_RGBA).all(axis=1)):
            if model.geom_matid[geom] >= 0:
                rgba[geom] = model.mat_rgba[model.geom_matid[geom]]
            else:
                turn = (model.geom_bodyid[geom] - 1) % len(PALETTE)
                rgba[geom, :3] = SCENERY if self.fixed[geom] else PALETTE[turn]
        return rgba

    @cached_property
    def rays(self) -> Floats:
        """A column for each pixel, in the camera's axes: right, up and backward."""
        model = self.world.model
        half = math.tan(math.radians(model.cam_fovy[0] if model.ncam else FIELD_DEGREES) / 2)
        across = np.linspace(-half, half, WIDTH) * WIDTH / HEIGHT
        right, up = np.meshgrid(across, np.linspace(half, -half, HEIGHT))
        rays = np.stack([right.ravel(), up.ravel(), np.full(right.size, -1)])
        return np.asarray(rays / np.linalg.norm(rays, axis=0))

    def camera(self) -> tuple[Floats, Floats]:
        """Its place, and its axes as rows."""
        data = self.world.data
        if self.world.model.ncam:
            return data.cam_xpos[0], data.cam_xmat[0].reshape(3, 3).T
        right = np.array([math.sin(AZIMUTH), -math.cos(AZIMUTH), 0])
        level = np.array([math.cos(AZIMUTH), math.sin(AZIMUTH), 0])
        backward = -(math.cos(ELEVATION) * level + (0, 0, math.sin(ELEVATION)))
        robot = data.xpos[self.robot]
        target = self.centre + (robot - np.clip(robot, *self.stage)) * (1, 1, 0)
        distance = self.radius / math.tan(math.radians(FIELD_DEGREES) / 2)
        return target + distance * backward, np.array([right, np.cross(backward, right), backward])

    def picture(self, lit: list[str]) -> NDArray[np.uint8]:
        """The geoms with the names in `lit` glow."""
        self.world.refresh()
        eye, axes = self.camera()
        rays = _times(self.rays, axes)
        count = WIDTH * HEIGHT
        geoms, distances, normals = np.empty(count, np.int32), np.empty(count), np.empty(3 * count)
        mujoco.mj_multiRay(
            *(self.scene, self.world.data, eye, rays.T.ravel(), SHOWN_GROUPS, True, -1),
            *(geoms, distances, normals, count, mujoco.mjMAXVAL),
        )
        light = AMBIENT + (1 - AMBIENT) * _times(normals.reshape(-1, 3).T, LIGHT)[0].clip(0, 1)
        light[self.chequered(geoms, eye[:, None] + distances * rays)] *= DARKER
        colours = np.vstack([self.rgba[:, :3], BACKGROUND])  # a ray that misses gives geom -1
        light[geoms < 0] = 1
        for name in lit:
            if (lamp := number_of(self.scene, "geom", name)) is not None:
                colours[lamp], light[geoms == lamp] = LAMP, 1
        pixels = (255 * colours.clip(0, 1)).take(geoms, axis=0) * light[:, None]
        return np.asarray(pixels, np.uint8).reshape(HEIGHT, WIDTH, 3)

    def chequered(self, geoms: NDArray[np.int32], points: Floats) -> NDArray[np.bool_]:
        """Which points are darker, so that rolling and travel show."""
        model, data = self.world.model, self.world.data
        dark = np.zeros(len(geoms), bool)
        for geom in np.flatnonzero(np.isin(model.geom_type, [*ROUND, Shape.mjGEOM_PLANE.value])):
            on = np.flatnonzero(geoms == geom)
            offsets = points.take(on, axis=1) - data.geom_xpos[geom, :, None]
            x, y, z = _times(offsets, data.geom_xmat[geom].reshape(3, 3))
            if model.geom_type[geom] in ROUND:
                dark[on] = x * y * z > 0
            else:
                dark[on] = (np.floor(x / self.radius) + np.floor(y / self.radius)).astype(int) & 1
        return dark


def _times(vectors: Floats, matrix: Floats) -> Floats:
    """matrix.T @ vectors. For this shape, the threads of `@` can cost ten times the work."""
    return np.asarray(np.einsum("ji,jn->in", matrix, vectors))


def _driven_body(world: World, actuators: Actuators) -> int:
    """The root of the tree that the task's first joint is in, or else the first body."""
    model = world.model
    for number in actuators.numbers.values():
        if model.actuator_trntype[number] == mujoco.mjtTrn.mjTRN_JOINT.value:
            return int(model.body_rootid[model.jnt_bodyid[model.actuator_trnid[number, 0]]])
    return int(min(1, model.nbody - 1))
