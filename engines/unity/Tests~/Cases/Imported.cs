using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Kiln;
using Kiln.Editor;
using Newtonsoft.Json;
using UnityEditor;
using UnityEditor.Build.Profile;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;
using static Stage;
using Object = UnityEngine.Object;

/// <summary>The exports of the town in town_test.go are imported, loaded and streamed.</summary>
static class Imported
{
#pragma warning disable 649
    sealed class Reading
    {
        public float[] local, point, normal, light, lamps, added, occlusion;
    }

    sealed class GraphicsAsset : Object
    {
        internal int m_LightmapStripping;
        internal bool m_LightmapKeepPlain, m_LightmapKeepDirCombined, m_LightmapKeepShadowMask, m_LightmapKeepSubtractive;
    }
#pragma warning restore 649

    static readonly Dictionary<string, Reading[]> readings = JsonConvert.DeserializeObject<Dictionary<string, Reading[]>>(File.ReadAllText("readings.json"));
    static readonly LightmapData foreign = new LightmapData { lightmapColor = new Texture2D(1, 1, TextureFormat.RGBA32, false, true) };
    static GameObject world, west;

    static GameObject Load(string chunk) => Object.Instantiate(Resources.Load<GameObject>("Kiln/town/" + chunk), null, false);
    static KilnBake BakeOf(string import) => AssetDatabase.LoadAssetAtPath<KilnBake>($"Assets/Kiln/Imported/{import}/light/0_0/Light.asset");
    static int Slot(GameObject chunk) => chunk.GetComponentsInChildren<Renderer>(true).Max(renderer => renderer.lightmapIndex);
    static Color Rgb(float[] v) => new Color(v[0], v[1], v[2]);

    static Renderer At(GameObject chunk, Vector3 corner) =>
        chunk.GetComponentsInChildren<MeshFilter>(true).Single(filter => filter.sharedMesh.vertices.Any(v => v == corner)).GetComponent<Renderer>();

    static void Import(string folder)
    {
        EditorUtility.Chosen = folder;
        KilnMenu.Import();
    }

    public static void TheWrongFolderIsNamed()
    {
        foreach (string folder in new[] { "town", "town/baked", "town/export/gltf", "town/export/unity" }) Import(folder);
        Expect.Complaints("has no manifest.json", "baked is not an export for Unity", "gltf is not an export for Unity", "Install a glTF importer");
        // Unity imports its models again once there is an importer.
        AssetDatabase.ModelImporter = Models.Import;
        AssetDatabase.DeleteAsset("Assets/Kiln/Imported/town/chunks");
    }

    public static void EachRendererGetsItsOwnLight()
    {
        Import("town/export/unity");
        world = Selection.activeGameObject;
        west = Load("0_0");
        // Two of them are called Ground. Only the lamp is left on: 27 candela at (2, 3, 5).
        LightGroups.SetStrength("base", 0);
        Expect.Near(Shown(At(west, Vector3.zero), V(-2, 0, 5)), Color.white * (3 / Mathf.PI), 0.03f, "the ground below the lamp");
        Expect.Near(Shown(At(west, Vector3.zero), V(-2, 0, 1)), Color.white * (27 * 0.6f / 25 / Mathf.PI), 0.03f, "the ground 4 m from there");
        Expect.Near(Shown(At(west, Vector3.zero), V(-7, 0, 4)).r, 0, 0.01f, "the ground behind the wall");
        LightGroups.SetStrength("base", 1);
        Expect.That(LightmapSettings.lightmaps[Slot(west)].lightmapColor == BakeOf("town").pages[0].color, "the plain page to be back");
        Fed(At(west, V(-5, 0, 1)));
        var pond = west.GetComponentsInChildren<ReflectionProbe>(true).Single();
        Expect.That(pond.bakedTexture.width == 8 && pond.bakedTexture.uploads.Count == 6 * pond.bakedTexture.levels, "a whole cubemap");
        Func<CubemapFace, float> blue = face => Mathf.HalfToFloat(BitConverter.ToUInt16(pond.bakedTexture.uploads[(0, (int)face)], 8 * (8 * 3 + 4) + 4));
        Expect.That(blue(CubemapFace.PositiveX) > 0.29f && Math.Abs(blue(CubemapFace.NegativeX) - 0.3f) > 0.05f, "the sky towards +x, and the wall towards -x");
        Expect.Near(pond.transform.position + pond.center, V(-3, 1.5f, 4), "the middle of its box");
    }

