"""What is exported, under which IDs, and what happens when it cannot be."""

from types import SimpleNamespace

import bpy
import kit
import numpy as np
from kit import shape


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Export(kit.Case):
    def test_a_duplicate_gets_a_new_id_and_the_original_keeps_its_own(self):
        box = shape("cube", "Zinc")
        self.save()
        first = self.extras()["Zinc"]["id"]
        kit.duplicate(box, "Alder", (3, 0, 0))
        self.save()
        self.assertEqual(self.extras()["Zinc"]["id"], first)
        self.assertNotEqual(self.extras()["Alder"]["id"], first)
        self.assertEqual(len(self.exported()["meshes"]), 1)

    def test_a_new_object_under_an_old_name_gets_a_new_id(self):
        first = shape("cube", "Cube")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "level.blend"))
        self.save()
        self.bake()
        first.name = "Wall"
        shape("cube", "Cube")
        self.assertEqual(self.apply(), ["Not in the bake: Cube"])
        self.save()
        self.assertEqual(len({extras["id"] for extras in self.extras().values()}), 2)

    def test_a_script_need_not_save(self):
        kit.duplicate(shape("cube", "Box"), "Twin", (3, 0, 0))
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "level.blend"))
        bpy.ops.kiln.export(directory=str(self.project))
        self.bake()
        before = files(self.project)
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.assertEqual(self.apply(), [])
        bpy.ops.kiln.export(directory=str(self.project))
        self.assertTrue(files(self.project) == before)

    def test_linked_and_overridden_objects_keep_their_ids(self):
        self.library("a", "Crate", lambda: shape("cube", "Crate"))
        self.library("b", "Door", lambda: shape("cube", "Door")).override_create(remap_local_usages=True)
        self.save()
        first = self.extras()
        self.assertEqual(first.keys(), {"Crate", "Door"})
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        (self.home / "old").mkdir()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "old" / "level.blend"))
        self.assertEqual(self.extras(), first)
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.save()
        self.assertEqual(self.extras(), first)

    def test_the_project_stays_when_the_file_is_saved_elsewhere(self):
        box = shape("cube", "Box")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.project / "level.blend"))
        bpy.ops.kiln.export()
        self.assertEqual(bpy.context.scene.for_kiln.project[:2], "//")
        box.name = "Chest"
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "level.blend"))
        self.assertEqual((list(self.extras()), list(self.home.glob("*.glb"))), (["Chest"], []))
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        self.assertEqual(bpy.path.abspath(bpy.context.scene.for_kiln.project), str(self.project))

    def test_edit_mode_changes_nothing(self):
        ball = shape("uv_sphere", "Ball", segments=8, ring_count=4)
        ball.modifiers.new("Row", "ARRAY").show_in_editmode = False
        shape("monkey", "Head")
        kit.duplicate(bpy.context.object, "Other Head", (3, 0, 0)).select_set(False)
        ball.select_set(True)
        self.save()
        before = files(self.project)
        bpy.ops.object.mode_set(mode="EDIT")
        self.save()
        self.assertEqual((bpy.context.mode, ball.modifiers[0].show_in_editmode), ("EDIT_MESH", False))
        self.assertTrue(files(self.project) == before)

    def test_geometry_nodes_instances(self):
        field, group = shape("plane", "Field", size=6), bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            if kit.OLD:
                getattr(group, way.lower() + "s").new("NodeSocketGeometry", "Geometry")
            else:
                group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        join = kit.wire(group, "GeometryNodeJoinGeometry", group.nodes.new("NodeGroupOutput").inputs[0])
        scatter = kit.wire(group, "GeometryNodeInstanceOnPoints", join.inputs[0])
        kit.wire(group, "GeometryNodeMeshCube", scatter.inputs["Instance"])
        group.links.new(kit.wire(group, "NodeGroupInput", scatter.inputs["Points"]).outputs[0], join.inputs[0])
        field.modifiers.new("Scatter", "NODES").node_group = group
        self.save()
        self.assertEqual((len(self.exported()["nodes"]), len(self.exported()["meshes"])), (5, 2))
        self.bake()
        self.assertEqual((self.apply(), kit.report().summary), ([], "Objects that show the bake: 5"))

    def test_it_has_what_a_render_would(self):
        shape("cube", "Hidden to work under").hide_set(True)
        shape("cube", "Off in the viewport").hide_viewport = True
        shape("cube", "Off in renders").hide_render = True
        shape("cube", "Moving").for_kiln.included = False
        for name, setting in (("Drawer", "hide_viewport"), ("Drafts", "hide_render"), ("Folded", None), ("Excluded", None)):
            collection = kit.collected(shape("cube", f"In {name}"))
            collection.name = name
            bpy.context.scene.collection.children.link(collection)
            if setting:
                setattr(collection, setting, True)
        layers = bpy.context.view_layer.layer_collection.children
        layers["Folded"].hide_viewport = layers["Excluded"].exclude = True
        bpy.ops.object.text_add()
        kit.light("AREA", 10).data.cycles.is_portal = True
        kit.light("SPOT", 10).visible_diffuse = False
        cutter = shape("cube", "Cutter")
        cutter.hide_render = True
        kit.empty("Inn", collection=kit.collected(shape("cube", "Wall"), cutter))
        self.save()
        names = sorted(node["name"] for node in self.exported()["nodes"])
        self.assertEqual(names, ["Hidden to work under", "In Drawer", "In Folded", "Inn/Wall", "Off in the viewport", "Text"])
        self.assertTrue(bpy.data.objects["Off in the viewport"].hide_viewport and bpy.data.collections["Drawer"].hide_viewport)
        self.assertTrue(bpy.data.objects["Hidden to work under"].hide_get() and layers["Folded"].hide_viewport)

    def test_what_is_repeated_on_vertices(self):
        grid = shape("plane", "Grid")
        grid.instance_type, grid.show_instancer_for_viewport, shape("cube", "Stud", size=0.2).parent = "VERTS", False, grid
        self.save()
        self.assertEqual(sorted(node["name"] for node in self.exported()["nodes"]), ["Grid", *["Grid/Stud"] * 4])
        self.assertFalse(grid.show_instancer_for_viewport)

    def test_a_parent_may_shear_mirror_and_flatten(self):
        for scale in ((1, 3, 1), (-2, 1, 1), (1, 1, 0)):
            kit.clear()
            child = shape("plane", "Child", location=(1, 2, 3), rotation=(0.2, 0.4, 0.6))
            child.parent = kit.empty("Parent", (4, 5, 6))
            child.parent.scale, bpy.context.scene.for_kiln.file = scale, "level"
            self.save()
            self.bake()
            self.assertEqual(self.apply(), [])
            want = np.array([child.matrix_world @ v.co for v in child.data.vertices])[:, [0, 2, 1]] * (1, 1, -1)
            bounds = self.baked()[0]["chunks"][0]["bounds"]
            np.testing.assert_allclose([bounds["min"], bounds["max"]], [want.min(axis=0), want.max(axis=0)], atol=1e-4)
        self.keep_for_validator()

    def test_options_reach_the_bake(self):
        shape("plane", "Floor", size=6)
        tower, proxy = shape("cube", "Tower", location=(0, 0, 1)), shape("cube", "Proxy", location=(0, 0, 1))
        tower.for_kiln.receive, tower.visible_shadow, proxy.for_kiln.proxy_for = "probes", False, tower
        shape("cube", "Bush", location=(2, -2, 1), size=0.5).for_kiln.receive = "vertices"
        lamp = kit.light("AREA", 10, (0, 0, 4)).data.for_kiln
        lamp.mode, lamp.group = "mixed", "lamps"
        kit.empty("Porch", (2, 2, 1)).for_kiln.probe = True
        bpy.ops.object.lightprobe_add(type="CUBEMAP" if kit.OLD else "SPHERE", location=(-2, 2, 1))
        bpy.context.object.data.influence_type = "BOX"
        bpy.ops.object.camera_add()
        self.save()
        self.keep_for_validator()
        self.bake()
        ids = {name: extras["id"] for name, extras in self.extras().items()}
        manifest, chunks = self.baked()
        self.assertEqual(
            [(x["id"], x["type"], x["mode"], x["group"]) for x in manifest["lights"]], [(ids["Area"], "area", "shadowmask", "lamps")]
        )
        self.assertEqual(
            {x["id"]: (x["probes"], "shadowless" in x, "vertex_light" in x) for x in chunks["unmapped"]},
            {ids["Tower"]: (True, True, False), ids["Bush"]: (False, False, True)},
        )
        self.assertEqual([x["id"] for x in chunks["renderers"]], [ids["Floor"]])
        self.assertEqual([x["id"] for x in chunks["placed_probes"]], [ids["Porch"]])
        self.assertEqual([(x["position"], x["box"]["max"]) for x in chunks["reflections"]], [([-2, 1, -2], [0.5, 3.5, 0.5])])
        self.assertEqual(len(manifest["cameras"]), 1)
        self.assertEqual(self.apply(), [])

    def test_a_failed_export_leaves_the_project_as_it_was(self):
        box = shape("cube", "Box")
        self.save()
        before = files(self.project)
        world = bpy.context.scene.world.node_tree
        kit.wire(world, "ShaderNodeTexEnvironment", world.nodes["Background"].inputs["Color"], image=kit.picture([[(1, 1, 1, 1)]]))
        box.for_kiln.group = "Street Lamps"
        with self.assertRaisesRegex(RuntimeError, 'Light Group of "Box" must be'):
            bpy.ops.kiln.export()
        box.for_kiln.group, box.data.vertices[0].co.x = "", float("nan")
        with self.assertRaisesRegex(RuntimeError, '"Box" has a vertex'):
            bpy.ops.kiln.export()
        self.assertEqual(files(self.project), before)

    def test_it_spares_files_that_are_not_its_own(self):
        shape("cube", "Box")
        (self.project / "untitled.glb").write_bytes(b"glTF by hand")
        with self.assertRaisesRegex(RuntimeError, "was not written by this add-on"):
            bpy.ops.kiln.export(directory=str(self.project))
        bpy.context.scene.for_kiln.file = "../outside"
        with self.assertRaisesRegex(RuntimeError, "must be a name in the project"):
            bpy.ops.kiln.export(directory=str(self.project))

    def test_it_spares_the_export_of_another_file_or_scene(self):
        shape("cube", "Town")
        self.save()
        before = files(self.project)
        bpy.ops.scene.new(type="FULL_COPY")
        with self.assertRaisesRegex(RuntimeError, 'is the export of the scene "Scene"'):
            bpy.ops.kiln.export()
        kit.clear()
        (self.home / "docks").mkdir()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "docks" / "level.blend"))
        with self.assertRaisesRegex(RuntimeError, "is the export of ../level.blend"):
            bpy.ops.kiln.export(directory=str(self.project))
        self.assertTrue(files(self.project) == before)

    def test_what_cannot_be_baked_as_it_is_is_named(self):
        lamp = kit.light("POINT", 10).data
        setattr(*((lamp.cycles, "cast_shadow") if kit.OLD else (lamp, "use_shadow")), False)
        tree = shape("cube", "Rock").active_material.node_tree
        color = tree.nodes["Principled BSDF"].inputs["Base Color"]
        texture = kit.wire(tree, "ShaderNodeTexImage", color, image=kit.picture([[(1, 1, 1, 1)]]))
        kit.wire(tree, "ShaderNodeTexCoord", texture.inputs["Vector"], output="Object")
        self.save()
        self.assertRegex(" ".join(sorted(kit.report().warnings)), '"Point" is baked with shadows.*"Image Texture", so its image')
        self.assertEqual(len(kit.report().warnings), 2)

    def test_the_world_stays_in_one_file_with_one_sky(self):
        shape("cube", "Box")
        world = bpy.context.scene.world.node_tree
        sky = kit.wire(world, "ShaderNodeTexEnvironment", world.nodes["Background"].inputs["Color"], image=kit.picture([[(1, 1, 1, 1)]]))
        bpy.ops.kiln.export(directory=str(self.project))
        sky.image = kit.picture([[(1, 0, 0, 1)]])
        self.save()
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.home / "level_v2.blend"))
        self.assertEqual([path.name for path in self.project.glob("*.glb")], ["level.glb"])
        self.assertEqual(len(list(self.project.glob("skies/*"))), 1)

    def test_saving_a_library_inside_a_project_exports_nothing(self):
        shape("cube", "Box")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.project / "props.blend"))
        self.assertEqual(list(self.project.glob("*.glb")), [])
        bpy.ops.kiln.export()
        self.assertTrue((self.project / "props.glb").is_file())

    def test_materials(self):
        leaves, clouds = kit.matte((1, 1, 1)), kit.matte((0.25, 0.5, 0.75))
        tree = leaves.node_tree
        inputs = tree.nodes["Principled BSDF"].inputs
        tint = kit.wire(tree, "ShaderNodeMixRGB", inputs["Base Color"], blend_type="MULTIPLY")
        tint.inputs[0].default_value = 1
        texture = kit.wire(tree, "ShaderNodeTexImage", tint.inputs[1], image=kit.picture([[(0, 1, 0, 1), (0, 0, 0, 0)]], float_buffer=True))
        kit.wire(tree, "ShaderNodeVertexColor", tint.inputs[2], layer_name="Dirt")
        tree.links.new(texture.outputs["Alpha"], inputs["Alpha"])
        kit.wire(clouds.node_tree, "ShaderNodeTexNoise", clouds.node_tree.nodes["Principled BSDF"].inputs["Base Color"], output=1)
        mesh = shape("cube", "Bush", leaves).data
        mesh.materials.append(clouds)
        mesh.polygons[2].material_index = 1
        mesh.color_attributes.new("Dirt", "BYTE_COLOR", "POINT")
        self.save()
        self.keep_for_validator()
        self.assertEqual(len(kit.report().warnings), 1)
        self.assertIn("Noise Texture", next(iter(kit.report().warnings)))
        document = self.exported()
        cut, plain = document["materials"]
        self.assertEqual((cut["alphaMode"], plain["pbrMetallicRoughness"]["baseColorFactor"]), ("MASK", [0.25, 0.5, 0.75, 1]))
        self.assertIn("COLOR_0", document["meshes"][0]["primitives"][0]["attributes"])
        self.bake()
        self.assertEqual(self.apply(), [])

    def test_black_bodies_are_as_in_cycles(self):
        black_body = kit.addon("nodes").black_body
        for kelvin in (2000, 3000, 9000):
            material = kit.matte((0, 0, 0), glow=1)
            tree = material.node_tree
            kit.wire(tree, "ShaderNodeBlackbody", tree.nodes["Principled BSDF"].inputs[kit.EMISSION]).inputs[0].default_value = kelvin
            want = kit.cycles_bake(shape("plane", "Ember", material), "EMIT", 1, 2)[0, 0, :3]
            self.assertLess(abs(black_body(kelvin) - want).max(), 0.03)

    def test_panels_name_only_what_exists(self):
        panels = kit.addon("panels")

        class Layout:
            def __getattr__(self, _):
                return lambda *_, **__: self

            def prop(self, owner, key):
                drawn.add(owner.bl_rna.properties[key].identifier)

            def prop_search(self, owner, key, data, items):
                getattr(data, items)
                self.prop(owner, key)

        drawn, lamp = set(), kit.light("SPOT", 1)
        kinds = ((panels.ObjectPanel, shape("cube", "Box")), (panels.ObjectPanel, kit.empty("Mark")), (panels.LightPanel, lamp))
        for panel, o in (*kinds, (panels.ScenePanel, lamp)):
            region = SimpleNamespace(width=300)
            preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1))
            context = SimpleNamespace(object=o, light=lamp.data, scene=bpy.context.scene, region=region, preferences=preferences)
            panel.draw(SimpleNamespace(layout=Layout()), context)
        offered = {key for owner in (lamp, lamp.data, bpy.context.scene) for key in type(owner.for_kiln).__annotations__}
        self.assertEqual(offered - drawn, {"id_holder"})
