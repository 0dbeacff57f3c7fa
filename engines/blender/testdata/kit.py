"""What the tests share: a project, things to put in it, and Cycles."""

import importlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.geometry import barycentric_transform

OLD = bpy.app.version < (4, 0, 0)
SPECULAR, EMISSION = ("Specular", "Emission") if OLD else ("Specular IOR Level", "Emission Color")

SETTINGS = """
[chunks]
size = 64
[lightmap]
texels_per_meter = {density}
page_size = {page}
[trace]
samples = {samples}
bounces = 2
[probes]
spacing = 0
[reflections]
size = 8
"""


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name)
        self.project = self.home / "l'été [1]"
        self.project.mkdir()
        self.settings()
        clear()

    def settings(self, density=2, page=256, samples=4, more=""):
        (self.project / "kiln.toml").write_text(SETTINGS.format(density=density, page=page, samples=samples) + more)

    def save(self):
        bpy.context.scene.for_kiln.project = str(self.project)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "level.blend"))
        self.assertFalse(report().failed, report().summary)

    def bake(self):
        """Returns the number of chunks that were traced."""
        done = subprocess.run([os.environ["KILN"], "bake", self.project, "--json", "--threads=2"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        events = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([e for e in events if e["event"] == "warning"], [])
        return sum(e["event"] == "baked" for e in events)

    def apply(self):
        self.assertEqual(bpy.ops.kiln.apply(directory=str(self.project)), {"FINISHED"})
        return list(report().warnings)

    def exported(self, name="level.glb"):
        data = (self.project / name).read_bytes()
        return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])

    def extras(self):
        return {node["name"]: node["extras"]["kiln"] for node in self.exported()["nodes"]}

    def baked(self):
        """Returns the manifest, and each list of chunk.json over all the chunks."""
        manifest, lists = json.loads((self.project / "baked/manifest.json").read_bytes()), {}
        for entry in manifest["chunks"]:
            for key, value in json.loads((self.project / "baked" / entry["file"]).read_bytes()).items():
                if isinstance(value, list):
                    lists.setdefault(key, []).extend(value)
        return manifest, lists

    def keep_for_validator(self):
        (Path(os.environ["KILN_EXPORTS"]) / f"{self.id()}.glb").write_bytes((self.project / "level.glb").read_bytes())

    def library(self, folder, name, make):
        """Links an object of this name from a library of its own."""
        original = make()
        original.name = name
        path = self.home / folder / "props.blend"
        path.parent.mkdir()
        bpy.data.libraries.write(str(path), {original})
        bpy.data.objects.remove(original)
        with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
            wanted.objects = [name]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        return wanted.objects[0]


def report():
    return addon("session").last


def addon(module):
    return importlib.import_module(f"{os.environ['KILN_MODULE']}.{module}")


def tick():
    """Does what Blender's main loop would, with no step put off."""
    live = addon("live")
    live.due.clear()
    bpy.context.view_layer.update()
    live.tick()


def clear():
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    nodes_of(scene.world)
    scene.render.engine = "CYCLES"
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = 2
    scene.cycles.sample_clamp_indirect = scene.cycles.light_sampling_threshold = 0
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    if not OLD:  # with so few lights, these have the least noise
        scene.cycles.use_light_tree, scene.cycles.sampling_pattern = False, "TABULATED_SOBOL"
    bpy.context.preferences.filepaths.save_version = 0


def nodes_of(owner):
    if bpy.app.version < (5, 1, 0):
        owner.use_nodes = True
    return owner.node_tree


def matte(color, glow=None):
    material = bpy.data.materials.new("Matte")
    inputs = nodes_of(material).nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs[SPECULAR].default_value = (*color, 1), 0
    if glow:
        inputs[EMISSION].default_value, inputs["Emission Strength"].default_value = (1, 0.5, 0.2, 1), glow
    return material