    public static void ProbesAgreeWithKilnsOwn()
    {
        var walker = Thing("Walker", Cube(1), Vector3.zero);
        var receiver = walker.gameObject.AddComponent<KilnProbeReceiver>();
        Compare(walker, "probes", reading => Rgb(reading.light));
        Expect.That(readings["probes"].Any(reading => reading.occlusion[0] < 0.5f) && readings["probes"].Any(reading => reading.lamps[0] > 1), "shadows and lamps in the readings");
        LightGroups.SetTint("lamps", new Color(3, 1, 0));
        Compare(walker, "probes", reading => Rgb(reading.light) + Rgb(reading.lamps) * new Color(2, 0, -1));
        receiver.useVolume = true;
        Compare(walker, "volume", reading => Rgb(reading.light) + Rgb(reading.lamps) * new Color(2, 0, -1));
        LightGroups.SetTint("lamps", Color.white);
        Compare(walker, "volume", reading => Rgb(reading.light));
        var volume = BakeOf("town").volume;
        Expect.That((Texture)walker.block["_KilnVolume"] == volume.texture, "the volume's texture");
        Expect.Near(((Matrix4x4)walker.block["_KilnWorldToVolume"]).MultiplyPoint3x4(Axes.Mirror(volume.origin + V(2, 4, 6))), V(1, 2, 3), "a place in the volume");

        receiver.useVolume = false;
        receiver.AddLight += (light, position) =>
        {
            light.AddAmbient(new Color(0.1f, 0.2f, 0.3f));
            light.AddDirectional(V(-1, 2, 3), new Color(1, 0, 2));
            light.AddPoint(V(-3, 1, 4) - position, new Color(0, 5, 1), 6);
        };
        Compare(walker, "probes", reading => Rgb(reading.light) + Rgb(reading.added));
        Object.DestroyImmediate(walker.gameObject);
        Object.DestroyImmediate(west);
    }

    static void Compare(Renderer walker, string list, Func<Reading, Color> want)
    {
        float worst = 0;
        foreach (var reading in readings[list])
        {
            walker.transform.localPosition = Axes.FromGltf(reading.point);
            MonoBehaviour.Frame();
            var fed = Fed(walker);
            // The groups are stored apart from their sum, and a volume as halves.
            float within = list == "volume" ? 0.005f : 0.0005f;
            Color got = fed.Evaluate(Axes.FromGltf(reading.normal));
            for (int c = 0; c < 3; c++)
            {
                Expect.Near(got[c], want(reading)[c], within * (1 + want(reading).maxColorComponent), $"{list} at {walker.transform.position}");
                worst = Math.Max(worst, Math.Abs(got[c] - want(reading)[c]));
            }
            Expect.Near(fed.Occlusion.x, reading.occlusion[0], 1e-3f, "occlusion");
        }
        Console.WriteLine($"{list}: at worst {worst} from Kiln's own");
    }

    public static void SlotsAreCountedAndReused()
    {
        Expect.Equal(LightmapSettings.lightmaps.Length, 0, "the slots with nothing loaded");
        LightmapSettings.lightmaps = new[] { foreign };
        GameObject a = Load("0_0"), b = Load("1_0"), again = Load("0_0");
        Expect.Equal((Slot(a), Slot(b), Slot(again), PagesLoaded), (1, 2, 1, 3), "the slots and pages");
        Object.DestroyImmediate(a);
        Expect.Equal(PagesLoaded, 3, "the pages while a copy is left");
        Object.DestroyImmediate(again);
        Expect.Equal((Slot(b), PagesLoaded), (2, 2), "the other's slot, and the pages");
        var hut = Load("prefab hut");
        Expect.Equal(Slot(hut), 1, "the next one's slot");

        // Unity rewrites the array when a scene goes.
        LightmapSettings.lightmaps = new[] { foreign };
        SceneManager.Unloaded();
        Expect.That(ShowsItsOwn(b) && ShowsItsOwn(hut), "both to be back");
        Object.DestroyImmediate(b);
        Object.DestroyImmediate(hut);
    }

