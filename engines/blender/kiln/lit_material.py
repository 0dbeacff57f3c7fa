"""Turns a copy of a material into one that shows albedo × lightmap + emission, whatever the scene's lights do."""

from typing import TypeAlias

import bpy

from .lit_mesh import LIGHTMAP_UV
from .nodes import Node, Socket, feeding, named, surface_input
from .shading import Surface

_REFLECTING = {
    "BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC", "BSDF_TOON", "BSDF_VELVET",
    "BSDF_SHEEN",
}  # fmt: skip


def blank(surface: Surface) -> bpy.types.Material:
    return surface.material.copy() if surface.material else bpy.data.materials.new("Default")


def relight(material: bpy.types.Material, surface: Surface, page: bpy.types.Image) -> None:
    """Puts emission in place of each shader that reflects, so that the artist's own textures and mixes still show."""
    has_own = surface_input(material) is not None and any(n.type in _REFLECTING for n in material.node_tree.nodes)
    if bpy.app.version < (5, 0, 0):
        material.use_nodes = True
    tree = _Tree(material.node_tree)
    if not has_own and not surface.albedo.color.any():
        return
    if not has_own:
        tree.nodes.clear()
        plain = tree.add("ShaderNodeBsdfDiffuse", (*surface.albedo.color, 1))
        tree.add("ShaderNodeOutputMaterial", plain.outputs[0])
    coordinates = tree.add("ShaderNodeUVMap")
    lightmap = tree.add("ShaderNodeTexImage", coordinates.outputs[0])
    coordinates.uv_map, lightmap.image, lightmap.extension = LIGHTMAP_UV, page, "EXTEND"
    for node in [n for n in tree.nodes if n.type in _REFLECTING]:
        shown = tree.lit(node, lightmap.outputs["Color"])
        for target in [link.to_socket for link in node.outputs[0].links]:
            tree.links.new(shown, target)
        tree.nodes.remove(node)


Value: TypeAlias = Socket | float | tuple[float, ...]


def _value(socket: Socket) -> Value:
    return feeding(socket) or (socket.default_value if socket.type == "VALUE" else tuple(socket.default_value))


class _Tree:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.nodes, self.links = tree.nodes, tree.links

    def add(self, kind: str, *inputs: Value) -> Node:
        node = self.nodes.new(kind)
        for socket, value in zip(node.inputs, inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.links.new(value, socket)
            else:
                socket.default_value = value[:3] if isinstance(value, tuple) and socket.type == "VECTOR" else value
        return node

    def lit(self, shader: Node, light: Socket) -> Socket:
        inputs = shader.inputs
        product = self.add("ShaderNodeVectorMath", _value(named(inputs, "Base Color", "Color")), light)
        product.operation = "MULTIPLY"
        shown = self.add("ShaderNodeEmission", product.outputs[0], 1.0).outputs[0]
        if shader.type != "BSDF_PRINCIPLED":
            return shown
        glow = self.add("ShaderNodeEmission", _value(named(inputs, "Emission Color", "Emission")), _value(inputs["Emission Strength"]))
        both = self.add("ShaderNodeAddShader", shown, glow.outputs[0]).outputs[0]
        return self.add("ShaderNodeMixShader", _value(inputs["Alpha"]), self.add("ShaderNodeBsdfTransparent").outputs[0], both).outputs[0]
