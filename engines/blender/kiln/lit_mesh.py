"""Builds the mesh that shows a bake: an object's own, in triangles, with lightmap coordinates."""

import bpy
import numpy as np

from .baked import Patch
from .common import Y_UP, Array
from .geometry import Geometry

LIGHTMAP_UV = "Kiln Lightmap"
_MOST_UV_MAPS = 8
_BACK_GAP = 2e-4  # metres


def covers(geometry: Geometry, patches: list[Patch]) -> bool:
    """Reports whether the fronts of pieces make up the whole mesh, as they do not while its chunks are being baked."""
    covered = sum(p.shares.clip(0, None) @ geometry.areas[p.triangles] for p in patches)
    return bool(np.isclose(covered, geometry.areas.sum(), rtol=1e-4))


def build(name: str, geometry: Geometry, patches: list[Patch], scale: Array) -> bpy.types.Mesh:
    """The source's vertices come first, in their order. The scale is the metres in a unit along each of its axes."""
    triangles, weights = np.concatenate([p.triangles for p in patches]), np.concatenate([p.weights for p in patches])

    def blend(rows: Array) -> Array:
        return np.asarray(weights @ rows.reshape(-1, 3, rows.shape[1])[triangles], "f4").reshape(-1, rows.shape[1])

    corners = np.take_along_axis(geometry.corners.reshape(-1, 3)[triangles], weights.argmax(axis=2), axis=1).ravel()
    backs = np.concatenate([p.shares < 0 for p in patches])
    behind, positions = backs.repeat(3), blend(geometry.points[geometry.corners])
    if backs.any():
        steps = _steps_behind(geometry, np.unique(triangles[backs]), scale)
        positions[behind] += blend(steps[geometry.corners])[behind]
    made = behind | (weights.max(axis=2).ravel() < 1)
    corners[made] = len(geometry.points) + np.arange(made.sum())
    points = np.concatenate([geometry.points, positions[made]])

    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], corners.reshape(-1, 3).tolist())
    for uv_map, uvs in list(geometry.uv_maps.items())[: _MOST_UV_MAPS - 1]:
        mesh.uv_layers.new(name=uv_map).data.foreach_set("uv", blend(uvs).ravel())
    mesh.uv_layers.new(name=LIGHTMAP_UV)
    for attribute, colors in geometry.colors.items():
        mesh.color_attributes.new(attribute, "FLOAT_COLOR", "CORNER").data.foreach_set("color", blend(colors).ravel())
    # Solid view shades by normals, and should look as it did.
    normals = blend(geometry.attributes["NORMAL"][geometry.indices] @ Y_UP[:3, :3])
    normals[behind] *= -1
    if np.ptp(normals.reshape(-1, 3, 3), axis=1).max() > 0.01:
        mesh.polygons.foreach_set("use_smooth", np.ones(len(triangles), bool))
        if bpy.app.version < (4, 1, 0):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set(normals.tolist())
    return mesh


def _steps_behind(geometry: Geometry, fronts: Array, scale: Array) -> Array:
    """Returns the step from each point to the backs, which Cycles can tell from their fronts only by depth."""
    places, place_of = np.unique(geometry.points + 0.0, axis=0, return_inverse=True)
    place_of = place_of.ravel()
    faces = place_of[geometry.corners].reshape(-1, 3)[fronts]
    a, b, c = (places[faces] * scale).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals = (normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30, None)).repeat(3, axis=0)
    # Corners in one place take one step, so the backs have no cracks. Each round adds what its worst face still lacks.
    steps, at = np.zeros(places.shape), faces.ravel()
    for _ in range(4):
        lacking = (1 + (steps[at] * normals).sum(axis=1)).clip(0, None)
        order = np.argsort(-lacking, kind="stable")
        worst = order[np.unique(at[order], return_index=True)[1]]
        steps[at[worst]] -= normals[worst] * lacking[worst, None]
    steps /= (np.linalg.norm(steps, axis=1, keepdims=True) / 2).clip(1, None)
    return np.asarray(steps * _BACK_GAP / scale)[place_of]


def place(mesh: bpy.types.Mesh, patches: list[Patch]) -> None:
    mesh.uv_layers[LIGHTMAP_UV].data.foreach_set("uv", np.concatenate([p.uvs for p in patches]).astype("f4").ravel())