    static bool ShowsItsOwn(GameObject chunk) => LightmapSettings.lightmaps[Slot(chunk)].lightmapColor == chunk.GetComponent<KilnLighting>().bake.pages[0].color;

    public static void AThousandLoadsLeaveNothing()
    {
        Application.isPlaying = true;
        var random = new System.Random(1);
        var slots = new Dictionary<GameObject, int>();
        int alive = Object.Alive.Count;
        for (int loads = 0; loads < 1000 || slots.Count > 0;)
        {
            if (loads < 1000 && random.Next(6) >= slots.Count)
            {
                var chunk = Load(new[] { "0_0", "1_0", "prefab hut" }[random.Next(3)]);
                slots[chunk] = Slot(chunk);
                loads++;
            }
            else
            {
                var chunk = slots.Keys.ElementAt(random.Next(slots.Count));
                slots.Remove(chunk);
                Object.Destroy(chunk);
            }
            Expect.That(slots.All(pair => Slot(pair.Key) == pair.Value && ShowsItsOwn(pair.Key)), "no index to move");
            Expect.That(PagesLoaded == 1 + slots.Keys.Select(chunk => chunk.name).Distinct().Count() && LightmapSettings.lightmaps.Length <= 4, "one slot for each page in use");
        }
        Expect.That(LightmapSettings.lightmaps.Single().lightmapColor == foreign.lightmapColor && Object.Alive.Count == alive, "only what was there before");
    }

    public static void TheWorldStreamsByDistance()
    {
        var streamer = Object.Instantiate(world, null, false).GetComponent<KilnStreamer>();
        streamer.viewer = Add<Transform>("Viewer", Vector3.zero);
        streamer.radius = 4;
        streamer.margin = 2;
        Action<float, string> walk = (x, loaded) =>
        {
            streamer.viewer.localPosition = V(x, 1, 4);
            for (int frame = 0; frame < 6; frame++) MonoBehaviour.Frame();
            Expect.Equal(string.Join(",", KilnLighting.Loaded.Select(lighting => lighting.name).OrderBy(name => name)), loaded, "what is loaded at " + x);
        };
        walk(5, "");
        walk(3, "0_0");
        walk(5, "0_0");
        walk(-9, "0_0,1_0,prefab hut");
        Func<Vector3, string> lighter = point => KilnLighting.Loaded.Single(lighting => lighting.Probes == ProbeField.Nearest(point)).name;
        Expect.Equal((lighter(V(-12, 1.5f, 4)), lighter(V(-9.9f, 1.5f, 4)), lighter(V(-7, 1.5f, 4))), ("prefab hut", "1_0", "0_0"), "whose probes light the hut, beside it and beyond");
        walk(-40, "prefab hut");
        Expect.That(PagesLoaded == 2 && Resources.Sweeps > 0, "the others' pages to be let go");

        var turned = KilnLighting.Loaded.Single().transform;
        foreach (var reading in readings["turned"]) Expect.Near(turned.TransformPoint(Axes.FromGltf(reading.local)), Axes.FromGltf(reading.point), "a point of the mirrored copy");
        Compare(Thing("Walker", Cube(1), Vector3.zero).gameObject.AddComponent<KilnProbeReceiver>().GetComponent<Renderer>(), "turned", reading => Rgb(reading.light));

        var torch = streamer.GetComponentsInChildren<Light>(true).Single();
        Expect.Near((torch.color * torch.intensity).linear, new Color(2, 1, 0), 0.04f, "the mixed light");
        Expect.Near(torch.transform.rotation * Vector3.forward, V(-0.6f, -0.8f, 0), "its aim");
        Expect.Equal((torch.bakingOutput.lightmapBakeType, torch.bakingOutput.occlusionMaskChannel), (LightmapBakeType.Mixed, 0), "its baking output");
        Object.Destroy(streamer.gameObject);
        Expect.Equal(PagesLoaded, 1, "the pages once the world has gone");
    }

    public static void TintsEndWithPlayMode()
    {
        var chunk = Load("0_0");
        LightGroups.SetStrength("lamps", 0);
        Expect.That(!ShowsItsOwn(chunk), "a mixed page");
        EditorApplication.ExitPlaymode();
        Expect.That(ShowsItsOwn(chunk), "the page as it was baked");
        Object.DestroyImmediate(chunk);
    }

