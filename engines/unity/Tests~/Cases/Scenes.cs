using System;
using System.IO;
using System.Linq;
using Kiln;
using Kiln.Editor;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;
using static Stage;
using Object = UnityEngine.Object;

/// <summary>A scene goes to Kiln, is edited meanwhile, and gets its light on the objects that it has.</summary>
static class Scenes
{
    static readonly Mesh tile = Floor(2);
    static readonly Scene annex = new Scene { state = new Scene.State { path = "Assets/Annex.unity" } };
    static MeshRenderer[] tiles;
    static MeshRenderer ground, cart, coarse, blocker, lit, mover, duplicate;
    static Light[] lamps;
    static Light mixed;
    static Terrain terrain;
    static ReflectionProbe mirror;

    static string SceneFile => Directory.GetFiles("Kiln/Yard", "Yard.*.glb").Single();

    // A built-in point light of range 4 and linear intensity 1, 2 m above.
    const float Below = 1 / (1 + 25 * 0.25f);

    public static void ItRefusesWhatItCannotBake()
    {
        KilnMenu.BakeOpenScenes();
        NameScene("Assets/Yard.unity");
        KilnMenu.BakeOpenScenes();
        KilnMenu.BakeSelectedPrefab();
        Expect.Complaints("Save the open scenes first", "has Contribute GI set", "Select a prefab");
        Expect.That(!Directory.Exists("Kiln"), "nothing to be written");
    }

    public static void ItIsExported()
    {
        GraphicsSettings.lightsUseLinearIntensity = true;
        Lightmapping.Settings.directionalityMode = LightmapsMode.CombinedDirectional;
        tile.colors = new[] { Color.white, Color.black, new Color(1, 0, 0), new Color(0, 1, 0) };
        tile.normals = Enumerable.Repeat(Vector3.up, 4).ToArray();
        // They share a name and a mesh, and lie in two chunks.
        tiles = Array.ConvertAll(new[] { 0, 1, 2 }, i => Thing("Tile", tile, V(-12 + 8 * i, 0, 4)));
        lamps = Array.ConvertAll(new[] { 0, 1, 2 }, i => Lamp("Lamp", LightType.Point, V(-12 + 8 * i, 2, 4), 1 + i));
        foreach (var lamp in lamps) lamp.range = 4;
        tiles[1].scaleInLightmap = 2;
        blocker = Thing("Shadowless", Cube(0.5f), V(-12, 1, 4));
        blocker.shadowCastingMode = ShadowCastingMode.Off;
        coarse = Thing("Coarse", tile, V(4, 0.1f, 4));
        Add<LODGroup>("Levels", Vector3.zero).levels = new[] { new LOD { renderers = new[] { tiles[2] } }, new LOD { renderers = new[] { coarse } } };
        mover = Thing("Mover", Cube(0.5f), V(-4, 1, 4));
        mover.gameObject.staticFlags = 0;
        Thing("A tool's preview", Cube(0.5f), V(-4, 1, 4)).gameObject.hideFlags = HideFlags.HideAndDontSave;

        ground = Thing("Ground", Floor(4), V(12, 0, 4));
        cart = Thing("Cart", Cube(0.5f), V(13, 1, 4));
        cart.receiveGI = ReceiveGI.LightProbes;
        mixed = Lamp("Mixed", LightType.Point, V(13, 2, 4), 1);
        mixed.lightmapBakeType = LightmapBakeType.Mixed;
        mixed.range = 4;
        Add<LightProbeGroup>("Probes", V(12, 0.5f, 4)).probePositions = new[] { V(-1, 0, -1), V(1, 0, -1), V(0, 0, 1), V(0, 1, 0) };
        mirror = Add<ReflectionProbe>("Mirror", V(12, 1, 5));
        AddEmitter();
        AddTerrain();
        // A second scene has a share of one chunk.
        EditorSceneManager.Open(annex);
        SceneManager.MoveGameObjectToScene(tiles[0].gameObject, annex);

        KilnMenu.ExportOpenScenes();
        Configure("Yard", "[trace]\nsamples = 16\n[probes]\nspacing = 0\n[reflections]\nsize = 8\n");
        RunKiln("Kiln/Yard", "bake");
    }