def shape(kind, name, material=None, **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    o = bpy.context.object
    o.name = name
    o.data.materials.append(material or matte((0.5, 0.5, 0.5)))
    return o


def duplicate(o, name, location):
    copy = o.copy()
    copy.name, copy.location = name, location
    bpy.context.scene.collection.objects.link(copy)
    return copy


def empty(name, location=(0, 0, 0), collection=None):
    o = bpy.data.objects.new(name, None)
    o.location = location
    if collection:
        o.instance_type, o.instance_collection = "COLLECTION", collection
    bpy.context.scene.collection.objects.link(o)
    return o


def collected(*objects):
    """Moves objects out of the scene, into a collection to instance."""
    collection = bpy.data.collections.new("Set")
    for o in objects:
        o.users_collection[0].objects.unlink(o)
        collection.objects.link(o)
    return collection


def light(kind, watts, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    bpy.ops.object.light_add(type=kind, location=location, rotation=rotation)
    for name, value in {"energy": watts, **settings}.items():
        setattr(bpy.context.object.data, name, value)
    return bpy.context.object


def picture(pixels, **settings):
    """Makes an image of rows of RGBA, the bottom one first."""
    pixels = np.asarray(pixels, "f4")
    image = bpy.data.images.new("Picture", pixels.shape[1], pixels.shape[0], alpha=True, **settings)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image


def wire(tree, kind, target, output=0, **settings):
    node = tree.nodes.new(kind)
    for name, value in settings.items():
        setattr(node, name, value)
    tree.links.new(node.outputs[output], target)
    return node


def cycles_bake(o, kind, samples, size=32, passes=("DIRECT", "INDIRECT", "COLOR")):
    """Returns RGBA in the object's first UV map. Alpha marks the texels that are on it."""
    image = bpy.data.images.new("Target", size, size, alpha=True, float_buffer=True)
    image.generated_color = (0, 0, 0, 0)
    image.colorspace_settings.is_data = kind in ("NORMAL", "ROUGHNESS")
    for material in filter(None, o.data.materials):
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image, nodes.active.select = image, True
    bpy.ops.object.select_all(action="DESELECT")
    o.select_set(True)
    bpy.context.view_layer.objects.active, bpy.context.scene.cycles.samples = o, samples
    passes = set(passes) if kind == "DIFFUSE" else set()
    bpy.ops.object.bake(type=kind, pass_filter=passes, uv_layer="UVMap", margin=0, use_clear=False)
    return np.array(image.pixels).reshape(size, size, 4)


def shown_mesh(o):
    """Returns a copy of the mesh that the viewport has for an object."""
    shown = o if o.visible_get() else o.children[0]
    return bpy.data.meshes.new_from_object(shown.evaluated_get(bpy.context.evaluated_depsgraph_get()))


def is_lit(o):
    return "Kiln Lightmap" in shown_mesh(o).uv_layers


def viewport_bake(o, size=32):
    """Returns what the viewport shows on an object, in the layout of cycles_bake."""
    mesh = shown_mesh(o)
    copy = bpy.data.objects.new("Shown", mesh)
    for slot, material in enumerate(mesh.materials):
        mesh.materials[slot] = material.original.copy() if material else matte((0, 0, 0))
    bpy.context.scene.collection.objects.link(copy)
    pixels = cycles_bake(copy, "EMIT", 16, size)
    bpy.data.batch_remove([copy, mesh, *mesh.materials])
    return pixels


def seen(o, origin, direction):
    """Returns the lightmap's texel where a ray in an object's space first meets its shown mesh, and the face there."""
    mesh = shown_mesh(o)
    tree = BVHTree.FromPolygons([v.co for v in mesh.vertices], [p.vertices for p in mesh.polygons])
    point, _, index, _ = tree.ray_cast(origin, direction)
    face = mesh.polygons[index]
    uvs = [mesh.uv_layers["Kiln Lightmap"].data[loop].uv.to_3d() for loop in face.loop_indices]
    u, v, _ = barycentric_transform(point, *(mesh.vertices[i].co for i in face.vertices), *uvs)
    material = mesh.materials[face.material_index].original
    page = next(node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE")
    width, height = page.size
    texel = np.array(page.pixels).reshape(height, width, 4)[int(v * height), int(u * width), :3]
    return texel, SimpleNamespace(center=face.center.copy(), normal=face.normal.copy(), culled=material.use_backface_culling)


def block_means(pixels, blocks):
    """Returns the mean colour of each block that is at least half on the object."""
    side = len(pixels) // blocks
    sums = (pixels * pixels[..., 3:]).reshape(blocks, side, blocks, side, 4).sum(axis=(1, 3)).reshape(-1, 4)
    sums = sums[sums[:, 3] >= side * side / 2] if blocks > 1 else sums
    return sums[:, :3] / sums[:, 3:]
