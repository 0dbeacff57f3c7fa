using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Kiln.Editor
{
    /// <summary>Puts a bake on the objects that it was exported from.</summary>
    static class Binder
    {
        sealed class Chunk
        {
            public ChunkFile file;
            public KilnBake bake;
            public byte[] uvs;
        }

        public static void Bind(World world, ExportFolder export, Contents contents)
        {
            // All is read before anything is changed, so that a bad export leaves the old light.
            var folder = new AssetFolder(world.Baked);
            var bakes = folder.Folder("light");
            var chunks = export.manifest.chunks.Select(entry => Read(export, entry, contents.prefab != null, bakes)).ToList();
            var meshFolder = folder.Folder("meshes-" + contents.Guid);
            var meshes = new MeshBinder(meshFolder);

            // Objects that were made since the last save may share the null ID.
            var byId = contents.Renderers.Concat<Component>(contents.Terrains).Concat(contents.Reflections)
                .Where(component => !contents.IsLitElsewhere(component)).GroupBy(component => Contents.IdOf(component)).ToDictionary(same => same.Key, same => same.First());
            var mapped = new HashSet<GameObject>();
            var targets = chunks.ToDictionary(chunk => chunk, chunk => Match(chunk, byId, meshes, mapped));
            RestoreMeshes(contents, mapped);

            var holder = contents.Holder != null ? contents.Holder : CreateHolder(contents);
            // A chunk with nothing of this scene in it may still have its probes, unless it is a prefab's surroundings.
            SetLightings(holder, chunks.Where(chunk => targets[chunk].Length > 0 || chunk.file.renderers.Length == 0 && contents.prefab == null).ToList(), targets);
            SetLights(holder, contents, export);
            holder.stamp = export.stamp;
            Edits.Changed(holder);
            Edits.Finish(contents);
            meshFolder.Prune();
            bakes.Prune();
            AssetDatabase.SaveAssets();
            KilnLighting.RefreshAll();
        }

        /// <summary>Takes the light off, and gives every filter its own mesh back.</summary>
        public static void Unbind(Contents contents)
        {
            RestoreMeshes(contents, new HashSet<GameObject>());
            var holder = contents.Holder;
            if (holder != null && contents.prefab == null) Edits.Remove(holder.gameObject);
            else if (holder != null)
            {
                foreach (var component in holder.GetComponents<KilnLighting>().Concat<Component>(holder.GetComponents<KilnLights>())) Edits.Remove(component);
                Edits.Remove(holder);
            }
            Edits.Finish(contents);
        }

        static Chunk Read(ExportFolder export, Entry entry, bool ofPrefab, AssetFolder bakes)
        {
            var file = export.Chunk(entry);
            return new Chunk
            {
                file = file,
                bake = BakeImporter.Import(export, entry, ofPrefab, file, node => node.id, bakes.Folder(Files.SafeName(entry.id))),
                uvs = file.uvs == null ? null : File.ReadAllBytes(export.PathOf(entry, file.uvs)),
            };
        }

        static KilnLighting.Target[] Match(Chunk chunk, Dictionary<string, Component> byId, MeshBinder meshes, HashSet<GameObject> mapped)
        {
            var lit = chunk.file.renderers.Where(node => byId.ContainsKey(node.id) && Fit(byId[node.id], node.origin, chunk.uvs, meshes)).Select(node => node.id).ToList();
            mapped.UnionWith(lit.Select(id => byId[id].gameObject));
            return lit.Concat(chunk.file.unmapped.Where(node => node.IsLit).Select(node => node.id)).Concat(chunk.file.reflections.Select(reflection => reflection.Key))
                .Where(byId.ContainsKey).Select(id => new KilnLighting.Target { id = id, component = byId[id] }).ToArray();
        }

        static bool Fit(Component component, Origin origin, byte[] uvs, MeshBinder meshes)
        {
            var filter = component.GetComponent<MeshFilter>();
            string why = "it was cut over several pages. Leave keep_whole on in kiln.toml";
            if (origin != null && component is Terrain)
            {
                if (!origin.piece) return true;
                why = "a terrain cannot be cut. Leave its uv2 and keep_whole alone in kiln.toml";
            }
            else if (origin != null && !meshes.Matches(filter, origin))
                why = "its mesh has changed since the bake. Save, and bake again";
            else if (origin != null && meshes.Bind(filter, origin, uvs)) return true;
            Debug.LogWarning($"Kiln: {component.name} has no lightmap, since {why}.", component);
            return false;
        }

        static void RestoreMeshes(Contents contents, HashSet<GameObject> except)
        {
            foreach (var record in contents.All<KilnSourceMesh>().Where(record => !except.Contains(record.gameObject)).ToList())
            {
                var filter = record.GetComponent<MeshFilter>();
                if (filter == null) Edits.Remove(record);
                else if (contents.IsLitElsewhere(record)) MeshBinder.LeaveToPrefab(record);
                else MeshBinder.Restore(filter);
            }
        }

        static KilnHolder CreateHolder(Contents contents)
        {
            var root = contents.prefab != null ? contents.prefab : new GameObject("Kiln Lighting");
            if (contents.prefab == null) SceneManager.MoveGameObjectToScene(root, contents.scene);
            var holder = root.AddComponent<KilnHolder>();
            holder.ofPrefab = contents.prefab != null;
            return holder;
        }

        static void SetLightings(KilnHolder holder, List<Chunk> chunks, Dictionary<Chunk, KilnLighting.Target[]> targets)
        {
            // All let go first, since an object may have moved from one chunk to another.
            var lightings = holder.GetComponents<KilnLighting>();
            foreach (var lighting in lightings) lighting.enabled = false;
            foreach (var spare in lightings.Skip(chunks.Count)) Edits.Remove(spare);
            for (int i = 0; i < chunks.Count; i++)
            {
                var lighting = i < lightings.Length ? lightings[i] : holder.gameObject.AddComponent<KilnLighting>();
                lighting.bake = chunks[i].bake;
                lighting.fitted = chunks[i].bake.hash;
                lighting.targets = targets[chunks[i]];
                lighting.pose = holder.transform.localToWorldMatrix;
                lighting.enabled = true;
                Edits.Changed(lighting);
            }
        }

        // The manifest lists the lights that Unity must still draw. Any other that is not real-time was baked.
        static void SetLights(KilnHolder holder, Contents contents, ExportFolder export)
        {
            var live = export.scenarios.Select(scenario => scenario.manifest.lights.ToLookup(light => light.id)).ToList();
            var lights = Edits.Ensure<KilnLights>(holder.gameObject);
            lights.Clear();
            lights.scenarios = export.ScenarioNames;
            lights.entries = contents.Lights.Where(light => !contents.IsLitElsewhere(light)).Select(light =>
            {
                var listed = live.Select(scenario => scenario[Contents.IdOf(light)].FirstOrDefault()).ToArray();
                return listed.FirstOrDefault(one => one != null)?.For(light, listed) ??
                    new KilnLights.Entry { light = light, type = LightWriter.ModeOf(light) == LightmapBakeType.Realtime ? LightmapBakeType.Realtime : LightmapBakeType.Baked };
            }).ToArray();
            lights.Apply();
            Edits.Changed(lights);
        }
    }
}
