"""Writes surfaces as glTF materials, with their textures inside the file."""

import math

import bpy
import numpy as np

from .common import Json, Warnings
from .glb import Document
from .images import texture_file
from .nodes import Node, node_feeding
from .shading import Surface

_REPEAT, _CLAMP, _MIRROR = 10497, 33071, 33648
_NEAREST, _LINEAR = 9728, 9729


class Materials:
    def __init__(self, document: Document, metres: float, warnings: Warnings) -> None:
        self.document, self.metres, self.warnings = document, metres, warnings
        self.indices: dict[Surface, int] = {}
        self.images: dict[bpy.types.Image, int | None] = {}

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
                **self._texture("diffuseTransmissionColorTexture", passed.texture),
            }
        if (densest := float(surface.absorption.max())) > 0:
            left = np.exp(-surface.absorption / densest).tolist()
            extensions["KHR_materials_volume"] = {
                "thicknessFactor": 1,
                "attenuationDistance": self.metres / densest,
                "attenuationColor": left,
            }
        base = [*albedo.color.clip(0, 1).tolist(), min(max(surface.opacity, 0), 1)]
        material: Json = {
            "name": source.name if source else "Default",
            "pbrMetallicRoughness": {
                "baseColorFactor": base,
                "metallicFactor": source.metallic if source else 0,
                "roughnessFactor": source.roughness if source else 0.5,
                **self._texture("baseColorTexture", albedo.texture or surface.cutout),
            },
            "doubleSided": not (source and source.use_backface_culling),
        }
        if source and surface.cutout and source.blend_method == "CLIP":
            material |= {"alphaMode": "MASK", "alphaCutoff": source.alpha_threshold}
        elif surface.cutout or surface.opacity < 1:
            material["alphaMode"] = "BLEND"
        if surface.transmission > 0:
            extensions["KHR_materials_transmission"] = {"transmissionFactor": min(surface.transmission, 1)}
        if (nits := float(surface.emission.color.max())) > 0:
            material["emissiveFactor"] = (surface.emission.color.clip(0, None) / nits).tolist()
            material |= self._texture("emissiveTexture", surface.emission.texture)
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": nits}
        if extensions:
            material["extensions"] = {self.document.extension(name): value for name, value in extensions.items()}
        return material

    def _texture(self, key: str, node: Node | None) -> Json:
        image = None if node is None else self._image(node.image)
        if node is None or image is None:
            return {}
        wrap = {"REPEAT": _REPEAT, "MIRROR": _MIRROR}.get(getattr(node, "extension", ""), _CLAMP)
        sampler = {"wrapS": wrap, "wrapT": wrap, "magFilter": _NEAREST if node.interpolation == "Closest" else _LINEAR}
        info: Json = {"index": self.document.add("textures", {"source": image, "sampler": self.document.add("samplers", sampler)})}
        mapping = node_feeding(node.inputs["Vector"])
        if mapping and mapping.type == "MAPPING" and mapping.vector_type == "POINT":
            info["extensions"] = {self.document.extension("KHR_texture_transform"): _transform(mapping)}
        return {key: info}

    def _image(self, image: bpy.types.Image) -> int | None:
        if image not in self.images:
            self.images[image] = None
            if file := texture_file(image):
                self.images[image] = self.document.add("images", {"bufferView": self.document.view(file[0]), "mimeType": file[1]})
            else:
                self.warnings.add(f'The image "{image.name}" is missing, so white stands in; try File > External Data > Find Missing Files')
        return self.images[image]


def _transform(mapping: Node) -> Json:
    """Returns a Mapping node's work for coordinates that run down from the top."""
    (x, y, _), (_, _, turn), (width, height, _) = (mapping.inputs[name].default_value for name in ("Location", "Rotation", "Scale"))
    return {"offset": [x - height * math.sin(turn), 1 - y - height * math.cos(turn)], "rotation": turn, "scale": [width, height]}
