"""Reads as much of a shader tree as a bake can use: which shaders it adds up, and their plain inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import bpy
import numpy as np

from .common import Array, Warnings

Node: TypeAlias = bpy.types.Node
Socket: TypeAlias = bpy.types.NodeSocket


@dataclass(frozen=True, eq=False)
class Paint:
    """A colour, which a texture and a colour attribute may multiply."""

    color: Array = field(default_factory=lambda: np.ones(3))
    texture: Node | None = None
    attribute: str | None = None  # "" is the mesh's active one

    def scaled(self, factor: float | Array) -> "Paint":
        return replace(self, color=self.color * factor)


@dataclass(frozen=True)
class Term:
    """One shader's part in the whole."""

    node: Node
    weight: float
    mask: Socket | None = None  # a factor that varies, by which it is mixed with transparency
    mask_clears: bool = False  # whether it is clear where that factor is 1, instead of 0


def feeding(socket: Socket) -> Socket | None:
    """Returns the output that feeds an input, past reroutes and muted nodes."""
    links = [link for link in socket.links if link.is_valid and not link.is_muted]
    if not links:
        return None
    node, output = links[0].from_node, links[0].from_socket
    if node.type == "REROUTE":
        return feeding(node.inputs[0])
    if node.mute:
        return next((feeding(link.from_socket) for link in node.internal_links if link.to_socket == output), None)
    return output


def node_feeding(socket: Socket) -> Node | None:
    output = feeding(socket)
    return output.node if output else None


def named(sockets: bpy.types.NodeInputs, *names: str) -> Socket:
    """Returns the socket in use that has one of the names, which differ between releases of Blender."""
    return next(s for name in names for s in sockets if s.name == name and s.enabled)


def output_node(owner: bpy.types.ID) -> Node | None:
    """Returns the output of a material, a light or a world. Since Blender 5.1, none can turn its nodes off."""
    used = owner.node_tree and (bpy.app.version >= (5, 1, 0) or owner.use_nodes)
    return owner.node_tree.get_output_node("CYCLES") if used else None


def surface_input(owner: bpy.types.ID) -> Socket | None:
    output = output_node(owner)
    return output.inputs["Surface"] if output else None


def constant(socket: Socket) -> float | None:
    """Returns a number that is the same everywhere, as light that bounces sees it."""
    output = feeding(socket)
    if output is None:
        return float(socket.default_value)
    if output.node.type == "VALUE":
        return float(output.default_value)
    if output.node.type == "LIGHT_PATH" and output.name in ("Is Camera Ray", "Is Glossy Ray", "Is Diffuse Ray"):
        return float(output.name == "Is Diffuse Ray")
    return None


