"""Showing a bake, following it, and taking it off."""

import bpy
import kit
import numpy as np
from kit import is_lit, shape
from mathutils import Vector


def snapshot():
    data = bpy.data
    kinds = (data.objects, data.meshes, data.materials, data.images, data.node_groups, data.collections)
    return (
        [sorted((item.name_full, item.users, sorted(item.keys())) for item in kind) for kind in kinds],
        [(o.name_full, [(m.name, m.is_active) for m in o.modifiers], o.visible_get(), o.select_get()) for o in data.objects],
        [(m.name_full, m.uv_layers.keys(), m.attributes.keys(), m.materials.keys()) for m in data.meshes],
        [len(m.node_tree.nodes) for m in data.materials],
    )


class Apply(kit.Case):
    def level(self):
        floor, box = shape("plane", "Floor", size=6), shape("cube", "Box", location=(0, 0, 1.5))
        box.modifiers.new("Smooth", "SUBSURF")
        box.material_slots[0].link = "OBJECT"
        box.material_slots[0].material = kit.matte((1, 0, 0))
        kit.empty("Shed", (2, 2, 0), kit.collected(shape("cube", "Wall", size=1), shape("cone", "Cap", location=(0, 0, 2))))
        self.library("a", "Crate", lambda: shape("cube", "Crate", size=1, location=(-2, 2, 1)))
        bpy.ops.object.text_add(location=(-2, -2, 1))
        self.save()
        self.bake()
        return floor, box

    def test_light_past_a_half(self):
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (2e5, 4e5, 6e5, 1)
        floor = shape("plane", "Floor", size=6)
        self.save()
        self.bake()
        self.assertEqual(self.apply(), [])
        np.testing.assert_allclose(kit.block_means(kit.viewport_bake(floor), 1), [[1e5, 2e5, 3e5]], rtol=0.01)
        self.assertEqual([image.use_half_precision for image in bpy.data.images if "made_by_kiln" in image], [False])

    def test_it_leaves_no_trace(self):
        floor, box = self.level()
        before = snapshot()
        self.assertEqual(self.apply() + self.apply(), [])
        self.assertEqual(kit.report().summary, "Objects that show the bake: 6")
        bpy.ops.kiln.remove()
        self.assertEqual(snapshot(), before)

        self.apply()
        shown = box.evaluated_get(bpy.context.evaluated_depsgraph_get())
        self.assertIn("made_by_kiln", shown.material_slots[shown.data.polygons[0].material_index].material.original)
        self.save()
        self.assertTrue(is_lit(floor) and is_lit(bpy.data.objects["Shed"]), "saving took the bake off for good")
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.assertFalse([item for item in (*bpy.data.objects, *bpy.data.collections) if "made_by_kiln" in item])
        self.assertTrue(all(o.visible_get() and "Kiln Bake" not in o.modifiers for o in bpy.context.scene.objects))

    def test_a_changed_mesh_is_reported_and_not_mapped(self):
        floor, box = self.level()
        self.apply()
        floor.data.vertices[0].co.z = 0.01
        floor.data.update()
        self.assertEqual((is_lit(floor), is_lit(box)), (False, True))
        kit.duplicate(box, "New", (0, 0, 5))
        self.assertEqual(self.apply(), ["Changed since the bake: Floor", "Not in the bake: New"])
        self.assertEqual((is_lit(floor), is_lit(box)), (False, True))

    def test_applying_modifiers_meanwhile_loses_no_object_or_material(self):
        objects = [shape("cube", name, location=(x, 0, 0)) for name, x in (("Applied", 0), ("Converted", 3))]
        materials = [o.active_material for o in objects]
        self.save()
        self.bake()
        self.apply()
        bpy.ops.object.convert(target="MESH")
        bpy.context.view_layer.objects.active = objects[0]
        bpy.ops.object.modifier_apply(modifier="Kiln Bake")
        bpy.ops.kiln.remove()
        self.assertEqual(bpy.data.objects.keys(), ["Applied", "Converted"])
        self.assertEqual([o.data.materials[o.data.polygons[0].material_index] for o in objects], materials)

    def test_smooth_shading_stays(self):
        pipe = shape("cylinder", "Pipe", vertices=16)
        if kit.OLD:
            bpy.ops.object.shade_smooth(use_auto_smooth=True)
        else:
            bpy.ops.object.shade_smooth_by_angle()
        self.save()
        self.bake()
        self.apply()
        mesh = kit.shown_mesh(pipe)
        if kit.OLD:
            mesh.calc_normals_split()
        for loop in mesh.loops:
            outward = mesh.vertices[loop.vertex_index].co * (Vector((0, 0, 1)) if abs(loop.normal.z) > 0.5 else Vector((1, 1, 0)))
            self.assertLess((loop.normal - outward).length, 0.01)

    def test_it_follows_rebakes(self):
        floor = shape("plane", "Floor", kit.matte((1, 1, 1)))
        sky = bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"]
        with self.assertRaisesRegex(RuntimeError, "has no bake yet"):
            self.apply()
        for radiance in (0.25, 0.75):
            sky.default_value = (radiance,) * 4
            self.save()
            self.bake()
            if radiance == 0.25:
                self.apply()
            kit.tick()
            np.testing.assert_allclose(kit.viewport_bake(floor, 2)[..., :3], radiance, rtol=0.02)
        self.assertTrue(bpy.app.timers.is_registered(kit.addon("live").tick))

    def test_a_prefab_shows_its_own_bake(self):
        hut, bpy.context.scene.for_kiln.file = shape("cube", "Hut"), "prefabs/hut"
        self.save()
        self.bake()
        self.assertEqual((self.apply(), is_lit(hut)), ([], True))

    def test_centimetres_bake_as_metres_do(self):
        self.settings(density=4, samples=16)
        shown = []
        for unit in (1, 0.01):
            kit.clear()
            bpy.context.scene.unit_settings.scale_length, bpy.context.scene.for_kiln.file = unit, "level"
            floor = shape("plane", "Floor", size=4 / unit, location=(3 / unit, 3 / unit, 0))
            kit.light("POINT", 50 / unit**2, np.array((2, 2, 1)) / unit, shadow_soft_size=0.5 / unit).data.for_kiln.range = 2 / unit
            kit.light("AREA", 20 / unit**2, np.array((4, 4, 1)) / unit, size=1 / unit)
            self.save()
            self.bake()
            self.apply()
            shown.append(kit.viewport_bake(floor, 4))
        np.testing.assert_allclose(*shown, rtol=0.02)

    def test_a_mesh_that_is_cut_into_pieces(self):
        self.settings(density=4, page=32, samples=8)
        ground = shape("plane", "Ground", kit.matte((1, 1, 1)), size=12)
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
        kit.light("POINT", 400, (2, -1, 5), shadow_soft_size=0)
        self.save()
        self.bake()
        self.assertGreater(len(self.baked()[1]["renderers"]), 3)
        self.assertEqual(self.apply(), [])
        x, y = np.meshgrid(*[(np.arange(16) + 0.5) * 12 / 16 - 6] * 2)
        want = 400 / (4 * np.pi**2) * 5 / ((x - 2) ** 2 + (y + 1) ** 2 + 25) ** 1.5
        # Cycles takes a pixel from only one of the triangles that share it, so its pixels must be small.
        np.testing.assert_allclose(kit.block_means(kit.viewport_bake(ground, 64), 16)[:, 0], want.ravel(), rtol=0.04)

    def test_each_side_shows_its_own_light(self):
        for unit in (1, 0.01):
            kit.clear()
            bpy.context.scene.unit_settings.scale_length, bpy.context.scene.for_kiln.file = unit, "level"
            bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.25,) * 4
            sheet = shape("plane", "Sheet", kit.matte((1, 1, 1)), location=(5 / unit, 5 / unit, 0))
            sheet.scale = (-1 / unit, 2 / unit, 50 / unit)
            sheet.data.materials.append(kit.matte((1, 0, 0)))
            copy = kit.duplicate(sheet, "Copy", (15 / unit, 5 / unit, 0))
            kit.light("SUN", 0.75 * np.pi, angle=0)
            self.save()
            self.bake()
            self.assertEqual(self.apply(), [])
            for o in (sheet, copy):
                (above, top), (below, bottom) = (kit.seen(o, Vector((0.3, 0.1, z)), Vector((0, 0, -z))) for z in (0.01, -0.01))
                np.testing.assert_allclose([above, below], [[1] * 3, [0.25] * 3], rtol=0.02)
                self.assertAlmostEqual((top.center.z - bottom.center.z) * 50, 2e-4, delta=1e-5)
                self.assertEqual([(f.normal.z, f.culled) for f in (top, bottom)], [(1, True), (-1, True)])
            self.assertFalse(sheet.data.materials[0].use_backface_culling)

    def test_a_room_is_lit_inside_and_out(self):
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 1, 1)
        room = shape("cube", "Room", kit.matte((1, 0, 1)), size=4, location=(5, 5, 5))
        kit.light("POINT", 100, (5, 5, 5), color=(1, 0, 0))
        self.save()
        self.bake()
        self.assertEqual(self.apply(), [])
        for way in (Vector(v) * sign for v in ((1, 0.2, 0.1), (0.999, 1, 0.999), (0.1, 0.2, 1)) for sign in (1, -1)):
            inside, outside = kit.seen(room, Vector(), way)[0], kit.seen(room, 9 * way, -way)[0]
            self.assertTrue(inside[0] > 0.2 and inside[2] < 0.01, inside)
            np.testing.assert_allclose(outside, (0, 0, 1), atol=0.02)

    def test_a_floor_is_cut_along_a_thin_wall(self):
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
        floor = shape("plane", "Floor", kit.matte((1, 1, 1)), size=6, location=(5, 5, 0))
        shape("plane", "Wall", kit.matte((0, 0, 0)), size=12, location=(5.2, 5, 0), rotation=(0, np.pi / 2, 0))
        kit.light("POINT", 400, (7, 5, 3), shadow_soft_size=0)
        self.save()
        self.bake()
        self.assertEqual(self.apply(), [])
        dark, lit = (kit.seen(floor, Vector((x, 0.1, 1)), Vector((0, 0, -1)))[0][0] for x in (0.17, 0.23))
        want = 400 / (4 * np.pi**2) * 3 / (1.77**2 + 0.1**2 + 9) ** 1.5
        np.testing.assert_allclose([dark, lit], [0, want], atol=0.1 * want)
