"""The modifier that shows an object's lit mesh in place of its own, until that is edited."""

from typing import Any

import bpy

from .nodes import Node, named

NAME = "Kiln Bake"


def fill(group: bpy.types.NodeTree) -> None:
    nodes, links = group.nodes, group.links

    def add(kind: str, inputs: dict[str, Any], **settings: str) -> Node:
        node = nodes.new(kind)
        for name, setting in settings.items():
            setattr(node, name, setting)
        for name, value in inputs.items():
            links.new(value, named(node.inputs, name))
        return node

    for way, kind, name in (
        ("INPUT", "NodeSocketGeometry", "Geometry"),
        ("INPUT", "NodeSocketObject", "Lit Mesh"),
        ("INPUT", "NodeSocketInt", "Corners"),
        ("OUTPUT", "NodeSocketGeometry", "Geometry"),
    ):
        if bpy.app.version < (4, 0, 0):
            (group.inputs if way == "INPUT" else group.outputs).new(kind, name)
        else:
            group.interface.new_socket(name, in_out=way, socket_type=kind)
    given = add("NodeGroupInput", {}).outputs
    own, lit = given["Geometry"], add("GeometryNodeObjectInfo", {"Object": given["Lit Mesh"]}).outputs["Geometry"]

    position, index = add("GeometryNodeInputPosition", {}).outputs[0], add("GeometryNodeInputIndex", {}).outputs[0]
    baked = add("GeometryNodeSampleIndex", {"Geometry": lit, "Value": position, "Index": index}, data_type="FLOAT_VECTOR")
    distance = add("ShaderNodeVectorMath", {"Vector": position}, operation="DISTANCE")
    links.new(named(baked.outputs, "Value"), distance.inputs[1])
    moved = add("GeometryNodeAttributeStatistic", {"Geometry": own, "Attribute": distance.outputs["Value"]})
    corners = add("GeometryNodeAttributeDomainSize", {"Geometry": own}).outputs["Face Corner Count"]
    recut = add("FunctionNodeCompare", {"A": corners, "B": given["Corners"]}, data_type="INT", operation="NOT_EQUAL")
    edited = add("FunctionNodeBooleanMath", {"Boolean": named(moved.outputs, "Max")}, operation="OR")
    links.new(recut.outputs[0], edited.inputs[1])

    shown = add("GeometryNodeSwitch", {"Switch": edited.outputs[0], "False": lit, "True": own}, input_type="GEOMETRY")
    add("NodeGroupOutput", {"Geometry": named(shown.outputs, "Output")})


def attach(owner: bpy.types.Object, group: bpy.types.NodeTree, lit: bpy.types.Object, corners: int) -> None:
    active = owner.modifiers.active
    modifier = owner.modifiers.new(NAME, "NODES")
    modifier.node_group = group
    modifier.show_render = modifier.show_in_editmode = modifier.show_expanded = False
    given = next(node for node in group.nodes if node.type == "GROUP_INPUT").outputs
    for name, value in (("Lit Mesh", lit), ("Corners", corners)):
        if bpy.app.version < (5, 2, 0):
            modifier[given[name].identifier] = value
        else:
            getattr(modifier.properties.inputs, given[name].identifier).value = value
    if active:
        owner.modifiers.active = active
