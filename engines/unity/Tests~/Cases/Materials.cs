using System.IO;
using System.Text;
using Kiln.Editor;
using Newtonsoft.Json.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;
using static Stage;

/// <summary>What is written of other shaders than Unity's own, and what is named as left out.</summary>
static class Materials
{
    static MeshRenderer thing;

    static JObject Exported()
    {
        KilnMenu.ExportOpenScenes();
        byte[] glb = File.ReadAllBytes(Directory.GetFiles("Kiln/Shop", "Shop.*.glb")[0]);
        return JObject.Parse(Encoding.UTF8.GetString(glb, 20, System.BitConverter.ToInt32(glb, 12)));
    }

    public static void WithoutASettingsAssetUnitysDefaultsHold()
    {
        NameScene("Assets/Shop.unity");
        Lightmapping.Settings = null;
        thing = Thing("Shelf", Floor(1), Vector3.zero);
        Expect.Equal((string)Exported()["scenes"][0]["extras"]["kiln"]["mixed_mode"], "shadowmask", "the mixed mode");
        Expect.That(File.ReadAllText("Kiln/Shop/kiln.toml").Contains("texels_per_meter = 40"), "Unity's resolution");
    }

    public static void AShadersMainPropertiesAreRead()
    {
        // These are glTFast's.
        var material = thing.sharedMaterials[0] = new Material(new Shader());
        material.shader.flags["baseColorFactor"] = ShaderPropertyFlags.MainColor;
        material.shader.flags["baseColorTexture"] = ShaderPropertyFlags.MainTexture;
        material.shader.flags["emissiveFactor"] = ShaderPropertyFlags.HDR;
        material.values["baseColorFactor"] = new Color(1, 0.5f, 0);
        material.values["baseColorTexture"] =
            new Texture2D(1, 1, TextureFormat.RGBA32, false, false) { pixels = new[] { Color.white } };
        material.values["emissiveFactor"] = new Color(0, 0.25f, 0);
        material.values["alphaCutoff"] = 0.75f;
        material.values["_ALPHATEST_ON"] = material.values["_EMISSIVE"] = true;
        material.globalIlluminationFlags = MaterialGlobalIlluminationFlags.BakedEmissive;
        Contents.MeshOf(thing).SetUVs(0, new Vector2[4]);
        var written = Exported()["materials"][0];
        Expect.Near((float)written["pbrMetallicRoughness"]["baseColorFactor"][1], 0.214f, 0.001f, "its green");
        Expect.That(written["pbrMetallicRoughness"]["baseColorTexture"] != null, "its texture");
        Expect.Equal((float)written["emissiveFactor"][1], 0.25f, "its glow");
        Expect.Equal((float)written["alphaCutoff"], 0.75f, "its cutoff");
    }

    public static void WhatIsLeftOutIsNamed()
    {
        thing.sharedMaterials[0] = new Material(new Shader()) { name = "Lava" };
        Lamp("Torch", LightType.Spot, Vector3.up, 1).cookie = Texture2D.linearGrayTexture;
        Contents.MeshOf(thing).lodCount = 3;
        UnityEditor.SceneManagement.EditorSceneManager.SaveOpenScenes();
        Expect.Complaints("Lava bakes as white", "cookie of Torch", "Mesh LODs of Floor");
    }
}