    public static void ImportingAgainKeepsTheAssets()
    {
        var bake = BakeOf("town");
        var pages = bake.pages;
        Import("town/export/unity");
        Expect.That(BakeOf("town") == bake && bake.pages == pages, "the same light");
    }

    public static void TheBuildIsChecked()
    {
        var graphics = new GraphicsAsset();
        Resources.Assets["ProjectSettings/GraphicsSettings.asset"] = graphics;
        KilnMenu.Check();
        Expect.Complaints("keep Baked Directional");
        graphics.m_LightmapStripping = 1;
        graphics.m_LightmapKeepDirCombined = graphics.m_LightmapKeepSubtractive = true;
        KilnMenu.Check();
        Expect.Complaints("keep Baked Shadowmask.");
        graphics.m_LightmapKeepShadowMask = true;
        KilnMenu.Check();
        Expect.Complaints();
        var profile = BuildProfile.Active = new BuildProfile { name = "Phone" };
        AssetDatabase.CreateAsset(profile, "Assets/Phone.asset");
        KilnMenu.Check();
        Expect.Complaints();
        var overrides = new GraphicsAsset { assetPath = profile.assetPath };
        KilnMenu.Check();
        Expect.Complaints("In the Build Profile Phone");
        overrides.End();
        PlayerSettings.Quality = LightmapEncodingQuality.Normal;
        new BuildCheck().OnPreprocessBuild(new UnityEditor.Build.Reporting.BuildReport());
        Expect.Complaints("High Quality, and the player's is Normal");
    }

    public static void OtherEncodingsAreImported()
    {
        foreach (string name in new[] { "bc6h", "rgbm", "astc" }) WorldImporter.Import("town/export/" + name, name);
        Texture2D bc6h = BakeOf("bc6h").pages[0].color, astc = BakeOf("astc").pages[0].color;
        Expect.That(bc6h.stored == TextureFormat.BC6H && bc6h.isLinear && bc6h.levels > 1 && bc6h.uploads.Count == bc6h.levels && !bc6h.m_IsReadable, "every level of BC6H");
        Expect.That(astc.stored == TextureFormat.ASTC_6x6 && !astc.isLinear && BakeOf("astc").pages[0].shadowmask.isLinear, "ASTC with only its light in sRGB");
        Func<Texture2D, TextureImporter> settings = texture => (TextureImporter)AssetImporter.GetAtPath(AssetDatabase.GetAssetPath(texture));
        Expect.That(settings(BakeOf("town").pages[0].color).textureType == TextureImporterType.Lightmap, "Unity to encode an EXR");
        Expect.That(settings(BakeOf("rgbm").pages[0].color).textureType == TextureImporterType.Default && !settings(BakeOf("rgbm").pages[0].direction).sRGBTexture, "PNGs to be left as they are");
        Expect.Equal(settings(BakeOf("town").pages[0].color).textureCompression,
            TextureImporterCompression.Uncompressed, "its compression");
        Expect.That(BuildCheck.OfProject(BuildTarget.Android).Any(warning => warning.Contains("astc/") && warning.Contains("Low Quality")), "a warning for dLDR");
    }

