"""Blender's lights and world in Kiln's units, such that they give the light that Cycles does."""

import math
from pathlib import Path

import bpy
import numpy as np

from .common import Array, Json, Warnings, short_hash
from .images import mean_color, sky_file
from .nodes import Node, Paint, Reader, node_feeding, surface_input

SKIES = "skies"
_ROUND = ("DISK", "ELLIPSE")
# What Cycles multiplies a light by for each candela of its profile.
PER_CANDELA = 4 * math.pi / 177.83
# Cycles has a profile's horizontal angle 0 at −Y and 90 at −X, where glTF has them at +X and +Y.
PROFILE_AXES = np.array([[0.0, -1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def _radiance(owner: bpy.types.ID, reader: Reader) -> Paint | None:
    """Returns what the nodes of a light or a world emit, if it has nodes."""
    socket = surface_input(owner)
    if socket is None:
        return None
    total = Paint(np.zeros(3))
    for term in reader.terms(socket):
        if term.node.type not in ("EMISSION", "BACKGROUND"):
            reader.pass_over(term.node, "its plain colour stands in")
            return None
        inputs = term.node.inputs
        profile = _profile_node(term.node) if isinstance(owner, bpy.types.Light) else None
        strength = reader.number((profile or term.node).inputs["Strength"])
        part = reader.paint(inputs["Color"]).scaled(strength * term.weight)
        if total.color.any() and (total.texture or part.texture):
            reader.pass_over(term.node, "it is left out")
        else:
            total = Paint(total.color + part.color, part.texture)
    return total


def _profile_node(emission: Node) -> Node | None:
    node = node_feeding(emission.inputs["Strength"])
    return node if node and node.type == "TEX_IES" else None


def profile_path(light: bpy.types.Light) -> Path | None:
    """Returns the IES file that a light names, unless it has none or holds it as a text."""
    node = _profile_of(light)
    return Path(bpy.path.abspath(node.filepath, library=light.library)) if node and node.mode == "EXTERNAL" else None


def _profile_of(light: bpy.types.Light) -> Node | None:
    socket = surface_input(light)
    emission = node_feeding(socket) if socket else None
    return _profile_node(emission) if emission and emission.type == "EMISSION" else None


def profile_file(light: bpy.types.Light, warnings: Warnings) -> bytes:
    """Returns the IES file that shapes a light, or nothing."""
    node, path = _profile_of(light), profile_path(light)
    if node is None:
        return b""
    if light.type not in ("POINT", "SPOT"):
        warnings.add(f'Light "{light.name}" is baked without its IES profile, which only a point or spot light can have')
    elif path and path.is_file():
        return path.read_bytes()
    elif path is None and node.ies:
        return bytes(node.ies.as_string().encode(errors="replace"))
    else:
        warnings.add(f'Light "{light.name}" is baked without its IES file, which is missing')
    return b""


def describe_light(
    light: bpy.types.Light,
    matrix: Array,
    metres: float,
    has_cookie: bool,
    warnings: Warnings,
) -> tuple[Json | None, Json]:
    """Returns a light of KHR_lights_punctual, unless it is an area light, and Kiln's extras for it."""
    label = f'Light "{light.name}"'
    reader = Reader(label, warnings)
    tint = _radiance(light, reader) or Paint()
    if tint.texture and not has_cookie:
        reader.pass_over(tint.texture, "its mean colour stands in; name the image in a custom property kiln_cookie")
        tint = tint.scaled(mean_color(tint.texture.image))
    power = np.array(light.color) * tint.color * light.energy * 2 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        power *= light.temperature_color
    if not getattr(light, "normalize", True):
        power *= _area(light, matrix)
    if power.min() < 0:
        warnings.add(f"{label} takes light away, which Kiln cannot do, so it is dark")
    # Cycles had a switch of its own until Blender 4.2.
    if not (light.use_shadow if bpy.app.version >= (4, 2, 0) else getattr(getattr(light, "cycles", None), "cast_shadow", True)):
        warnings.add(f"{label} is baked with shadows, since in Kiln only objects can be without")
    strength = max(float(power.max()), 0)
    color = (power.clip(0, None) / (strength or 1)).tolist()
    if light.type == "SUN":
        return {"type": "directional", "color": color, "intensity": strength}, {"angle": min(math.degrees(light.angle), 180)}
    if light.type == "AREA":
        if light.spread < math.radians(179):
            warnings.add(f"{label} is baked with a Spread of 180°, since Kiln has no other")
        return None, _panel(light, matrix, color, strength)
    # Cycles' light falls off over units, whatever their length.
    punctual: Json = {"type": "point", "color": color, "intensity": strength * metres**2 / (4 * math.pi)}
    if light.type == "SPOT":
        # Cycles has scaled the cone since Blender 3.5.
        x, y, z = np.linalg.norm(matrix[:3, :3], axis=0).clip(1e-9, None) if bpy.app.version >= (3, 5, 0) else (1, 1, 1)
        if not math.isclose(x, y, rel_tol=0.01):
            warnings.add(f"{label} is scaled to an oval, and is baked as a round cone of the same area")
        punctual |= {"type": "spot", "spot": _cone(light, math.sqrt(x * y) / z)}
    return punctual, {"radius": light.shadow_soft_size * metres}


def _area(light: bpy.types.Light, matrix: Array) -> float:
    """Returns what Cycles divides a light's power by, if it has Normalize."""
    if light.type == "AREA":
        share = math.pi / 4 if light.shape in _ROUND else 1
        return float(share * _panel_size(light).prod() * np.linalg.norm(np.cross(matrix[:3, 0], matrix[:3, 1])))
    if light.type == "SUN":
        return math.pi * math.sin(light.angle / 2) ** 2 or 1
    return float(4 * math.pi * light.shadow_soft_size**2 or 4)


def _panel_size(light: bpy.types.Light) -> Array:
    size = np.array([light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size])
    return size.clip(1e-3, None)


def _panel(light: bpy.types.Light, matrix: Array, color: list[float], watts: float) -> Json:
    size, area = _panel_size(light), _area(light, matrix)
    if area == 0:
        return {}
    # Blender 4.0 made area lights 4/π times brighter.
    nits = watts / (area * (4 if bpy.app.version < (4, 0, 0) else math.pi))
    shape = {"shape": "disc"} if light.shape in _ROUND else {}
    return {"area_light": {"size": size.tolist(), "color": color, "intensity": nits, **shape}}


def _cone(light: bpy.types.Light, stretch: float) -> Json:
    """Cycles fades by a smoothstep of the cosine, and glTF by a square. These ends fit the two, with equal power."""
    edge = math.cos(light.spot_size / 2)
    fade = (1 - edge) * light.spot_blend
    # Cycles measures the angle in the lamp's own space, whose scale stretches its tangent.
    ends = np.arccos([edge + 0.81 * fade, max(edge - 0.12 * fade, 0)])
    inner, outer = np.arctan2(stretch * np.sin(ends), np.cos(ends)).tolist()
    return {"innerConeAngle": min(inner, outer * 0.9999), "outerConeAngle": min(outer, math.pi / 2)}


def describe_world(world: bpy.types.World, warnings: Warnings) -> tuple[Json, dict[str, bytes]]:
    """Returns the sky for a scene's extras, and the files that it names."""
    reader = Reader(f'World "{world.name}"', warnings)
    paint = _radiance(world, reader) or Paint(np.array(world.color))
    sky: Json = {"color": paint.color.clip(0, None).tolist()}
    if paint.texture is None:
        return sky, {}
    if getattr(paint.texture, "projection", "") != "EQUIRECTANGULAR":
        reader.pass_over(paint.texture, "the sky is plain; use an equirectangular Environment Texture")
        return sky, {}
    file = sky_file(paint.texture.image)
    if file is None:
        warnings.add(f'The world\'s image "{paint.texture.image.name}" is missing, so the sky is plain')
        return sky, {}
    sky["image"] = f"{SKIES}/{short_hash(file[0], 16)}{file[1]}"
    mapping = node_feeding(paint.texture.inputs["Vector"])
    if mapping and mapping.type == "MAPPING":
        tilt_x, tilt_y, turn = mapping.inputs["Rotation"].default_value
        if tilt_x or tilt_y:
            reader.pass_over(mapping, "only its turn about Z is used")
        # Turning the direction that is looked up turns the image the other way.
        sky["rotation"] = math.degrees(turn if mapping.vector_type == "TEXTURE" else -turn) % 360
    return sky, {sky["image"]: file[0]}
