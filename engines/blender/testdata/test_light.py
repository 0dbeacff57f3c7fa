"""The whole round trip, against Cycles' bake of the same file."""

import bpy
import kit
import numpy as np
from kit import light, matte, shape


class AgainstCycles(kit.Case):
    def agree(self, objects):
        """Objects maps each to the number of blocks along a side of its UV map that are compared."""
        self.assertEqual(self.apply(), [])
        shown = [kit.block_means(kit.viewport_bake(o, 64), blocks) for o, blocks in objects.items()]
        bpy.ops.kiln.remove()
        for (o, blocks), got in zip(objects.items(), shown, strict=True):
            if o.library:  # Cycles bakes only local objects
                o = o.make_local()
                o.data.make_local().materials[0].make_local()
            want = kit.block_means(kit.cycles_bake(o, "DIFFUSE", 256, 64), blocks)
            error = np.abs(got / want - 1).max()
            print(f"{o.name}: the worst of {len(want)} blocks is {error:.1%} from Cycles")
            self.assertLess(error, 0.05, f"{o.name}: Kiln over Cycles is\n{(got / want).round(2)}")

    def test_a_level(self):
        self.settings(density=12, samples=64)
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.03, 0.05, 0.08, 1)
        shape("plane", "Floor", size=8)
        light("SUN", 0.5, rotation=(0.7, 0, 0.5), color=(1, 0.9, 0.7), angle=0.1)
        light("POINT", 40, (2.5, 2.5, 1.5), color=(1, 0.4, 0.4), shadow_soft_size=0.05)
        light("SPOT", 200, (-2.5, 2.5, 3), (0.1, 0.1, 0), spot_size=0.9, spot_blend=0.3, shadow_soft_size=0)
        light("AREA", 20, (-2.5, -2.5, 1.5), (0.3, 0, 0.4), shape="RECTANGLE", size=1, size_y=0.3).scale = (2, 1, 1)
        shape("plane", "Sign", matte((0, 0, 0), glow=6), size=1, location=(2.5, -2.5, 1.2), rotation=(1, 0, 0))

        box = shape("cube", "Box", matte((0.7, 0.3, 0.2)), size=0.8, location=(-1, 1, 0.8))
        twin = kit.duplicate(box, "Twin", (1.2, 1.4, 1))
        twin.scale = (-1.4, 1, 1)
        pillar = shape("cube", "Pillar", size=0.8, location=(0, -3, 1))
        pillar.modifiers.new("Twist", "SIMPLE_DEFORM").deform_method = "TAPER"
        pillar.modifiers.new("Bevel", "BEVEL")
        self.library("a", "Crate", lambda: shape("cube", "Crate", size=0.8, location=(-1.2, -1.2, 0.8)))
        self.library("b", "Crate", lambda: shape("cube", "Crate", size=0.6, location=(1.3, -1.3, 0.8)))
        kit.empty("Roof", (0, 3, 0), kit.collected(shape("plane", "Slab", size=1, location=(0, 0, 1))))
        self.save()
        self.keep_for_validator()
        self.assertGreater(self.bake(), 0)

        self.apply()
        self.save()
        self.assertEqual(self.bake(), 0, "saving again traced something")
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        bpy.data.objects["Box"].name, bpy.data.objects["Twin"].name = "Was Box", "Box"
        self.save()
        self.assertEqual(self.bake(), 0, "opening and renaming traced something")

        objects = bpy.data.objects
        crates = [o for o in objects if o.name == "Crate"]
        self.assertEqual(len(crates), 2)
        self.agree({objects["Floor"]: 8, **dict.fromkeys((objects["Was Box"], objects["Box"], objects["Pillar"], *crates), 4)})

    def test_images(self):
        self.settings(density=8, samples=64)
        world = bpy.context.scene.world.node_tree
        sky = np.full((16, 32, 4), 0.1)
        sky[10:13, 3:7] = (12, 6, 3, 1)
        image = kit.picture(sky, float_buffer=True)
        environment = kit.wire(world, "ShaderNodeTexEnvironment", world.nodes["Background"].inputs["Color"], image=image)
        turn = kit.wire(world, "ShaderNodeMapping", environment.inputs["Vector"])
        turn.inputs["Rotation"].default_value = (0, 0, 1)
        kit.wire(world, "ShaderNodeTexCoord", turn.inputs["Vector"])
        world.nodes["Background"].inputs["Strength"].default_value = 0.7

        # A lit window, in quarters of four colours that are turned and shifted.
        window = matte((0, 0, 0), glow=8)
        quarters = [[(1, 0, 0, 1), (0, 0.7, 0, 1)], [(0, 0, 0.7, 1), (0, 0, 0, 1)]]
        tree = window.node_tree
        texture = kit.wire(tree, "ShaderNodeTexImage", tree.nodes["Principled BSDF"].inputs[kit.EMISSION], image=kit.picture(quarters))
        texture.interpolation = "Closest"
        mapping = kit.wire(tree, "ShaderNodeMapping", texture.inputs["Vector"])
        for name, value in {"Location": (0.2, 0.1, 0), "Rotation": (0, 0, 0.6), "Scale": (0.8, 1.3, 1)}.items():
            mapping.inputs[name].default_value = value
        kit.wire(tree, "ShaderNodeUVMap", mapping.inputs["Vector"])
        shape("plane", "Window", window, size=2, location=(1, 0, 1.2))
        floor, post = shape("plane", "Floor", size=6), shape("cube", "Post", size=1, location=(-1.5, 0, 1))
        light("AREA", 10, (-2, 2, 1.5), shape="DISK", size=0.6)
        self.save()
        self.keep_for_validator()
        self.bake()
        self.agree({floor: 4, post: 4})