    public static void LightPastAHalfIsShown()
    {
        WorldImporter.Import("glare/export/unity", "glare");
        var chunk = Object.Instantiate(Resources.Load<GameObject>("Kiln/glare/0_0"), null, false);
        Func<Color> shown = () => Shown(At(chunk, Vector3.zero), V(-2, 0, 2));
        Expect.Near(shown(), new Color(1e6f, 2e6f, 3e6f), 0.01f, "the ground");
        LightGroups.SetStrength("day", 2);
        Expect.Near(shown(), new Color(2e6f, 4e6f, 6e6f), 0.01f, "the ground with the sky doubled");
        LightGroups.Reset();

        var bake = BakeOf("glare");
        var walker = Thing("Walker", Cube(1), V(-2, 1, 2));
        walker.gameObject.AddComponent<KilnProbeReceiver>().useVolume = true;
        MonoBehaviour.Frame();
        Expect.Near(Fed(walker).Evaluate(Vector3.up), new Color(1e6f, 2e6f, 3e6f), 0.1f, "the volume's light");
        Expect.Equal(bake.volume.texture.stored, TextureFormat.RGBAFloat, "the volume's format");
        var above = bake.reflections[0].cubemap.uploads[(0, (int)CubemapFace.PositiveY)];
        Expect.Near(BitConverter.ToSingle(above, above.Length - 8), 3e6f, 3e3f, "the sky's blue in the cubemap");
        Expect.Near(bake.peak, 3e6f, 3e3f, "the brightest light");
        Expect.Equal(bake.encoding, PageEncoding.Hdr, "the encoding that the player needs");
        Object.DestroyImmediate(walker.gameObject);
        Object.DestroyImmediate(chunk);

        WorldImporter.Import("noon/export/unity", "noon");
        Func<bool> warns = () => BuildCheck.OfProject(BuildTarget.Android).Any(warning => warning.Contains("clips it"));
        Expect.That(warns(), "a warning that Normal Quality clips a light of 300");
        PlayerSettings.Quality = LightmapEncodingQuality.High;
        Expect.That(!warns(), "none for High Quality");
    }

    public static void ScenariosAreSwitchedAndBlended()
    {
        var lights = Object.Instantiate(AssetDatabase.LoadAssetAtPath<GameObject>(WorldImporter.Import("garden/export/unity", "garden")), null, false);
        lights.GetComponent<KilnStreamer>().enabled = false;
        var torch = lights.GetComponentsInChildren<Light>(true).Single();
        var chunk = Object.Instantiate(Resources.Load<GameObject>("Kiln/garden/0_0"), null, false);
        var walker = Thing("Walker", Cube(1), V(-2, 1, 2));
        walker.gameObject.AddComponent<KilnProbeReceiver>();
        var fern = (MeshRenderer)At(chunk, V(-20, 1, 0));
        Func<Vector3, Color> onFern = corner =>
            fern.additionalVertexStreams.colors[Array.IndexOf(fern.additionalVertexStreams.vertices, corner)] * Fed(fern).Evaluate(Vector3.up);
        Action<float> shows = night =>
        {
            MonoBehaviour.Frame();
            var sky = Color.Lerp(new Color(1, 2, 3), new Color(0, 0, 0.1f), night);
            Expect.Near(Shown(At(chunk, Vector3.zero), V(-2, 0, 2)), sky, 0.02f, "the ground");
            Expect.Near(Fed(walker).Evaluate(Vector3.up), sky, 0.1f, "the probes");
            Expect.Near(onFern(V(-20, 1, 0)), sky + new Color(night, 0, 0), 0.05f, "the fern below the lamp");
            Expect.Near(onFern(V(-21, 1, 1)), sky + new Color(night / Mathf.Sqrt(27), 0, 0), 0.1f, "its far corner");
            Expect.Near(Mathf.GammaToLinearSpace(torch.intensity), night, 0.01f, "the real-time light");
            Expect.Equal(torch.enabled, night > 0, "whether it is on");
        };
        shows(0);
        Expect.Equal(string.Join(",", Scenarios.Names), "day,night", "the names");
        Scenarios.Show("night");
        shows(1);
        Expect.That(LightmapSettings.lightmaps[Slot(chunk)].lightmapColor == BakeOf("garden").others[0].pages[0].color, "the night's own page");
        Scenarios.Blend("day", "night", 0.75f);
        shows(0.75f);
        try
        {
            Scenarios.Show("dusk");
            Expect.That(false, "an unknown name to be refused");
        }
        catch (ArgumentException e)
        {
            Expect.That(e.Message.Contains("day, night"), "the names in " + e.Message);
        }
        EditorApplication.ExitPlaymode();
        shows(0);
        var colors = fern.additionalVertexStreams;
        foreach (var made in new[] { lights, chunk, walker.gameObject }) Object.DestroyImmediate(made);
        Expect.That(colors == null, "the colours to be freed");
    }

    public static void ADamagedExportIsNamed()
    {
        File.WriteAllText("town/export/unity/chunks/1_0/chunk.json", "{\"mesh\": ");
        Import("town/export/unity");
        Expect.Complaints("chunk.json is damaged");
        Expect.That(ShowsItsOwn(Load("1_0")), "the last import to stay");
    }
}