    // Its texture is red where u and v are small, and black elsewhere.
    static void AddEmitter()
    {
        var panel = Floor(8);
        panel.SetUVs(0, new[] { new Vector2(0, 0), new Vector2(0, 1), new Vector2(1, 1), new Vector2(1, 0) });
        var glow = Paint(Color.black);
        glow.globalIlluminationFlags = MaterialGlobalIlluminationFlags.BakedEmissive;
        glow.shader.flags["_EmissionColor"] = ShaderPropertyFlags.HDR;
        glow.values["_EMISSION"] = true;
        glow.values["_EmissionColor"] = Color.white * 3;
        glow.values["_EmissionMap"] = new Texture2D(8, 8, TextureFormat.RGBA32, false, false) { pixels = Enumerable.Range(0, 64).Select(i => new Color(i % 8 < 4 && i / 8 < 4 ? 1 : 0, 0, 0)).ToArray() };
        var emitter = Thing("Panel", panel, V(-20, -1.1f, 20));
        emitter.sharedMaterials = new[] { glow };
        emitter.scaleInLightmap = 0;
        lit = Thing("Above the panel", Floor(6), V(-20, -1, 20));
        lit.transform.localRotation = Quaternion.Euler(180, 0, 0);
    }

    // It slopes, has a hole along one side, and is far too large for a page at its density.
    static void AddTerrain()
    {
        terrain = Add<Terrain>("Hill", V(10, -2, 12));
        terrain.m_ScaleInLightmap = 1;
        terrain.terrainData = new TerrainData { size = V(40, 1, 20), heights = new float[5, 5], solid = new bool[4, 4] };
        for (int i = 0; i < 25; i++) terrain.terrainData.heights[i / 5, i % 5] = i % 5 / 4f;
        for (int i = 0; i < 16; i++) terrain.terrainData.solid[i / 4, i % 4] = i % 4 != 3;
        Lamp("Over the hill", LightType.Point, V(20, 1.25f, 26), 5).range = 6;
    }

    public static void TheLightLandsAfterRenamingAndReordering()
    {
        SceneManager.GetActiveScene().state.roots.Reverse();
        tiles[0].gameObject.name = "Ground";
        ground.gameObject.name = "Tile";
        mixed.gameObject.name = "Lamp";
        tiles[1].transform.SetParent(Add<Transform>("New parent", Vector3.zero), false);
        duplicate = Object.Instantiate(tiles[2].gameObject, null, false).GetComponent<MeshRenderer>();
        Expect.Equal(DynamicGI.Updates, 0, "the updates of the ambient probe");
        Wait();
        ExpectTiles();
        Expect.That(DynamicGI.Updates > 0, "the ambient probe to be updated");
        Expect.Equal(duplicate.lightmapIndex, -1, "the lightmap of a copy that was not baked");
        Expect.Equal(mover.lightmapIndex, -1, "the lightmap of an object without Contribute GI");
        Object.DestroyImmediate(duplicate.gameObject);
    }

    static void ExpectTiles()
    {
        for (int i = 0; i < 3; i++) Expect.Near(Shown(tiles[i], tiles[i].transform.position), Color.white * (Below * lamps[i].intensity), 0.02f, "tile " + i);
    }

    public static void ItsSettingsWereFollowed()
    {
        Func<Renderer, float> texels = renderer => renderer.lightmapScaleOffset.x * LightmapSettings.lightmaps[renderer.lightmapIndex].lightmapColor.width;
        Expect.Near(texels(tiles[1]) / texels(tiles[0]), 2, 0.3f, "the effect of Scale In Lightmap");
        Expect.Near(Shown(coarse, coarse.transform.position), Color.white * (3 / (1 + 25 * 1.9f * 1.9f / 16)), 0.02f, "the second level of detail");
        Expect.Equal(cart.lightmapIndex, -1, "the lightmap of an object that receives from probes");
        Fed(cart);
        Expect.Equal(KilnLighting.Loaded.Sum(lighting => lighting.bake.probes.Count), 4, "the number of probes");
        Expect.That(ProbeField.Nearest(V(12, 1, 4)) != null && mirror.bakedTexture is Cubemap, "probes of both kinds");
        Expect.Near(Shown(lit, V(-22, -1, 18)), new Color(3, 0, 0), 0.05f, "the light by the panel's bright quarter");
        foreach (var dark in new[] { V(-18, -1, 18), V(-22, -1, 22) }) Expect.That(Shown(lit, dark).r < 0.05f, "the rest of the panel to be dark");
        var towards = Shown(tiles[2], V(4.8f, 0, 4), page => page.lightmapDir);
        Expect.Near(2 * towards.r - 1, V(-0.8f, 2, 0).normalized.x, 0.03f, "the light's direction along Unity's x");
    }

