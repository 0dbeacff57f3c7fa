"""Edits that are not saved, beside a running watch."""

import json
import os
import subprocess
import threading

import bpy
import kit
import numpy as np
from kit import shape
from mathutils import Quaternion, Vector

DOWN = Vector((0, 0, -1))


class Live(kit.Case):
    def setUp(self):
        super().setUp()
        self.settings(density=8, samples=8)
        self.sky = bpy.context.scene.world.node_tree.nodes["Background"].inputs["Color"]
        self.sky.default_value = (0, 0, 0, 1)
        self.floor = shape("plane", "Floor", size=8, location=(5, -5, 0))
        self.lid = shape("cube", "Lid", kit.matte((0, 0, 0)), size=0.5, location=(5, -2, 1))
        self.lamp = kit.light("POINT", 16 * np.pi**2, (3, -5, 2), shadow_soft_size=0)  # a texel below it holds 1
        self.save()
        self.saved = (self.project / "level.glb").read_bytes()

    def watch(self, *flags):
        command = [os.environ["KILN"], "watch", self.project, "--json", "--threads=1", *flags]
        self.kiln = subprocess.Popen(command, stdout=subprocess.PIPE)
        self.addCleanup(self.kiln.communicate)
        self.addCleanup(self.kiln.kill)
        limit = threading.Timer(240, self.kiln.kill)  # or light that never comes would be waited for without end
        limit.start()
        self.addCleanup(limit.cancel)
        self.until("idle")
        self.assertEqual(self.apply(), [])
        self.send()

    def until(self, kind):
        for event in map(json.loads, self.kiln.stdout):
            self.assertNotIn(event["event"], ("warning", "error"), event)
            if event["event"] == kind and event.get("chunks", True):
                return
        self.fail("the watch has ended")

    def send(self):
        """An edit goes once it has rested for a tick."""
        kit.tick()
        kit.tick()
        self.assertFalse(kit.report().failed, kit.report().summary)

    def light_at(self, x):
        return kit.seen(self.floor, Vector((x - 5, 0, 1)), DOWN)[0][0]

    def follow_until(self, holds):
        while not holds():
            self.until("live")
            kit.tick()

    def test_the_light_follows_a_drag(self):
        self.watch("--live", self.home / "preview")
        np.testing.assert_allclose([self.light_at(3), self.light_at(7)], [1, 0.09], atol=0.02)
        blend, stamp = self.home / "level.blend", self.project / "baked/chunks/0_0/bake.json"
        before = blend.read_bytes(), stamp.read_bytes()
        # The final bake would now take minutes, so what is seen can only be live light.
        self.settings(density=32, page=1024, samples=65536)

        self.lamp.location.x = 7
        self.send()
        self.follow_until(lambda: self.light_at(7) > 0.5)
        np.testing.assert_allclose([self.light_at(3), self.light_at(7)], [0.09, 1], atol=0.03)
        page, mesh = (next(i for i in kind if "made_by_kiln" in i) for kind in (bpy.data.images, bpy.data.meshes))
        self.lamp.data.energy *= 2
        self.send()
        self.follow_until(lambda: self.light_at(7) > 1.5)
        self.lid.location = (7, -5, 1)
        self.send()
        self.follow_until(lambda: self.light_at(7) < 0.1)
        self.assertTrue(page.name and mesh.name, "the objects' copies were made anew")  # or this raises

        self.sky.default_value = (0.5, 0.5, 0.5, 1)
        added = kit.duplicate(self.lid, "Added", (3, -8, 1))
        self.send()
        self.follow_until(lambda: self.light_at(3) > 0.6 and kit.is_lit(added))
        self.assertTrue((blend.read_bytes(), stamp.read_bytes()) == before)

        areas = bpy.context.window_manager.windows[0].screen.areas
        view = next(a for a in areas if a.type == "VIEW_3D").spaces[0].region_3d
        view.view_location, view.view_rotation, view.view_distance = (1, 2, 3), Quaternion(), 4
        kit.tick()
        self.assertEqual((self.project / ".kiln/focus").read_text(), "1.00,7.00,-2.00")

        bpy.ops.wm.open_mainfile(filepath=str(blend))
        self.assertTrue((self.project / "level.glb").read_bytes() == self.saved, "edits that were thrown away stayed")

    def test_a_drag_writes_what_a_save_would(self):
        shed = kit.empty("Shed", (2, -2, 0), kit.collected(shape("cube", "Wall", size=1, location=(0, 0, 1))))
        self.save()
        self.watch()
        self.save()
        file = self.project / "level.glb"
        self.lid.rotation_euler.z, self.lamp.data.color, shed.location.x = 1, (1, 0.5, 0), 3
        self.sky.default_value = (0.25, 0.25, 0.25, 1)
        export = kit.addon("unsaved").export
        self.assertIsNotNone(export)
        self.send()
        self.assertIs(kit.addon("unsaved").export, export)
        dragged = file.read_bytes()
        self.save()
        self.assertTrue(file.read_bytes() == dragged)
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.assertTrue(file.read_bytes() == dragged, "saved edits were taken back")

        # A fault is told, and is not tried again until the next edit. Light that came meanwhile would count as one.
        self.kiln.kill()
        self.kiln.wait()
        self.apply()
        lid = bpy.data.objects["Lid"]
        lid.for_kiln.lightmap_uv, lid.location.x = "Gone", 4
        kit.tick()
        kit.tick()
        fault = kit.report()
        self.assertIn('"Lid" has no UV map', fault.summary)
        kit.tick()
        kit.tick()
        self.assertIs(kit.report(), fault)

    def test_without_a_watch_nothing_is_written(self):
        self.bake()
        self.apply()
        self.lamp.location.x = 7
        self.send()
        self.assertTrue((self.project / "level.glb").read_bytes() == self.saved)
        self.assertFalse((self.project / ".kiln/focus").exists())
