using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Writes renderers and terrains, with their lighting settings as Kiln's extras.</summary>
    sealed class ObjectWriter
    {
        const float MostScale = 1024;

        readonly Glb glb;
        readonly NodeTree nodes;
        readonly MaterialWriter materials;
        readonly Contents contents;
        readonly Dictionary<Mesh, Func<Func<int, int?>, int>> shapes = new Dictionary<Mesh, Func<Func<int, int?>, int>>();
        readonly Dictionary<(Mesh, string), int> meshes = new Dictionary<(Mesh, string), int>();
        readonly Dictionary<Component, (string group, int level)> lods = new Dictionary<Component, (string, int)>();

        public ObjectWriter(Glb glb, NodeTree nodes, MaterialWriter materials, Contents contents)
        {
            this.glb = glb;
            this.nodes = nodes;
            this.materials = materials;
            this.contents = contents;
            foreach (var group in contents.All<LODGroup>().Where(group => group.enabled))
            {
                var levels = group.GetLODs();
                // A renderer that is in several levels counts as in the finest.
                for (int level = levels.Length - 1; level >= 0; level--)
                {
                    foreach (var renderer in levels[level].renderers.Where(renderer => renderer != null)) lods[renderer] = (Contents.IdOf(group), level);
                }
            }
        }

        public void Add(MeshRenderer renderer)
        {
            var mesh = Contents.MeshOf(renderer);
            var parts = Enumerable.Range(0, mesh.subMeshCount);
            if (parts.Any(part => mesh.GetTopology(part) != MeshTopology.Triangles) || parts.All(part => mesh.GetIndexCount(part) == 0))
            {
                Debug.LogWarning($"Kiln: {renderer.name} is left out of the bake, since its mesh is not made of triangles.", renderer);
                return;
            }
            var worn = renderer.sharedMaterials.Select(materials.Index).ToArray();
            var key = (mesh, string.Join(",", worn));
#if UNITY_6000_2_OR_NEWER
            if (!shapes.ContainsKey(mesh) && mesh.lodCount > 1)
                Debug.LogWarning($"Kiln: the Mesh LODs of {mesh.name} are lost where Kiln unwraps it.", renderer);
#endif
            if (!shapes.ContainsKey(mesh)) shapes[mesh] = Geometry.Of(mesh).WriteTo(glb);
            if (!meshes.ContainsKey(key)) meshes[key] = shapes[mesh](part => worn.ElementAtOrDefault(part));
            float scale = renderer.receiveGI == ReceiveGI.Lightmaps ? renderer.scaleInLightmap : 0;
            nodes.AddMesh(renderer.transform, meshes[key], Extras(renderer, scale, renderer.shadowCastingMode, null));
        }

        public void Add(Terrain terrain)
        {
            var grid = TerrainGeometry.Of(terrain.terrainData);
            if (grid.parts[0].Length == 0) return;
            int white = glb.Add("materials", new { name = "Terrain", pbrMetallicRoughness = new { metallicFactor = 0 } });
            float scale = new SerializedObject(terrain).FindProperty("m_ScaleInLightmap").floatValue;
            // A terrain takes no rotation or scale from its transform, and no other lightmap UVs than its own.
            nodes.AddFree(terrain.name, terrain.transform.position, Quaternion.identity, Extras(terrain, scale, terrain.shadowCastingMode, "keep"), grid.WriteTo(glb)(part => white));
        }

        object Extras(Component component, float scale, ShadowCastingMode shadows, string uv2)
        {
            bool unseen = shadows == ShadowCastingMode.ShadowsOnly, inGroup = lods.ContainsKey(component);
            return new
            {
                id = Contents.IdOf(component),
                receive = unseen || contents.IsLitElsewhere(component) ? "nothing" : scale > 0 ? "lightmap" : "probes",
                lightmap_scale = scale > 0 ? Mathf.Min(scale, MostScale) : 1,
                cast_shadows = shadows != ShadowCastingMode.Off,
                bounce = !unseen,
                // A renderer has one lightmap index, so it has to lie on one page.
                keep_whole = true,
                uv2,
                // Without a LOD Group, a name that ends in _LOD1 means nothing.
                lod_group = inGroup ? lods[component].group : "",
                lod_level = inGroup ? lods[component].level : 0,
                group = LightWriter.GroupOf(component),
            };
        }
    }
}