    public static void AMixedLightReadsItsChannel()
    {
        var output = mixed.bakingOutput;
        Expect.That(output.isBaked && output.lightmapBakeType == LightmapBakeType.Mixed && output.mixedLightingMode == MixedLightingMode.Shadowmask, "a shadowmask light");
        Expect.Near(Shown(ground, V(13, 0, 4), page => page.shadowMask)[output.occlusionMaskChannel], 0, 0.01f, "the mask below the cart");
        Expect.Near(Shown(ground, V(11.5f, 0, 4), page => page.shadowMask)[output.occlusionMaskChannel], 1, 0.01f, "the mask beside it");
        Expect.Near(Shown(ground, V(11.5f, 0, 4)).r, 0, 0.001f, "its direct light in the lightmap");
    }

    public static void ATerrainIsAddressedByItsOwnUvs()
    {
        foreach (var uv in new[] { new Vector2(0.25f, 0.7f), new Vector2(0.3f, 0.65f) })
        {
            var to = V(20, 1.25f, 26) - V(10 + 40 * uv.x, uv.x - 2, 12 + 20 * uv.y);
            float want = 5 * Vector3.Dot(to.normalized, V(-1, 40, 0).normalized) / (1 + 25 * to.sqrMagnitude / 36);
            Expect.Near(Texel(terrain.lightmapIndex, terrain.lightmapScaleOffset, uv.x, uv.y), Color.white * want, 0.03f, "the terrain");
        }
    }

    public static void ATerrainHasTheColoursOfItsLayers()
    {
        Func<Color, TerrainLayer> layer = color => new TerrainLayer { diffuseTexture = new Texture2D(1, 1, TextureFormat.RGBA32, false, false) { pixels = new[] { color } } };
        Color grass = new Color(0.2f, 0.5f, 0.1f), sand = new Color(0.8f, 0.7f, 0.5f);
        var grid = TerrainGeometry.Of(new TerrainData
        {
            size = Vector3.one, heights = new float[2, 2], solid = new[,] { { true } }, terrainLayers = new[] { layer(grass), layer(sand) },
            weights = new float[,,] { { { 1, 0 }, { 0, 1 } }, { { 1, 0 }, { 0, 1 } } },
        });
        for (int i = 0; i < 4; i++)
        {
            var want = (grid.positions[i].x == 0 ? grass : sand).linear;
            Expect.Near(grid.colors[i], V(want.r, want.g, want.b), "the albedo of corner " + i);
        }
    }

    public static void AnUndoKeepsTheLight()
    {
        // As a renderer comes back from being deleted.
        tiles[1].lightmapIndex = -1;
        Undo.undoRedoPerformed();
        ExpectTiles();
    }

    public static void AnEditedMeshIsWarnedOf()
    {
        var mesh = Contents.MeshOf(blocker);
        var vertices = mesh.vertices;
        mesh.vertices = Array.ConvertAll(vertices, v => v * 2);
        Expect.That(BuildCheck.OfScene(SceneManager.GetActiveScene()).Single().Contains("the mesh of Shadowless has changed"), "a warning");
        mesh.vertices = vertices;
    }

