"""IES profiles, cookies and translucency, against Cycles' bake of the same file."""

import bpy
import kit
import numpy as np
from kit import light, matte, shape

# It differs in every quadrant. Cycles interpolates by cubics, so the angles are close together.
POLAR, AZIMUTH = np.arange(0, 181, 10), np.arange(0, 361, 15)
CANDELA = 8 + np.outer(3 * np.cos(np.radians(AZIMUTH)) + 2 * np.sin(np.radians(AZIMUTH)), np.sin(np.radians(POLAR)))
NUMBERS = " ".join(f"{v:g}" for v in (*POLAR, *AZIMUTH, *CANDELA.ravel()))
IES = f"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 {len(POLAR)} {len(AZIMUTH)} 1 2 0 0 0\n1 1 0\n{NUMBERS}\n"


def emission_of(lamp):
    tree = kit.nodes_of(lamp.data)
    return tree, tree.nodes["Emission"]


class Lamps(kit.Case):
    def setUp(self):
        super().setUp()
        bpy.context.scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
        self.floor = shape("plane", "Floor", size=4)

    def agree(self, samples, before_cycles=lambda: None):
        self.settings(density=6, samples=samples)
        self.save()
        self.keep_for_validator()
        self.bake()
        self.apply()
        got = kit.block_means(kit.viewport_bake(self.floor), 4)
        bpy.ops.kiln.remove()
        before_cycles()
        want = kit.block_means(kit.cycles_bake(self.floor, "DIFFUSE", 2 * samples), 4)
        error = np.abs(got / want - 1).max()
        print(f"{self.id()}: the worst of {len(want)} blocks is {error:.1%} from Cycles")
        self.assertLess(error, 0.03, f"Kiln over Cycles is\n{(got / want).round(2)}")

    def test_a_profile(self):
        tree, emission = emission_of(light("POINT", 30, (0.2, 0, 2), (0.2, 0, 0.4), shadow_soft_size=0.01))
        text = bpy.data.texts.new("Lamp.ies")
        text.write(IES)
        kit.wire(tree, "ShaderNodeTexIES", emission.inputs["Strength"], mode="INTERNAL", ies=text)
        self.agree(16)

    def test_a_cookie(self):
        across = np.linspace(0.4, 1, 32)
        image = kit.picture(np.dstack([*np.meshgrid(across, across), np.ones((32, 32, 2))]))
        image.filepath_raw, image.file_format = str(self.project / "cookie.png"), "PNG"
        image.save()
        lamp = light("SPOT", 100, (0, 0, 4), (0, 0, 0.5), spot_size=np.pi / 2, spot_blend=0, shadow_soft_size=0.01)
        lamp["kiln_cookie"] = "cookie.png"

        def project():
            """Lays the image on by the tangents of the light's own direction."""
            # The cone holds the whole floor, and Blender 3 would dim a spot by a cosine that a point light lacks.
            lamp.data.type = "POINT"
            tree, emission = emission_of(lamp)
            texture = kit.wire(tree, "ShaderNodeTexImage", emission.inputs["Color"], image=image, extension="EXTEND")
            fit = kit.wire(tree, "ShaderNodeMapping", texture.inputs["Vector"])
            fit.inputs["Scale"].default_value, fit.inputs["Location"].default_value = (-0.5, -0.5, 0), (0.5, 0.5, 0)
            divide = kit.wire(tree, "ShaderNodeVectorMath", fit.inputs["Vector"], operation="DIVIDE")
            way = kit.wire(tree, "ShaderNodeTexCoord", divide.inputs[0], "Normal")
            tree.links.new(way.outputs["Normal"], kit.wire(tree, "ShaderNodeSeparateXYZ", divide.inputs[1], "Z").inputs[0])

        self.agree(16, project)

    def test_translucency(self):
        leaf = matte((0.6, 0.6, 0.6))
        tree = leaf.node_tree
        mix = kit.wire(tree, "ShaderNodeMixShader", tree.nodes["Material Output"].inputs["Surface"])
        mix.inputs[0].default_value = 0.7
        kit.wire(tree, "ShaderNodeBsdfDiffuse", mix.inputs[1])
        kit.wire(tree, "ShaderNodeBsdfTranslucent", mix.inputs[2]).inputs["Color"].default_value = (0.4, 0.9, 0.3, 1)
        shape("plane", "Awning", leaf, size=5, location=(0, 0, 1))
        light("SUN", 3, rotation=(0.2, 0, 0), angle=0)
        self.agree(128)

    def test_absorbing_glass(self):
        glass = matte((1, 1, 1))
        tree, output = glass.node_tree, glass.node_tree.nodes["Material Output"]
        kit.wire(tree, "ShaderNodeBsdfGlass", output.inputs["Surface"])
        inputs = kit.wire(tree, "ShaderNodeVolumeAbsorption", output.inputs["Volume"]).inputs
        inputs["Color"].default_value, inputs["Density"].default_value = (1, 0.75, 0.5, 1), 4
        shape("cube", "Block", glass)
        self.save()
        self.keep_for_validator()
        (volume,) = (m["extensions"]["KHR_materials_volume"] for m in self.exported()["materials"] if "extensions" in m)
        after_a_metre = np.array(volume["attenuationColor"]) ** (1 / volume["attenuationDistance"])
        np.testing.assert_allclose(after_a_metre, np.exp([0, -1, -2]), rtol=1e-5)
