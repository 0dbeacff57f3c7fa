"""The options that the panels set, and the glTF extras that they become."""

import re
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from .common import RELATIVE_PATH, Json, KilnError


class SceneOptions(bpy.types.PropertyGroup):
    project: StringProperty(
        name="Project",
        subtype="DIR_PATH",
        options=RELATIVE_PATH,
        description="The Kiln project's folder. If empty, the nearest folder above this file that has a kiln.toml",
    )
    file: StringProperty(name="File", description="The name of this scene's .glb in the project. The first export sets it")
    on_save: BoolProperty(name="Export on Save", default=True)
    world: BoolProperty(name="World Is the Sky", default=True, description="Export the world's colour or image")


class ObjectOptions(bpy.types.PropertyGroup):
    included: BoolProperty(name="Bake", default=True, description="Turn off for things that move")
    receive: EnumProperty(
        name="Receive",
        items=[
            ("lightmap", "Lightmap", "It gets a lightmap"),
            ("probes", "Probes", "The engine lights it from probes"),
            ("nothing", "Nothing", "It only blocks and bounces light"),
            ("vertices", "Vertices", "Its light is baked at each vertex, which shows in the game and not here"),
        ],
    )
    lightmap_scale: FloatProperty(name="Lightmap Scale", default=1, min=0.001, max=1024, description="Multiplies the density")
    lightmap_uv: StringProperty(name="Lightmap UV", description="A UV map that is a lightmap layout. If empty, Kiln unwraps")
    keep_whole: BoolProperty(name="Keep Whole", description="If too large for a page, lower its density instead of cutting it")
    cast_shadows: BoolProperty(name="Cast Shadows", default=True)
    bounce: BoolProperty(name="Bounce Light", default=True)
    albedo_boost: FloatProperty(name="Albedo Boost", default=1, min=0.1, max=10)
    emission_scale: FloatProperty(name="Emission Scale", default=1, min=0, max=1e6)
    group: StringProperty(name="Light Group", description="The light group of what it emits")
    lod_group: StringProperty(name="LOD Group", description="Objects of one group are versions of one thing")
    lod_level: IntProperty(name="LOD Level", min=0, max=99)
    chunk: StringProperty(name="Chunk", description="Pins it to a chunk of this name")
    proxy_for: PointerProperty(name="Proxy For", type=bpy.types.Object, description="What it stands in for, far away")
    prefab: StringProperty(name="Prefab", description="A prefab to put in its place: a path under prefabs/, without the extension")
    probe: BoolProperty(name="Light Probe")
    reflection_probe: BoolProperty(name="Reflection Probe")
    # The object's name when its ID was last checked, by which it is told from its duplicates.
    id_holder: StringProperty(options={"HIDDEN"})


class LightOptions(bpy.types.PropertyGroup):
    mode: EnumProperty(
        name="Mode",
        items=[
            ("baked", "Baked", "All of its light is baked"),
            ("mixed", "Mixed", "Its bounced light is baked, and the engine draws the rest"),
            ("realtime", "Real-time", "None of its light is baked"),
        ],
    )
    important: BoolProperty(name="Important", description="The engine shades it per pixel, however dim it is")
    group: StringProperty(name="Light Group", description="Lights of one group bake to a layer of their own")
    indirect: FloatProperty(name="Indirect", default=1, min=0, max=100, description="Multiplies the light that it bounces")
    range: FloatProperty(name="Range", min=0, max=1e6, subtype="DISTANCE", description="Where it ends. 0 is no range")
    falloff: EnumProperty(
        name="Falloff",
        items=[
            ("gltf", "glTF", "Inverse square"),
            ("urp", "Unity URP", "Inverse square, with a softer end"),
            ("legacy", "Unity Built-in", "Needs a range"),
        ],
    )


OBJECT_KEYS = (
    "receive", "lightmap_scale", "keep_whole", "cast_shadows", "bounce", "albedo_boost", "emission_scale",
    "group", "lod_group", "lod_level", "chunk",
)  # fmt: skip
PROBE_KEYS = ("probe", "reflection_probe")
LIGHT_KEYS = ("mode", "important", "group", "indirect", "range", "falloff")

_NAMES = {
    "group": (r"[a-z0-9_-]{0,32}", "up to 32 small letters, digits, - and _"),
    "chunk": (r"[A-Za-z0-9_-]{0,64}", "up to 64 letters, digits, - and _"),
}


def chosen(owner: bpy.types.ID, keys: tuple[str, ...]) -> Json:
    """Returns the options that differ from their defaults, so that kiln.toml decides the others."""
    options, values = owner.for_kiln, {}
    for key in keys:
        value, described = getattr(options, key), options.bl_rna.properties[key]
        if key in _NAMES and not re.fullmatch(_NAMES[key][0], value):
            raise KilnError(f'The {described.name} of "{owner.name}" must be {_NAMES[key][1]}, not "{value}"')
        if value != described.default:
            values[key] = round(value, 6) if isinstance(value, float) else value
    return values


def typed(owner: bpy.types.ID) -> Json:
    """Returns the extras that were typed as custom properties, such as kiln_box."""
    return {key.removeprefix("kiln_"): _plain(value) for key, value in owner.items() if key.startswith("kiln_")}


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value


_OWNERS = ((bpy.types.Scene, SceneOptions), (bpy.types.Object, ObjectOptions), (bpy.types.Light, LightOptions))


def register() -> None:
    for owner, group in _OWNERS:
        bpy.utils.register_class(group)
        # Blender's own exporter writes this into extras, where a name that starts with "kiln" would be misread.
        owner.for_kiln = PointerProperty(type=group)


def unregister() -> None:
    for owner, group in _OWNERS:
        del owner.for_kiln
        bpy.utils.unregister_class(group)