class Reader:
    """Reads one tree, and warns of what it must pass over."""

    def __init__(self, label: str, warnings: Warnings) -> None:
        self.label, self.warnings = label, warnings

    def pass_over(self, node: Node, instead: str) -> None:
        self.warnings.add(f'{self.label}: Kiln cannot follow the node "{node.label or node.name}", so {instead}')

    def check_uvs(self, texture: Node) -> None:
        if texture.type == "TEX_IMAGE" and not _follows_uvs(texture):
            self.pass_over(texture, "its image is laid on by the mesh's UVs")

    def terms(self, socket: Socket, weight: float = 1) -> Iterator[Term]:
        node = node_feeding(socket)
        if node is None or weight == 0:
            return
        if node.type == "ADD_SHADER":
            for side in node.inputs:
                yield from self.terms(side, weight)
        elif node.type == "MIX_SHADER":
            factor, first, second = node.inputs
            share = constant(factor)
            for clear, solid in ((first, second), (second, first)):
                if share is None and getattr(node_feeding(clear), "type", "") == "BSDF_TRANSPARENT":
                    yield from (replace(t, mask=factor, mask_clears=clear == second) for t in self.terms(solid, weight))
                    return
            if share is None:
                self.pass_over(node, "it mixes its shaders evenly")
            share = 0.5 if share is None else min(max(share, 0), 1)
            yield from self.terms(first, weight * (1 - share))
            yield from self.terms(second, weight * share)
        else:
            yield Term(node, weight)

    def number(self, socket: Socket) -> float:
        value = constant(socket)
        if value is None:
            self.pass_over(node_feeding(socket), f"the plain {socket.name} stands in")
        return float(socket.default_value) if value is None else value

    def paint(self, socket: Socket) -> Paint:
        output = feeding(socket)
        if output is None:
            return Paint(np.array(socket.default_value[:3]))
        node = output.node
        if node.type == "RGB":
            return Paint(np.array(output.default_value[:3]))
        if node.type in ("TEX_IMAGE", "TEX_ENVIRONMENT") and node.image and output.name == "Color":
            self.check_uvs(node)
            return Paint(texture=node)
        if node.type == "VERTEX_COLOR":
            return Paint(attribute=node.layer_name)
        if node.type == "BLACKBODY":
            return Paint(black_body(self.number(node.inputs[0])))
        multiplies = node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY" and output.type == "RGBA"
        if multiplies and constant(named(node.inputs, "Factor", "Fac")) == 1:
            a, b = self.paint(named(node.inputs, "A", "Color1")), self.paint(named(node.inputs, "B", "Color2"))
            if a.texture and b.texture:
                self.pass_over(b.texture, "only the first texture is used")
            return Paint(a.color * b.color, a.texture or b.texture, b.attribute if a.attribute is None else a.attribute)
        # A texture that is only adjusted, as by Hue/Saturation, is nearer the truth than a plain colour.
        for inner in node.inputs:
            if inner.enabled and inner.type == "RGBA" and feeding(inner):
                self.pass_over(node, "the colour that goes into it is used")
                return self.paint(inner)
        self.pass_over(node, f"the plain {socket.name} stands in")
        return Paint(np.array(socket.default_value[:3]))


def _follows_uvs(texture: Node) -> bool:
    source = feeding(texture.inputs["Vector"])
    if source and source.node.type == "MAPPING" and source.node.vector_type == "POINT":
        source = feeding(source.node.inputs["Vector"])
    return texture.projection == "FLAT" and (source is None or source.name == "UV")


def uv_map_of(texture: Node) -> str:
    """Returns "" for the mesh's own choice."""
    source = node_feeding(texture.inputs["Vector"])
    if source and source.type == "MAPPING":
        source = node_feeding(source.inputs["Vector"])
    return str(source.uv_map) if source and source.type == "UVMAP" else ""


def mapping_of(texture: Node) -> tuple[tuple[float, ...], ...] | None:
    """Returns the location, rotation and scale of its coordinates, if they have any."""
    node = node_feeding(texture.inputs["Vector"])
    if node is None or node.type != "MAPPING" or node.vector_type != "POINT":
        return None
    return tuple(tuple(node.inputs[name].default_value) for name in ("Location", "Rotation", "Scale"))


def laid_alike(a: Node, b: Node) -> bool:
    return (uv_map_of(a), mapping_of(a)) == (uv_map_of(b), mapping_of(b))


def black_body(kelvin: float) -> Array:
    """Returns linear Rec. 709 of luminance 1, by Kim and others' fit to the Planckian locus."""
    t = 1000 / min(max(kelvin, 1667), 25000)
    x = np.polyval((-0.2661239, -0.2343589, 0.8776956, 0.179910) if t > 0.25 else (-3.0258469, 2.1070379, 0.2226347, 0.240390), t)
    if t > 0.45:
        y = np.polyval((-1.1063814, -1.34811020, 2.18555832, -0.20219683), x)
    elif t > 0.25:
        y = np.polyval((-0.9549476, -1.37418593, 2.09137015, -0.16748867), x)
    else:
        y = np.polyval((3.0817580, -5.87338670, 3.75112997, -0.37001483), x)
    to_rgb = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
    return np.asarray(np.maximum(to_rgb @ np.array([x / y, 1, (1 - x - y) / y]), 0))
