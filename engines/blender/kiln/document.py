"""Turns a scene's placements into a glTF document with Kiln's extras."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from . import identity, options
from .common import Y_UP, Array, Json, KilnError, Warnings, metres_per_unit
from .geometry import Geometry
from .glb import Document
from .lights import PER_CANDELA, PROFILE_AXES, describe_light, profile_file
from .materials import Materials
from .placement import Placement
from .shading import Surface


class SceneWriter:
    def __init__(self, scene: bpy.types.Scene, warnings: Warnings) -> None:
        self.scene, self.document, self.warnings = scene, Document(), warnings
        self.metres = metres_per_unit(scene)
        self.to_file = np.diag([self.metres] * 3 + [1]) @ Y_UP
        self.materials = Materials(self.document, self.metres, warnings)
        self.primitives: dict[tuple[str, ...], dict[int, Json]] = {}  # by content and slot, without materials
        self.profiles: dict[bytes, int] = {}  # their buffer views
        self.meshes: dict[tuple[tuple[str, ...], tuple[Surface, ...]], int] = {}

    def encode(self, blend: str, placements: list[Placement], sky: Json | None) -> bytes:
        """It may be called again with the same placements, after they have moved, and keeps their meshes."""
        for kind in ("nodes", "scenes", "cameras", "extensions"):
            self.document.json.pop(kind, None)
        roots = [self.document.add("nodes", node) for p in placements if (node := self._node(p))]
        self.document.json["asset"]["extras"] = {"blend": blend}
        scene: Json = {"name": self.scene.name, "extras": {"kiln": {"light_units": "gltf", **({"sky": sky} if sky else {})}}}
        self.document.json["scene"] = self.document.add("scenes", scene | ({"nodes": roots} if roots else {}))
        return self.document.encode()

    def _node(self, p: Placement) -> Json | None:
        if not np.isfinite(p.matrix).all():
            raise KilnError(f'The transform of "{p.name}" is not a number; reset it')
        # Lights and cameras look along their own −Z in both programs, so only meshes turn their own axes too.
        aimed = p.source.type in ("LIGHT", "CAMERA") and not p.source.for_kiln.prefab
        matrix = self.to_file @ p.matrix if aimed else self.to_file @ p.matrix @ Y_UP.T
        node: Json = {"name": p.name}
        extras = options.typed(p.source)
        if p.source.for_kiln.prefab:
            matrix[:3, :3] /= self.metres  # a prefab is in metres already
            extras["prefab"] = p.source.for_kiln.prefab
        elif p.geometry:
            node["mesh"] = self._mesh(p.geometry, p.surfaces)
            extras = _object_extras(p)
        elif p.source.type == "LIGHT":
            cookie = "cookie" in options.typed(p.source.data) | extras
            punctual, shape = describe_light(p.source.data, p.matrix, self.metres, cookie, self.warnings)
            linking = getattr(p.source, "light_linking", None)
            if linking and (linking.receiver_collection or linking.blocker_collection):
                self.warnings.add(f'"{p.name}" lights every object, since Kiln has no light or shadow linking')
            chosen = options.chosen(p.source.data, options.LIGHT_KEYS)
            if "range" in chosen:
                chosen["range"] *= self.metres
            extras = shape | chosen | options.typed(p.source.data) | extras
            if punctual:
                node["extensions"] = self._light(punctual)
            if (profile := profile_file(p.source.data, self.warnings)) and punctual:
                node["extensions"] |= self._profile(profile, punctual)
                matrix = matrix @ PROFILE_AXES
        elif p.source.type == "CAMERA":
            if p.source.data.type != "PERSP":
                return None
            node["camera"] = self.document.add("cameras", _camera(p.source.data, self.metres))
        else:
            extras = _probe_extras(p, matrix) | extras
            if not any(extras.get(key) for key in (*options.PROBE_KEYS, "prefab", "area_light")):
                return None
        return self._placed(node | {"extras": {"kiln": extras | {"id": p.id}}}, matrix)

    def _placed(self, node: Json, matrix: Array) -> Json:
        """A glTF matrix may neither shear nor flatten, as a parent's uneven scale does. Two nodes can."""
        axes = matrix[:3, :3]
        lengths = np.linalg.norm(axes, axis=0)
        if lengths.all() and np.abs(axes.T @ axes / np.outer(lengths, lengths) - np.eye(3)).max() < 1e-6:
            return node | {"matrix": (matrix.T.ravel() + 0.0).tolist()}
        outer, scale, inner = np.linalg.svd(axes)
        signs = np.sign(np.linalg.det([outer, inner]))
        child = self.document.add("nodes", node | {"rotation": _quaternion(inner * signs[1])})
        placement = {"translation": matrix[:3, 3].tolist(), "rotation": _quaternion(outer * signs[0])}
        return placement | {"scale": (scale * signs.prod()).tolist(), "children": [child]}

    def _light(self, punctual: Json) -> Json:
        name = self.document.extension("KHR_lights_punctual")
        lights = self.document.json.setdefault("extensions", {}).setdefault(name, {"lights": []})["lights"]
        lights.append(punctual)
        return {name: {"light": len(lights) - 1}}

    def _profile(self, file: bytes, punctual: Json) -> Json:
        name = self.document.extension("EXT_lights_ies")
        lights = self.document.json.setdefault("extensions", {}).setdefault(name, {"lights": []})["lights"]
        if file not in self.profiles:
            self.profiles[file] = self.document.view(file)
        entry = {"bufferView": self.profiles[file], "mimeType": "application/x-ies-lm-63"}
        if entry not in lights:
            lights.append(entry)
        multiplier = punctual["intensity"] * PER_CANDELA
        return {name: {"light": lights.index(entry), "multiplier": multiplier, "color": punctual["color"]}}

    def _mesh(self, geometry: Geometry, surfaces: tuple[Surface, ...]) -> int:
        content = geometry.content
        if content not in self.primitives:
            attributes = {name: self.document.attribute(rows) for name, rows in geometry.attributes.items()}
            self.primitives[content] = {
                slot: {"attributes": attributes, "indices": self.document.indices(geometry.indices[np.repeat(geometry.slots == slot, 3)])}
                for slot in np.unique(geometry.slots).tolist()
            }
        if (content, surfaces) not in self.meshes:
            primitives = [part | {"material": self.materials.index(surfaces[slot])} for slot, part in self.primitives[content].items()]
            self.meshes[content, surfaces] = self.document.add("meshes", {"primitives": primitives})
        return self.meshes[content, surfaces]


