"""What a material does to baked light: its albedo, its emission and its opacity."""

from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from .common import Array, Warnings
from .nodes import Node, Paint, Reader, Socket, Term, constant, named, node_feeding, surface_input

_GLASS = {"BSDF_GLASS", "BSDF_REFRACTION"}


def _black() -> Paint:
    return Paint(np.zeros(3))


@dataclass(eq=False)
class Surface:
    material: bpy.types.Material | None
    albedo: Paint = field(default_factory=_black)
    emission: Paint = field(default_factory=_black)
    opacity: float = 1
    cutout: Node | None = None  # the texture whose alpha multiplies the opacity
    transmission: float = 0
    translucent: Paint = field(default_factory=_black)  # what it passes diffusely, as the albedo is what it reflects
    absorption: Array = field(default_factory=lambda: np.zeros(3))  # for each unit of length inside it

    @property
    def needs(self) -> tuple[str, str | None]:
        """The UV map and the colour attribute that a mesh must bring."""
        texture = self.albedo.texture or self.cutout or self.emission.texture or self.translucent.texture
        source = node_feeding(texture.inputs["Vector"]) if texture else None
        if source and source.type == "MAPPING":
            source = node_feeding(source.inputs["Vector"])
        return (source.uv_map if source and source.type == "UVMAP" else ""), self.albedo.attribute


class Surfaces:
    """Reads each material once."""

    def __init__(self, warnings: Warnings) -> None:
        self.warnings = warnings
        self.known: dict[bpy.types.Material | None, Surface] = {None: Surface(None, Paint(np.full(3, 0.8)))}

    def of(self, evaluated: bpy.types.Material | None) -> Surface:
        material = evaluated.original if evaluated else None
        if material not in self.known:
            self.known[material] = _read(material, self.warnings)
        return self.known[material]


def _read(material: bpy.types.Material, warnings: Warnings) -> Surface:
    plain, socket = Paint(np.array(material.diffuse_color[:3])), surface_input(material)
    if socket is None:
        return Surface(material, plain)
    reader, surface = Reader(f'Material "{material.name}"', warnings), Surface(material)
    terms = list(reader.terms(socket))
    clear = min(sum(t.weight for t in terms if t.node.type == "BSDF_TRANSPARENT"), 1)
    # Without a shader, as with only a volume, there is no surface.
    surface.opacity = 1 - clear if terms else 0
    for term in terms:
        if term.node.type != "BSDF_TRANSPARENT" and clear < 1:
            _add(surface, replace(term, weight=term.weight / (1 - clear)), reader, plain)
    if surface.cutout and surface.albedo.texture and surface.cutout.image != surface.albedo.texture.image:
        reader.pass_over(surface.cutout, "the material is opaque; put the alpha in its colour texture")
        surface.cutout = None
    volume = node_feeding(socket.node.inputs["Volume"])
    if volume and volume.type == "VOLUME_ABSORPTION" and surface.transmission > 0:
        surface.absorption = (1 - reader.paint(volume.inputs["Color"]).color).clip(0, 1) * reader.number(volume.inputs["Density"])
    return surface


def _add(surface: Surface, term: Term, reader: Reader, plain: Paint) -> None:
    node, inputs = term.node, term.node.inputs
    if term.mask:
        _fade(surface, term.mask, reader)
    if node.type == "EMISSION":
        glow = reader.paint(inputs["Color"]).scaled(reader.number(inputs["Strength"]))
        surface.emission = _sum(surface.emission, glow.scaled(term.weight))
        return
    if node.type == "BSDF_PRINCIPLED":
        albedo = reader.paint(inputs["Base Color"])
        glow = reader.paint(named(inputs, "Emission Color", "Emission")).scaled(reader.number(inputs["Emission Strength"]))
        surface.emission = _sum(surface.emission, glow.scaled(term.weight))
        surface.transmission += term.weight * reader.number(named(inputs, "Transmission Weight", "Transmission"))
        _fade(surface, inputs["Alpha"], reader)
    elif node.type == "BSDF_TRANSLUCENT":
        surface.translucent = _sum(surface.translucent, reader.paint(inputs["Color"]).scaled(term.weight))
        return
    elif node.type.startswith("BSDF_") and "Color" in inputs:
        albedo = reader.paint(inputs["Color"])
        surface.transmission += term.weight * (node.type in _GLASS)
    else:
        reader.pass_over(node, "the colour under Viewport Display stands in")
        albedo = plain
    surface.albedo = _sum(surface.albedo, albedo.scaled(term.weight))


def _fade(surface: Surface, alpha: Socket, reader: Reader) -> None:
    node = node_feeding(alpha)
    if constant(alpha) is None and node is not None and node.type == "TEX_IMAGE" and node.image:
        surface.cutout = node
    else:
        surface.opacity *= reader.number(alpha)


def _sum(a: Paint, b: Paint) -> Paint:
    """Adds two paints. glTF has one texture for both, and the stronger gives it."""
    return replace(a if a.color.sum() >= b.color.sum() else b, color=a.color + b.color)
