using System;
using System.Collections.Generic;
using System.Linq;
using Kiln.Editor;
using UnityEngine;
using static Stage;

/// <summary>Meshes that the bake cuts, or gives backs, come back to the user's own objects.</summary>
static class Splits
{
    static MeshRenderer floor, sheet, culled, standard, veil;
    static Terrain terrain;

    static Mesh MeshOf(Renderer renderer) => renderer.GetComponent<MeshFilter>().sharedMesh;

    // Each triangle is a submesh with vertices of its own, and all attributes but blue are linear in the position.
    static Mesh Painted(float side)
    {
        var plain = Floor(side);
        var mesh = new Mesh { name = "Painted", vertices = Array.ConvertAll(plain.GetTriangles(0), i => plain.vertices[i]), subMeshCount = 2 };
        for (int part = 0; part < 2; part++) mesh.SetTriangles(Enumerable.Range(0, 6).ToArray(), 3 * part, 3, part);
        mesh.normals = Array.ConvertAll(mesh.vertices, p => Vector3.up);
        mesh.tangents = Array.ConvertAll(mesh.vertices, p => new Vector4(1, 0, 0, -1));
        mesh.colors = mesh.vertices.Select((p, i) => new Color(p.x, p.z, i / 3)).ToArray();
        mesh.SetUVs(0, Array.ConvertAll(mesh.vertices, p => new Vector2(p.z, p.x)));
        mesh.SetUVs(3, Array.ConvertAll(mesh.vertices, p => V(p.x, 7, -p.z)));
        return mesh;
    }

    static MeshRenderer Sheet(Mesh mesh, float x, Action<Material> change)
    {
        var made = Thing("Sheet", mesh, V(x, 0, 24));
        change(made.sharedMaterials[0]);
        made.sharedMaterials = new[] { made.sharedMaterials[0], made.sharedMaterials[0] };
        made.transform.localScale = V(1, 64, 1);
        foreach (float side in new[] { 1, -1 }) Lamp("Lamp", LightType.Point, V(x, 2 * side, 24), 2 + side).range = 4;
        return made;
    }

    public static void ItIsBaked()
    {
        NameScene("Assets/Hall.unity");
        UnityEngine.Rendering.GraphicsSettings.lightsUseLinearIntensity = true;
        UnityEditor.Lightmapping.Settings.lightmapResolution = 2;
        floor = Thing("Floor", Painted(6), V(5, 0, 5));
        terrain = Add<Terrain>("Hill", V(2, 0, 9));
        terrain.m_ScaleInLightmap = 1;
        terrain.terrainData = new TerrainData { size = V(6, 1, 4), heights = new float[2, 2], solid = new[,] { { true } } };
        var wall = Thing("Wall", Cube(1), V(5.2f, 1, 7));
        wall.transform.localScale = V(0.02f, 6, 14);
        wall.sharedMaterials = new[] { Paint(Color.black), Paint(Color.black) };
        foreach (float z in new[] { 5, 11 }) Lamp("Lamp", LightType.Point, V(6, 2, z), 1).range = 4;
        var mesh = Painted(2);
        sheet = Sheet(mesh, 4, m => m.values["_Cull"] = 0f);
        culled = Sheet(mesh, 12, m => { m.doubleSidedGI = true; m.values["_Cull"] = 2f; });
        standard = Sheet(mesh, 20, m => { m.doubleSidedGI = true; m.shader.name = "Standard"; });
        veil = Sheet(mesh, 28, m => { m.doubleSidedGI = true; m.renderQueue = 3000; });
        KilnMenu.ExportOpenScenes();
        Configure("Hall", "[trace]\nsamples = 4\n[probes]\nspacing = 0\n[reflections]\nsize = 8\n");
        RunKiln("Kiln/Hall", "bake");
        Wait();
    }

    public static void AFloorIsDarkUpToAWallAndLitUpToIt()
    {
        Expect.Near(Shown(floor, V(5.17f, 0, 5)).r, 0, 0.002f, "the dark side");
        var to = V(6, 2, 5) - V(5.23f, 0, 5);
        Expect.Near(Shown(floor, V(5.23f, 0, 5)), Color.white * (to.normalized.y / (1 + 25 * to.sqrMagnitude / 16)), 0.15f, "the lit side");
    }

    public static void ATerrainKeepsItsOwnLayoutUnderAWall()
    {
        var to = V(6, 2, 11) - V(6.5f, 0, 11);
        Expect.Near(Texel(terrain.lightmapIndex, terrain.lightmapScaleOffset, 0.75f, 0.5f), Color.white * (to.normalized.y / (1 + 25 * to.sqrMagnitude / 16)), 0.1f, "its light");
    }

    public static void EveryAttributeIsInterpolated()
    {
        foreach (var mesh in new[] { MeshOf(floor), MeshOf(sheet) })
        {
            var extra = new List<Vector4>();
            mesh.GetUVs(3, extra);
            Expect.That(mesh.subMeshCount == 2 && mesh.GetIndexCount(0) > 3 && mesh.GetIndexCount(1) > 3, "more triangles in both submeshes");
            for (int part = 0; part < 2; part++)
            {
                int[] corners = mesh.GetTriangles(part);
                for (int k = 0; k < corners.Length; k++)
                {
                    int i = corners[k], t = k / 3 * 3;
                    Vector3 p = mesh.vertices[i], first = mesh.vertices[corners[t]];
                    float side = Mathf.Sign(Vector3.Cross(mesh.vertices[corners[t + 1]] - first, mesh.vertices[corners[t + 2]] - first).y);
                    Expect.Near(V(mesh.colors[i].r, mesh.colors[i].g, mesh.colors[i].b), V(p.x, p.z, part), "a colour");
                    Expect.Near(V(mesh.uv[i].x, 0, mesh.uv[i].y), V(p.z, 0, p.x), "a UV");
                    Expect.Near(V(extra[i].x, extra[i].y, extra[i].z), V(p.x, 7, -p.z), "a fourth UV");
                    Expect.Near(mesh.normals[i], Vector3.up * side, "a normal");
                    Expect.Near(V(mesh.tangents[i].x, mesh.tangents[i].z, mesh.tangents[i].w), V(1, 0, -side), "a tangent");
                    Expect.Near(64 * p.y, side > 0 ? 0 : -2e-4f, 1e-6f, "the height of a corner");
                }
            }
        }
    }

    public static void EachSideHasItsOwnLight()
    {
        foreach (float side in new[] { 1, -1 })
            Expect.Near(Shown(sheet, sheet.transform.position, facing: Vector3.up * side), Color.white * ((2 + side) / (1 + 25 * 0.25f)), 0.1f, "side " + side);
    }

    public static void AMaterialThatCullsOrBlendsLooksAsItDid()
    {
        foreach (var one in new[] { culled, standard, veil })
        {
            Expect.That(MeshOf(one).normals.All(n => n.y > 0), "no backs");
            Expect.Near(Shown(one, one.transform.position), Color.white * (3 / (1 + 25 * 0.25f)), 0.1f, "its front");
        }
    }

    public static void APieceOfAMeshIsRefused()
    {
        Configure("Hall", "[[object]]\nname = \"Floor\"\nkeep_whole = false\nlightmap_scale = 12\n");
        RunKiln("Kiln/Hall", "bake");
        Wait();
        Expect.That(Debug.Complaints.Count > 0 && Debug.Complaints.All(said => said.Contains("Floor has no lightmap, since it was cut over")), "a warning");
        Debug.Complaints.Clear();
        Expect.That(floor.lightmapIndex == -1 && MeshOf(floor).vertexCount == 6, "its own mesh, unlit");
    }
}
