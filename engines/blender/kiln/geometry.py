"""An evaluated mesh as arrays: as Blender has it, and as the exported file does."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from .common import Array, KilnError, read, short_hash
from .shading import Surface


@dataclass(eq=False)
class Geometry:
    """Triangles in order of material. An attribute has three rows for each, one a corner."""

    points: Array  # Blender's vertices
    corners: Array  # the point at each corner
    slots: Array  # each triangle's material slot
    loops: int  # the corners that it had before it was made triangles
    uv_maps: dict[str, Array]  # the one for rendering comes first
    colors: dict[str, Array]  # the colour attributes that its materials use

    # As in the file.
    attributes: dict[str, Array]
    indices: Array

    @cached_property
    def fingerprint(self) -> str:
        """Follows the recipe in docs/reference/output.md."""
        rows = np.column_stack([self.indices, self.attributes["POSITION"].view("<u4")[self.indices]])
        return hashlib.sha256(rows.astype("<u4").tobytes()).hexdigest()

    @cached_property
    def areas(self) -> Array:
        a, b, c = self.points[self.corners].reshape(-1, 3, 3).transpose(1, 0, 2)
        return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)

    @cached_property
    def content(self) -> tuple[str, ...]:
        """Is equal for meshes that the file can hold once, as linked duplicates with one modifier are."""
        return *self.attributes, *(short_hash(rows.tobytes(), 32) for rows in (self.slots, self.indices, *self.attributes.values()))


def read_geometry(evaluated: bpy.types.Object, surfaces: tuple[Surface, ...], lightmap_uv: str) -> Geometry | None:
    """Returns None for an object without faces."""
    mesh = evaluated.to_mesh()
    try:
        mesh.calc_loop_triangles()
        return _read(mesh, evaluated.name, surfaces, lightmap_uv) if mesh.loop_triangles else None
    finally:
        evaluated.to_mesh_clear()


def _read(mesh: bpy.types.Mesh, name: str, surfaces: tuple[Surface, ...], lightmap_uv: str) -> Geometry:
    slots = np.minimum(read(mesh.loop_triangles, "material_index", dtype="i4"), len(surfaces) - 1)
    order = np.argsort(slots, kind="stable")
    slots, loops = slots[order], read(mesh.loop_triangles, "loops", 3, "i4")[order].ravel()
    points, corners = read(mesh.vertices, "co", 3), read(mesh.loops, "vertex_index", dtype="i4")[loops]
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    uv_maps = {layer.name: read(layer.data, "uv", 2)[loops] for layer in layers}
    if not all(np.isfinite(values).all() for values in (points, *uv_maps.values())):
        raise KilnError(f'"{name}" has a vertex or a UV that is not a number; mend its mesh')
    if lightmap_uv and lightmap_uv not in uv_maps:
        raise KilnError(f'"{name}" has no UV map "{lightmap_uv}"; choose another as its Lightmap UV')

    columns = {"POSITION": _y_up(points[corners]), "NORMAL": _y_up(_normals(mesh)[loops])}
    colors: dict[str, Array] = {}
    # A material chooses its own UV map and colours, and glTF gives a mesh one of each.
    for slot, surface in enumerate(surfaces):
        own, (uv_map, color) = np.repeat(slots == slot, 3), surface.needs
        if uv_maps:
            uvs = uv_maps.get(uv_map, next(iter(uv_maps.values())))
            columns.setdefault("TEXCOORD_0", np.zeros((len(loops), 2), "f4"))[own] = _from_top(uvs[own])
        attribute = None if color is None else mesh.color_attributes.get(color) or mesh.color_attributes.active_color
        if attribute is not None:
            colors[attribute.name] = read(attribute.data, "color", 4)[corners if attribute.domain == "POINT" else loops]
            columns.setdefault("COLOR_0", np.ones((len(loops), 3), "f4"))[own] = colors[attribute.name][own, :3].clip(0, 1)
    if lightmap_uv:
        columns["TEXCOORD_1"] = _from_top(uv_maps[lightmap_uv])
    kept, indices = _weld(corners, list(columns.values()))
    attributes = {key: np.ascontiguousarray(values[kept], "<f4") for key, values in columns.items()}
    return Geometry(points, corners, slots, len(mesh.loops), uv_maps, colors, attributes, indices)


def _normals(mesh: bpy.types.Mesh) -> Array:
    if bpy.app.version < (4, 1, 0):
        mesh.calc_normals_split()
        normals = read(mesh.loops, "normal", 3)
    else:
        normals = read(mesh.corner_normals, "vector", 3)
    # Blender adds normals up on several threads, so their last bits differ from save to save, and would rebake.
    rounded = np.round(normals.astype("f8") * 1024) + 0.0
    rounded[~rounded.any(axis=1)] = (0, 0, 1)
    return np.asarray(rounded / np.linalg.norm(rounded, axis=1, keepdims=True), "f4")


def _y_up(vectors: Array) -> Array:
    return np.column_stack([vectors[:, 0], vectors[:, 2], np.float32(0) - vectors[:, 1]])


def _from_top(uvs: Array) -> Array:
    # The last bits of UVs that a bevel has merged differ from save to save too.
    return np.asarray(np.round(np.column_stack([uvs[:, 0], np.float32(1) - uvs[:, 1]]) * 2**16) / 2**16 + 0.0, "f4")


def _weld(corners: Array, columns: list[Array]) -> tuple[Array, Array]:
    """Returns the first corner of each set of equal ones, in the corners' order, and each corner's set."""
    rows = np.column_stack([corners.view("f4"), *columns])
    _, first, sets = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_inverse=True)
    return np.sort(first), np.argsort(np.argsort(first))[sets].astype("<u4")
