"""Saves a level that links to a library and holds a script, and an FBX file, into the folder given last."""

import sys

import bpy

folder = sys.argv[-1]


def cube(name, location):
    bpy.ops.mesh.primitive_cube_add(size=2, location=location)
    bpy.context.object.name = name


bpy.ops.wm.read_homefile(use_empty=True)
cube("Crate", (20, 0, 1))
bpy.ops.export_scene.fbx(filepath=f"{folder}/Dock.FBX")
bpy.context.object.name, bpy.context.object.location = "Barrel", (4, 0, 1)
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/props.blend")

bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
cube("Crate", (0, 3, 1))
with bpy.data.libraries.load(f"{folder}/props.blend", link=True) as (_, linked):
    linked.objects = ["Barrel"]
scene.collection.objects.link(linked.objects[0])
bpy.ops.object.light_add(type="SUN")
bpy.context.object.data.energy = 3

scene.world = bpy.data.worlds.new("World")
scene.world.use_nodes = True
tree = scene.world.node_tree
sky = tree.nodes.new("ShaderNodeTexEnvironment")
sky.image = bpy.data.images.load(f"{folder}/sky.hdr")
tree.links.new(sky.outputs["Color"], tree.nodes["Background"].inputs["Color"])

script = bpy.data.texts.new("start.py")
script.write(f"open({folder + '/script-ran'!r}, 'w').close()")
script.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/level.blend")
