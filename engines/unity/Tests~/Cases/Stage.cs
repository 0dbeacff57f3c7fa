using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using Kiln;
using Kiln.Editor;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;

/// <summary>Builds scenes, and works the editor as a user would.</summary>
static class Stage
{
    public static Vector3 V(float x, float y, float z) => new Vector3(x, y, z);

    public static T Add<T>(string name, Vector3 position, Transform parent = null) where T : Component
    {
        var made = new GameObject(name) { staticFlags = (int)StaticEditorFlags.ContributeGI };
        if (parent != null) made.transform.SetParent(parent, false);
        made.transform.localPosition = position;
        return typeof(T) == typeof(Transform) ? made.GetComponent<T>() : made.AddComponent<T>();
    }

    public static MeshRenderer Thing(string name, Mesh mesh, Vector3 position, Transform parent = null)
    {
        var renderer = Add<MeshFilter>(name, position, parent).gameObject.AddComponent<MeshRenderer>();
        renderer.GetComponent<MeshFilter>().sharedMesh = mesh;
        renderer.sharedMaterials = new[] { Paint(Color.black) };
        return renderer;
    }

    public static Material Paint(Color color) => new Material(new Shader()) { values = { ["_Color"] = color } };

    public static Light Lamp(string name, LightType type, Vector3 position, float intensity, Transform parent = null)
    {
        var light = Add<Light>(name, position, parent);
        light.type = type;
        light.intensity = intensity;
        light.lightmapBakeType = LightmapBakeType.Baked;
        light.transform.localRotation = Quaternion.Euler(90, 0, 0);
        return light;
    }

    // Unity's front faces wind clockwise.
    public static Mesh Floor(float side) => Solid("Floor", side, new[] { V(-1, 0, -1), V(-1, 0, 1), V(1, 0, 1), V(1, 0, -1) }, new[] { 0, 1, 2, 3 });

    /// <summary>Its faces share eight vertices, so unwrapping has to split them.</summary>
    public static Mesh Cube(float side) => Solid("Cube", side, Enumerable.Range(0, 8).Select(i => V(i % 2, i / 2 % 2, i / 4) * 2 - Vector3.one).ToArray(),
        new[] { 2, 6, 7, 3, 0, 1, 5, 4, 0, 2, 3, 1 }, new[] { 4, 5, 7, 6, 0, 4, 6, 2, 1, 3, 7, 5 });

    static Mesh Solid(string name, float side, Vector3[] corners, params int[][] quads)
    {
        var mesh = new Mesh { name = name, vertices = Array.ConvertAll(corners, corner => corner * (side / 2)), subMeshCount = quads.Length };
        for (int part = 0; part < quads.Length; part++)
        {
            var triangles = Enumerable.Range(0, quads[part].Length / 4).SelectMany(quad => new[] { 0, 1, 2, 0, 2, 3 }.Select(i => quads[part][4 * quad + i])).ToArray();
            mesh.SetTriangles(triangles, 0, triangles.Length, part);
        }
        return mesh;
    }

    public static void NameScene(string path)
    {
        SceneManager.GetActiveScene().state.path = path;
        Lightmapping.Settings = new LightingSettings { lightmapResolution = 8, lightmapMaxSize = 128 };
    }

    public static void Configure(string world, string settings) => File.AppendAllText($"Kiln/{world}/kiln.toml", settings);

    /// <summary>Lets the editor run until a bake that it started has landed.</summary>
    public static void Wait()
    {
        do
        {
            Thread.Sleep(20);
            EditorApplication.timeSinceStartup += 2;
            EditorApplication.update();
        }
        while (Baker.IsBusy);
        MonoBehaviour.Frame();
    }

    public static void RunKiln(string folder, string arguments)
    {
        var kiln = Process.Start(new ProcessStartInfo(Baker.Program, arguments) { WorkingDirectory = folder, UseShellExecute = false, RedirectStandardOutput = true });
        Console.Error.Write(kiln.StandardOutput.ReadToEnd());
        kiln.WaitForExit();
        Expect.Equal(kiln.ExitCode, 0, "the status of kiln " + arguments);
    }

    /// <summary>The lightmap at a point of a renderer, by the steps that Unity's shaders take.</summary>
    public static Color Shown(Renderer renderer, Vector3 point, Func<LightmapData, Texture2D> map = null, Vector3 facing = default(Vector3))
    {
        var mesh = renderer.GetComponent<MeshFilter>().sharedMesh;
        var corners = Enumerable.Range(0, mesh.subMeshCount).SelectMany(mesh.GetTriangles).ToArray();
        point = renderer.transform.InverseTransformPoint(point);
        for (int t = 0; t < corners.Length; t += 3)
        {
            var to = Array.ConvertAll(new[] { 0, 1, 2 }, i => mesh.vertices[corners[t + i]] - point);
            if (Vector3.Dot(Vector3.Cross(to[1] - to[0], to[2] - to[0]), facing) < 0) continue;
            var areas = Array.ConvertAll(new[] { 0, 1, 2 }, i => Vector3.Cross(to[(i + 1) % 3], to[(i + 2) % 3]).magnitude);
            if (areas.Sum() > 1.0001f * Vector3.Cross(to[1] - to[0], to[2] - to[0]).magnitude) continue;
            Func<int, float> uv = axis => Enumerable.Range(0, 3).Sum(i => areas[i] * mesh.uv2[corners[t + i]][axis]) / areas.Sum();
            return Texel(renderer.lightmapIndex, renderer.lightmapScaleOffset, uv(0), uv(1), map);
        }
        throw new Exception($"{point} is not on {renderer.name}.");
    }

    public static Color Texel(int index, Vector4 st, float u, float v, Func<LightmapData, Texture2D> map = null)
    {
        var page = map == null ? LightmapSettings.lightmaps[index].lightmapColor : map(LightmapSettings.lightmaps[index]);
        float x = (u * st.x + st.z) * page.width - 0.5f, y = (v * st.y + st.w) * page.height - 0.5f;
        int left = (int)Math.Floor(x), bottom = (int)Math.Floor(y);
        Func<int, Color> row = at => Color.Lerp(page.pixels[at * page.width + left], page.pixels[at * page.width + left + 1], x - left);
        return Color.Lerp(row(bottom), row(bottom + 1), y - bottom);
    }

    /// <summary>The probe light that a renderer's shader is given.</summary>
    public static ProbeLight Fed(Renderer renderer)
    {
        Expect.Equal(renderer.lightProbeUsage, LightProbeUsage.CustomProvided, "the probe usage of " + renderer.name);
        var light = new ProbeLight();
        light.Set((SphericalHarmonicsL2)renderer.block["SH"]);
        light.Occlusion = (Vector4)renderer.block["unity_ProbesOcclusion"];
        return light;
    }

    public static int PagesLoaded => LightmapSettings.lightmaps.Count(slot => slot.lightmapColor != null);
}
