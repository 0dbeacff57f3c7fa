"""Lamps' settings and materials' nodes, each against what Cycles makes of them."""

import functools
import unittest

import bpy
import kit
import numpy as np
from kit import light, matte, shape, wire

data_picture = functools.partial(kit.picture, is_data=True)


def texture(material, target, image, output="Color"):
    return wire(material.node_tree, "ShaderNodeTexImage", target, output, image=image, interpolation="Closest")


def math(material, target, operation, *values):
    """Returns the first input that is given as None."""
    node = wire(material.node_tree, "ShaderNodeMath", target, operation=operation)
    for socket, value in zip(node.inputs, values, strict=False):
        socket.default_value = value or 0
    return node.inputs[values.index(None)]


def principled(material):
    return material.node_tree.nodes["Principled BSDF"].inputs


class Bays(kit.Case):
    """Each case has a floor of its own, far from the others, and all share one bake."""

    def setUp(self):
        super().setUp()
        self.settings(density=16, samples=32)
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
        self.floors = {}

    def bay(self, name, height):
        """Returns the place above the middle of a new floor."""
        x = 2 + 60 * len(self.floors)
        self.floors[name] = shape("plane", name, size=2, location=(x, -2, 0))
        return x, -2, height

    def agree(self, blocks, samples=64):
        self.save()
        self.keep_for_validator()
        self.warnings = " ".join(kit.report().warnings)
        self.bake()
        self.assertEqual(self.apply(), [])
        shown = {name: kit.block_means(kit.viewport_bake(o), blocks) for name, o in self.floors.items()}
        bpy.ops.kiln.remove()
        for name, got in shown.items():
            want = kit.block_means(kit.cycles_bake(self.floors[name], "DIFFUSE", samples), blocks)
            error = (np.abs(got - want) / want.max(axis=0)).max()
            print(f"{name}: the worst of {len(want)} blocks is {error:.1%} from Cycles")
            with self.subTest(name):
                self.assertLess(error, 0.05, f"Kiln has\n{got.round(3)}\nand Cycles\n{want.round(3)}")


class Lamps(Bays):
    def test_scales_and_images(self):
        spot = {"spot_size": 0.8, "spot_blend": 0.2, "shadow_soft_size": 0}
        light("SPOT", 50, self.bay("Widened", 1), **spot).scale = (2, 2, 1)
        light("SPOT", 50, self.bay("Lengthened", 2), **spot).scale = (1, 1, 1.5)
        light("SPOT", 50, self.bay("Oval", 1), **spot).scale = (1.3, 0.8, 1)
        bpy.context.object.data.name = "Oval"
        slide = light("POINT", 50, self.bay("Image", 1), shadow_soft_size=0).data
        texture(slide, kit.nodes_of(slide).nodes["Emission"].inputs["Color"], kit.picture([[(0.8, 0.5, 0.3, 1)]]))
        self.agree(2, samples=256)
        self.assertEqual('"Oval" is scaled to an oval' in self.warnings, not kit.OLD)
        self.assertRegex(self.warnings, '"Image Texture", so its mean colour')

    @unittest.skipIf(kit.OLD, "its lights have neither")
    def test_temperature_and_normalize(self):
        light("POINT", 50, self.bay("Warm", 1), use_temperature=True, temperature=2700, color=(0.5, 1, 1), exposure=1)
        light("POINT", 50, self.bay("Point", 1), normalize=False, shadow_soft_size=0)
        light("POINT", 500, self.bay("Ball", 1), normalize=False, shadow_soft_size=0.1).scale = (2, 2, 2)
        light("SPOT", 500, self.bay("Spot", 1), normalize=False, shadow_soft_size=0.1, spot_size=2.5)
        light("AREA", 50, self.bay("Disk", 1), normalize=False, shape="DISK", size=0.3).scale = (2, 1, 1)
        self.agree(2, samples=256)

    @unittest.skipIf(kit.OLD, "its lights have no Normalize")
    def test_a_sun_without_normalize(self):
        light("SUN", 50, self.bay("Sun", 1), normalize=False, angle=0.3)
        self.agree(1)


class Alpha(Bays):
    def screen(self, name):
        material = matte((0, 0, 0))
        material.name = name
        shape("plane", f"{name} screen", material, size=2, location=self.bay(name, 0.2))
        return material, principled(material)["Alpha"]

    def test_shadows(self):
        light("SUN", 3, angle=0)
        quarters = np.array([[0.1, 0.4], [0.6, 0.9]])
        soft = kit.picture(np.dstack([np.zeros((2, 2, 3)), quarters]))
        hard = kit.picture(np.dstack([np.zeros((2, 2, 3)), quarters > 0.5]))
        grey = data_picture(np.dstack([quarters.T] * 3 + [np.ones((2, 2))]))

        def with_color(material, target, image):
            node = texture(material, target, image, "Alpha")
            material.node_tree.links.new(node.outputs["Color"], principled(material)["Base Color"])

        material, alpha = self.screen("Greater")
        with_color(material, math(material, alpha, "GREATER_THAN", None, 0.3), soft)
        material, alpha = self.screen("Imported")  # as Blender's glTF importer wires a cut-out
        with_color(material, math(material, math(material, alpha, "SUBTRACT", 1, None), "LESS_THAN", None, 0.7), soft)
        material, alpha = self.screen("Less")
        with_color(material, math(material, alpha, "LESS_THAN", None, 0.3), soft)
        with_color(*self.screen("Hard"), hard)
        with_color(*self.screen("Soft"), soft)
        material, alpha = self.screen("Own map")
        texture(material, math(material, alpha, "MULTIPLY", None, 0.8), grey)
        texture(material, principled(material)["Base Color"], hard)
        material, alpha = self.screen("Ramp")
        tree = material.node_tree
        mix = wire(tree, "ShaderNodeMixShader", tree.nodes["Material Output"].inputs["Surface"])
        tree.links.new(tree.nodes["Principled BSDF"].outputs[0], mix.inputs[1])
        wire(tree, "ShaderNodeBsdfTransparent", mix.inputs[2])
        ramp = wire(tree, "ShaderNodeValToRGB", mix.inputs[0])
        ramp.color_ramp.interpolation, ramp.color_ramp.elements[1].position = "CONSTANT", 0.75
        texture(material, ramp.inputs[0], grey)
        material, alpha = self.screen("Veil")  # the image's own alpha is not wired to anything
        alpha.default_value = 0.6
        texture(material, principled(material)["Base Color"], hard)

        self.agree(2, samples=256)
        self.assertEqual(self.warnings, "")
        masks = {m["name"] for m in self.exported()["materials"] if m.get("alphaMode") == "MASK"}
        self.assertEqual(masks, {"Greater", "Imported", "Less", "Hard", "Ramp"})


