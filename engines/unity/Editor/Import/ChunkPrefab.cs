using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Fills the prefab of one chunk or Kiln prefab: its model, its reflection probes and its light.</summary>
    static class ChunkPrefab
    {
        public static void Fill(GameObject root, string modelPath, ChunkFile chunk, KilnBake bake, AssetFolder meshes)
        {
            var model = AssetDatabase.LoadAssetAtPath<GameObject>(modelPath);
            if (model == null) throw new KilnException($"Unity could not import {modelPath}. Install a glTF importer, such as com.unity.cloud.gltfast, and import again.");
            var instance = (GameObject)PrefabUtility.InstantiatePrefab(model, root.transform);
            var byName = instance.GetComponentsInChildren<Transform>(true).Where(t => t != instance.transform).ToLookup(t => t.name);

            var targets = new List<KilnLighting.Target>();
            var copies = new Dictionary<Mesh, Mesh>();
            var nodes = chunk.renderers.Concat(chunk.unmapped).ToArray();
            foreach (var node in nodes)
            {
                // An importer makes a lone node the model's root, which takes the file's name.
                var found = nodes.Length == 1 ? new[] { instance.transform } : byName[node.name].ToArray();
                // It may also put some of a mesh's primitives on children.
                var tops = found.Where(t => !found.Contains(t.parent)).ToArray();
                if (tops.Length != 1) throw new KilnException($"{modelPath} has {tops.Length} objects named {node.name}. Its importer must keep the names of nodes.");
                foreach (var renderer in tops[0].GetComponentsInChildren<MeshRenderer>(true))
                {
                    if (node.shadowless) renderer.shadowCastingMode = ShadowCastingMode.Off;
                    // The export does not say at what distance a lower level takes over.
                    if (node.lod > 0) renderer.enabled = false;
                    PrefabUtility.RecordPrefabInstancePropertyModifications(renderer);
                    var vertices = node.vertex_light == null ? null : Vertices(renderer, node.vertex_light.vertices, copies, meshes);
                    targets.Add(new KilnLighting.Target { id = node.name, component = renderer, vertices = vertices });
                }
            }
            targets.AddRange(chunk.reflections.Select(reflection => new KilnLighting.Target { id = reflection.Key, component = Probe(root.transform, reflection) }));

            var lighting = root.AddComponent<KilnLighting>();
            lighting.bake = bake;
            lighting.fitted = bake.hash;
            lighting.targets = targets.ToArray();
        }

        // A player cannot read the model's own mesh. Each primitive has all the vertices, and an importer may keep one set or more.
        static Mesh Vertices(MeshRenderer renderer, int rows, Dictionary<Mesh, Mesh> copies, AssetFolder folder)
        {
            var mesh = renderer.GetComponent<MeshFilter>().sharedMesh;
            if (rows % mesh.vertexCount != 0)
            {
                Debug.LogWarning($"Kiln: {renderer.name} is lit evenly, since the glTF importer has changed its vertices.");
                return null;
            }
            if (!copies.ContainsKey(mesh)) copies[mesh] = folder.Save(new Mesh { vertices = mesh.vertices, colors = mesh.colors }, "vertices-" + copies.Count);
            return copies[mesh];
        }

        static ReflectionProbe Probe(Transform parent, ReflectionFile source)
        {
            var probe = new GameObject(source.name).AddComponent<ReflectionProbe>();
            var box = source.box.ToUnity();
            probe.transform.SetParent(parent, false);
            probe.transform.localPosition = Axes.FromGltf(source.position);
            probe.mode = ReflectionProbeMode.Baked;
            probe.boxProjection = true;
            probe.center = box.center - probe.transform.localPosition;
            probe.size = box.size;
            return probe;
        }
    }
}
