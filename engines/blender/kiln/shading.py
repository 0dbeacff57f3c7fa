"""What a material does to baked light: its albedo, emission and opacity. Its finish is carried for engines."""

from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from .common import Array, Warnings
from .images import mean_color
from .levels import Level, read_level, read_normal_map
from .nodes import Node, Paint, Reader, Term, laid_alike, named, node_feeding, output_node, uv_map_of

_GLASS = {"BSDF_GLASS", "BSDF_REFRACTION"}
_METALS = {"BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC"}


def _black() -> Paint:
    return Paint(np.zeros(3))


@dataclass(eq=False)
class Surface:
    material: bpy.types.Material | None
    albedo: Paint = field(default_factory=_black)
    emission: Paint = field(default_factory=_black)
    opacity: float = 1
    cutout: Level | None = None  # what multiplies the opacity, where that varies
    transmission: float = 0
    translucent: Paint = field(default_factory=_black)  # what it passes diffusely, as the albedo is what it reflects
    absorption: Array = field(default_factory=lambda: np.zeros(3))  # for each unit of length inside it
    metallic: Level = Level.flat(0)
    roughness: Level = Level.flat(0.5)
    normal_map: tuple[float, list[Level]] | None = None

    @property
    def textures(self) -> list[Node]:
        normals = self.normal_map[1] if self.normal_map else []
        parts = (self.cutout, self.albedo, self.emission, self.translucent, *normals, self.roughness, self.metallic)
        return [part.texture for part in parts if part and part.texture]

    @property
    def needs(self) -> tuple[str, str | None]:
        """The UV map and the colour attribute that a mesh must bring."""
        return next(map(uv_map_of, self.textures), ""), self.albedo.attribute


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
    plain, output = Paint(np.array(material.diffuse_color[:3])), output_node(material)
    if output is None:
        metallic, roughness = Level.flat(material.metallic), Level.flat(material.roughness)
        return Surface(material, plain, metallic=metallic, roughness=roughness)
    reader, surface = Reader(f'Material "{material.name}"', warnings), Surface(material)
    terms = list(reader.terms(output.inputs["Surface"]))
    clear = min(sum(t.weight for t in terms if t.node.type == "BSDF_TRANSPARENT"), 1)
    # Without a shader, as with only a volume, there is no surface.
    surface.opacity = 1 - clear if terms else 0
    for term in terms:
        if term.node.type != "BSDF_TRANSPARENT" and clear < 1:
            _add(surface, replace(term, weight=term.weight / (1 - clear)), reader, plain)
    volume, displacement = (node_feeding(output.inputs[name]) for name in ("Volume", "Displacement"))
    if volume and volume.type == "VOLUME_ABSORPTION" and surface.transmission > 0:
        absorbed = (1 - reader.paint(volume.inputs["Color"]).color).clip(0, 1)
        surface.absorption = absorbed * reader.number(volume.inputs["Density"])
    elif volume:
        reader.pass_over(volume, "its volume is left out")
    if displacement:
        reader.pass_over(displacement, "its displacement is left out")
    if reflecting := [t for t in terms if t.node.type.startswith("BSDF_") and "Normal" in t.node.inputs]:
        _finish(surface, max(reflecting, key=lambda t: t.weight).node, reader)
    _fit_textures(surface, reader)
    return surface


def _finish(surface: Surface, shader: Node, reader: Reader) -> None:
    inputs, principled = shader.inputs, shader.type == "BSDF_PRINCIPLED"
    shiny = principled or shader.type in _GLASS | _METALS
    surface.metallic = read_level(inputs["Metallic"], reader) if principled else Level.flat(shader.type in _METALS)
    surface.roughness = read_level(inputs["Roughness"], reader) if shiny else Level.flat(1)
    surface.normal_map = read_normal_map(inputs["Normal"], reader)


def _fit_textures(surface: Surface, reader: Reader) -> None:
    """In glTF, colour and alpha are one texture, and so are metallic and roughness."""
    color, alpha = surface.albedo.texture, surface.cutout and surface.cutout.texture
    if color and alpha and not laid_alike(color, alpha):
        reader.pass_over(color, "its mean colour stands in; map it as the alpha is mapped")
        surface.albedo = replace(surface.albedo.scaled(mean_color(color.image)), texture=None)
    metallic, roughness = surface.metallic.texture, surface.roughness.texture
    if metallic and roughness and not laid_alike(metallic, roughness):
        reader.pass_over(metallic, "it is mapped as the roughness is")
    for texture in surface.textures:
        if uv_map_of(texture) not in ("", surface.needs[0]):
            reader.pass_over(texture, "it takes the UV map of the material's other images")


def _add(surface: Surface, term: Term, reader: Reader, plain: Paint) -> None:
    node, inputs = term.node, term.node.inputs
    if term.mask:
        factor = read_level(term.mask, reader)
        _fade(surface, replace(factor, curve=1 - factor.curve) if term.mask_clears else factor)
    if node.type == "EMISSION":
        glow = reader.paint(inputs["Color"]).scaled(reader.number(inputs["Strength"]))
        surface.emission = _sum(surface.emission, glow.scaled(term.weight))
        return
    if node.type == "BSDF_PRINCIPLED":
        albedo = reader.paint(inputs["Base Color"])
        glow = reader.paint(named(inputs, "Emission Color", "Emission")).scaled(reader.number(inputs["Emission Strength"]))
        surface.emission = _sum(surface.emission, glow.scaled(term.weight))
        surface.transmission += term.weight * reader.number(named(inputs, "Transmission Weight", "Transmission"))
        _fade(surface, read_level(inputs["Alpha"], reader))
    elif node.type == "BSDF_TRANSLUCENT":
        surface.translucent = _sum(surface.translucent, reader.paint(inputs["Color"]).scaled(term.weight))
        return
    elif node.type.startswith("BSDF_") and ("Color" in inputs or node.type in _METALS):
        albedo = reader.paint(named(inputs, "Color", "Base Color"))
        surface.transmission += term.weight * (node.type in _GLASS)
    else:
        reader.pass_over(node, "the colour under Viewport Display stands in")
        albedo = plain
    surface.albedo = _sum(surface.albedo, albedo.scaled(term.weight))


def _fade(surface: Surface, alpha: Level) -> None:
    if alpha.texture:
        surface.cutout = alpha
    else:
        surface.opacity *= float(alpha.curve[0])


def _sum(a: Paint, b: Paint) -> Paint:
    """Adds two paints. glTF has one texture for both, and the stronger gives it."""
    return replace(a if a.color.sum() >= b.color.sum() else b, color=a.color + b.color)