def _quaternion(rotation: Array) -> list[float]:
    w, x, y, z = np.clip(Matrix(rotation.tolist()).to_quaternion().normalized(), -1, 1).tolist()
    return [x, y, z, w]


def _object_extras(p: Placement) -> Json:
    """An instance has its source's options, under those of what places it."""
    extras: Json = {}
    for o in (p.source, p.owner):
        extras |= {} if o.visible_shadow else {"cast_shadows": False}
        extras |= options.chosen(o, options.OBJECT_KEYS) | options.typed(o)
    if original := p.source.for_kiln.proxy_for:
        extras["proxy_for"] = identity.of(original) if p.source == p.owner else f"{identity.of(p.owner)}/{identity.of(original)}"
    if p.source != p.owner and "lod_group" in extras and not p.owner.for_kiln.lod_group:
        extras["lod_group"] = f"{identity.of(p.owner)}/{extras['lod_group']}"
    return extras


def _probe_extras(p: Placement, matrix: Array) -> Json:
    if p.source.type == "EMPTY":
        return options.chosen(p.source, options.PROBE_KEYS)
    if p.source.type != "LIGHT_PROBE" or p.source.data.type not in ("CUBEMAP", "SPHERE"):
        return {}
    if p.source.data.influence_type != "BOX":
        return {"reflection_probe": True}
    size = 2 * p.source.data.influence_distance * np.abs(matrix[:3, :3]).sum(axis=1)
    return {"reflection_probe": True, "box": size.tolist()}


def _camera(camera: bpy.types.Camera, metres: float) -> Json:
    render = bpy.context.scene.render
    aspect = render.resolution_x / render.resolution_y
    across = camera.sensor_fit == "HORIZONTAL" or (camera.sensor_fit == "AUTO" and aspect > 1)
    height = 2 * math.atan(math.tan(camera.angle / 2) / aspect) if across else camera.angle
    return {"type": "perspective", "perspective": {"yfov": height, "znear": camera.clip_start * metres}}