class Finish(kit.Case):
    def exported_map(self, info):
        """Returns a texture's pixels as they are stored, by Blender's decoder."""
        if info is None:
            return np.ones((2, 2, 4))
        document, data = self.exported(), (self.project / "level.glb").read_bytes()
        view = document["bufferViews"][document["images"][document["textures"][info["index"]]["source"]]["bufferView"]]
        start = 28 + int.from_bytes(data[12:16], "little") + view["byteOffset"]
        (self.home / "map.png").write_bytes(data[start : start + view["byteLength"]])
        return np.array(bpy.data.images.load(str(self.home / "map.png")).pixels).reshape(2, 2, 4)

    def test_metallic_roughness_and_normals(self):
        random = np.random.default_rng(1)
        grey = data_picture(np.dstack([random.random((2, 2))] * 3 + [np.ones((2, 2))]))
        packed = data_picture(np.dstack([random.random((2, 2, 3)), np.ones((2, 2))]))
        tilts = np.dstack([random.uniform(-0.5, 0.5, (2, 2, 2)), np.ones((2, 2))])
        tilts /= np.linalg.norm(tilts, axis=2, keepdims=True)
        normals = data_picture(np.dstack([tilts / 2 + 0.5, np.ones((2, 2))]))
        materials = plain, stone, mixed = [matte((1, 1, 1)) for _ in range(3)]
        principled(plain)["Metallic"].default_value, principled(plain)["Roughness"].default_value = 1, 0.9
        texture(stone, principled(stone)["Roughness"], grey)
        texture(mixed, wire(mixed.node_tree, "ShaderNodeInvert", principled(mixed)["Roughness"]).inputs[1], grey)
        halved = math(mixed, principled(mixed)["Metallic"], "MULTIPLY", None, 0.5)
        parts = wire(mixed.node_tree, "ShaderNodeSeparateColor", halved)
        texture(mixed, parts.inputs[0], packed)
        for material in (stone, mixed):
            node = wire(material.node_tree, "ShaderNodeNormalMap", principled(material)["Normal"])
            texture(material, node.inputs["Color"], normals)
        if not kit.OLD:
            node.convention = "DIRECTX"
        tiles = [shape("plane", m.name, m, location=(3 * i, 0, 0)) for i, m in enumerate(materials)]
        self.save()
        self.keep_for_validator()
        self.assertEqual(list(kit.report().warnings), [])
        exported = {m["name"]: m for m in self.exported()["materials"]}
        for tile in tiles:
            material = exported[tile.name]
            pbr, bumps = material["pbrMetallicRoughness"], material.get("normalTexture")
            finish = self.exported_map(pbr.get("metallicRoughnessTexture"))
            for kind, got in {
                "ROUGHNESS": pbr["roughnessFactor"] * finish[..., 1:2],
                "DIFFUSE": 1 - pbr["metallicFactor"] * finish[..., 2:3],
                "NORMAL": self.exported_map(bumps)[..., :3] if bumps else (0.5, 0.5, 1),
            }.items():
                principled(tile.active_material)[kit.SPECULAR].default_value = 0.5 * (kind == "ROUGHNESS")
                want = kit.cycles_bake(tile, kind, 1, 6, ["COLOR"])[1::3, 1::3, :3]
                self.assertLess(np.abs(got - want).max(), 0.01, f"{tile.name} {kind}")

    def test_what_is_left_out_is_named(self):
        material = shape("cube", "Rock").active_material
        tree, output = material.node_tree, material.node_tree.nodes["Material Output"].inputs
        wire(tree, "ShaderNodeBump", principled(material)["Normal"])
        wire(tree, "ShaderNodeTexNoise", math(material, principled(material)["Alpha"], "ROUND", None))
        wire(tree, "ShaderNodeVolumeAbsorption", output["Volume"])
        wire(tree, "ShaderNodeDisplacement", output["Displacement"])
        wanted = ["Bump", "Noise Texture", "Volume Absorption", "Displacement"]
        if not kit.OLD:
            light("POINT", 10).light_linking.receiver_collection = bpy.data.collections.new("Cast")
            wanted.append("Point")
        self.save()
        self.assertEqual([name for name in wanted if f'"{name}"' not in " ".join(kit.report().warnings)], [])
