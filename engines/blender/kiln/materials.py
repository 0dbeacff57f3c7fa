"""Writes surfaces as glTF materials, with their textures inside the file."""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from .common import Json, Warnings
from .glb import Document
from .images import is_cut_out, texture_file
from .levels import BLUE, GREEN, RAMP, RED, Level
from .nodes import Node, mapping_of
from .shading import Surface

_REPEAT, _CLAMP, _MIRROR = 10497, 33071, 33648
_NEAREST, _LINEAR = 9728, 9729


class Materials:
    def __init__(self, document: Document, metres: float, warnings: Warnings) -> None:
        self.document, self.metres, self.warnings = document, metres, warnings
        self.indices: dict[Surface, int] = {}
        self.images: dict[bytes, int] = {}

    def index(self, surface: Surface) -> int:
        if surface not in self.indices:
            self.indices[surface] = self.document.add("materials", self._material(surface))
        return self.indices[surface]

    def _material(self, surface: Surface) -> Json:
        source, extensions = surface.material, dict[str, Json]()
        albedo, passed = surface.albedo, surface.translucent
        if passed.color.max() > 0:  # glTF mixes the two
            share = float(passed.color.max() / (passed.color.max() + albedo.color.max()))
            albedo = albedo.scaled(1 / (1 - share)) if share < 1 else passed
            extensions["KHR_materials_diffuse_transmission"] = {
                "diffuseTransmissionFactor": share,
                "diffuseTransmissionColorFactor": (passed.color / share).clip(0, 1).tolist(),
                **self._texture("diffuseTransmissionColorTexture", _colors(passed.texture), srgb=True),
            }
        if (densest := float(surface.absorption.max())) > 0:
            left = np.exp(-surface.absorption / densest).tolist()
            extensions["KHR_materials_volume"] = {
                "thicknessFactor": 1,
                "attenuationDistance": self.metres / densest,
                "attenuationColor": left,
            }
        opacity, alpha, mode = _alpha(surface)
        (metallic, metal), (roughness, rough) = surface.metallic.factored(), surface.roughness.factored()
        finish = [None, rough if roughness else None, metal if metallic else None]
        material: Json = {
            "name": source.name if source else "Default",
            "pbrMetallicRoughness": {
                "baseColorFactor": [*albedo.color.clip(0, 1).tolist(), opacity],
                "metallicFactor": metallic,
                "roughnessFactor": roughness,
                **self._texture("baseColorTexture", [*_colors(albedo.texture), alpha], srgb=True),
                **self._texture("metallicRoughnessTexture", finish, srgb=False),
            },
            "doubleSided": not (source and source.use_backface_culling),
            **mode,
        }
        if surface.normal_map:
            strength, channels = surface.normal_map
            material |= self._texture("normalTexture", channels, srgb=False, scale=strength)
        if surface.transmission > 0:
            extensions["KHR_materials_transmission"] = {"transmissionFactor": min(surface.transmission, 1)}
        if (nits := float(surface.emission.color.max())) > 0:
            material["emissiveFactor"] = (surface.emission.color.clip(0, None) / nits).tolist()
            material |= self._texture("emissiveTexture", _colors(surface.emission.texture), srgb=True)
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": nits}
        if extensions:
            material["extensions"] = {self.document.extension(name): value for name, value in extensions.items()}
        return material

    def _texture(self, key: str, channels: Sequence[Level | None], srgb: bool, **more: float) -> Json:
        nodes = [level.texture for level in channels if level and level.texture]
        file = texture_file(channels, srgb) if nodes else None
        if file is None:
            for name in (node.image.name for node in nodes if not all(node.image.size)):
                self.warnings.add(f'The image "{name}" is missing; try File > External Data > Find Missing Files')
            return {}
        node, (data, kind) = nodes[0], file
        if data not in self.images:
            self.images[data] = self.document.add("images", {"bufferView": self.document.view(data), "mimeType": kind})
        wrap = {"REPEAT": _REPEAT, "MIRROR": _MIRROR}.get(getattr(node, "extension", ""), _CLAMP)
        sampler = {"wrapS": wrap, "wrapT": wrap, "magFilter": _NEAREST if node.interpolation == "Closest" else _LINEAR}
        texture = {"source": self.images[data], "sampler": self.document.add("samplers", sampler)}
        info: Json = {"index": self.document.add("textures", texture), **more}
        if mapping := mapping_of(node):
            info["extensions"] = {self.document.extension("KHR_texture_transform"): _transform(mapping)}
        return {key: info}


def _colors(texture: Node | None) -> list[Level]:
    return [Level(RAMP, texture, channel) if texture else Level.flat(1) for channel in (RED, GREEN, BLUE)]


def _alpha(surface: Surface) -> tuple[float, Level | None, Json]:
    """Returns alpha's factor, its channel of the colour texture, and the keys that give its mode."""
    opacity, cutout, source = min(max(surface.opacity, 0), 1), surface.cutout, surface.material
    if cutout is None or cutout.texture is None:
        return opacity, Level.flat(1) if opacity < 1 else None, {"alphaMode": "BLEND"} if opacity < 1 else {}
    peak, alpha = cutout.factored()
    opacity *= peak
    if opacity == 1 and (step := alpha.threshold()):
        return 1, step[1], {"alphaMode": "MASK", "alphaCutoff": step[0]}
    # Blender 4.2 dropped this mode for a Math node.
    if source and bpy.app.version < (4, 2, 0) and source.blend_method == "CLIP":
        return opacity, alpha, {"alphaMode": "MASK", "alphaCutoff": source.alpha_threshold}
    hard = opacity == 1 and is_cut_out(alpha, cutout.texture.image)
    return opacity, alpha, {"alphaMode": "MASK" if hard else "BLEND"}


def _transform(mapping: tuple[tuple[float, ...], ...]) -> Json:
    """Returns a Mapping node's work for coordinates that run down from the top."""
    (x, y, _), (_, _, turn), (width, height, _) = mapping
    return {"offset": [x - height * math.sin(turn), 1 - y - height * math.cos(turn)], "rotation": turn, "scale": [width, height]}