    public static void AColleaguesLightIsKeptUntilTheNextBake()
    {
        var holder = new Contents(annex).Holder;
        File.WriteAllText("Assets/Kiln/Baked/Yard/.export", holder.stamp = "theirs");
        File.SetLastWriteTimeUtc("Assets/Kiln/Baked/Yard/.export", DateTime.UtcNow.AddMinutes(1));
        SceneManager.Open.Remove(annex);
        EditorSceneManager.Open(annex);
        Wait();
        Expect.Equal(holder.stamp, "theirs", "the export that is bound");
        KilnMenu.BakeOpenScenes();
        Wait();
        Expect.Equal(holder.stamp, new ExportFolder("Kiln/Yard/export/unity").stamp, "the export that is bound after a bake");
    }

    public static void MeshesKeepTheirAttributes()
    {
        var copy = tiles[0].GetComponent<MeshFilter>().sharedMesh;
        Expect.That(copy != tile && tile.uv2.Length == 0, "the user's mesh to be left alone");
        Expect.That(copy.GetTriangles(0).Select(i => (copy.vertices[i], copy.colors[i], copy.normals[i])).SequenceEqual(tile.GetTriangles(0).Select(i => (tile.vertices[i], tile.colors[i], tile.normals[i]))), "the same corners");
        var cube = blocker.GetComponent<MeshFilter>().sharedMesh;
        Expect.That(cube.vertexCount > 8 && cube.subMeshCount == 2 && cube.GetIndexCount(1) == 18, "the cube to be split, with its submeshes");
    }

    public static void SavingWritesOnlyWhatChanged()
    {
        EditorSceneManager.SaveOpenScenes();
        var written = File.GetLastWriteTimeUtc(SceneFile);
        EditorSceneManager.SaveOpenScenes();
        Expect.Equal(File.GetLastWriteTimeUtc(SceneFile), written, "the time of the scene's file");
        lamps[1].intensity = 7;
        EditorSceneManager.SaveOpenScenes();
        Expect.That(File.GetLastWriteTimeUtc(SceneFile) != written, "a save to write the change");
    }

    public static void AMeshThatChangedIsReported()
    {
        RunKiln("Kiln/Yard", "bake");
        ground.GetComponent<MeshFilter>().sharedMesh = Floor(5);
        SceneManager.Open.Remove(annex);
        Wait();
        Expect.Complaints("Tile has no lightmap, since its mesh has changed");
        Expect.Equal(ground.lightmapIndex, -1, "its lightmap");
    }

    public static void AClosedSceneIsBoundWhenItOpens()
    {
        Expect.That(BuildCheck.OfScene(annex).Single().Contains("Annex was saved before its last bake"), "a warning");
        EditorSceneManager.Open(annex);
        Wait();
        Expect.That(!BuildCheck.OfScene(annex).Any(), "the warning to go");
        ExpectTiles();
    }

    public static void AFailedBakeLeavesTheLight()
    {
        Configure("Yard", "[lightmop]\n");
        KilnMenu.BakeOpenScenes();
        Wait();
        Expect.Complaints("lightmop", "its mesh has changed");
        ExpectTiles();
    }

    public static void StaticBatchingIsWarnedOf()
    {
        Expect.That(!BuildCheck.OfScene(SceneManager.GetActiveScene()).Any(), "no warning yet");
        coarse.gameObject.staticFlags |= (int)StaticEditorFlags.BatchingStatic;
        new BuildCheck().OnProcessScene(SceneManager.GetActiveScene(), null);
        Expect.Complaints("clear Batching Static on Coarse.");
    }

    public static void TheLightComesOffAgain()
    {
        File.Copy(SceneFile, "Kiln/Yard/validated.glb");
        KilnMenu.RemoveFromOpenScenes();
        Wait();
        Expect.That(!SceneManager.Open.SelectMany(scene => new Contents(scene).All<MonoBehaviour>()).Any() && tiles.All(one => one.GetComponent<MeshFilter>().sharedMesh == tile && one.lightmapIndex == -1), "no trace on the objects");
        Expect.That(LightmapSettings.lightmaps.Length == 0 && !mixed.bakingOutput.isBaked && mirror.bakedTexture == null && cart.lightProbeUsage == LightProbeUsage.BlendProbes, "no trace in the lighting");
    }
}
