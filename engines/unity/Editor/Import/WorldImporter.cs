using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Imports a whole export: a prefab for each chunk and Kiln prefab, and one that streams them.</summary>
    public static class WorldImporter
    {
        /// <summary>Fills Assets/Kiln/Imported/NAME, and returns the path of the prefab that streams the world.</summary>
        public static string Import(string exportFolder, string name)
        {
            Pipeline.RequireSupported();
            var export = new ExportFolder(exportFolder);
            name = Files.SafeName(name);
            var root = new AssetFolder("Assets/Kiln/Imported/" + name);
            AssetFolder images = root.Folder("images"), models = root.Folder("chunks"), bakes = root.Folder("light");
            var prefabs = root.Folder("Resources").Folder("Kiln").Folder(name);

            // Models find their textures at ../../images, so those come first.
            string imageFolder = Path.Combine(export.root, "images");
            if (Directory.Exists(imageFolder))
            {
                foreach (string image in Directory.GetFiles(imageFolder)) images.Copy(image);
            }
            foreach (var entry in export.manifest.chunks.Concat(export.manifest.prefabs))
            {
                var chunk = export.Chunk(entry);
                var bake = BakeImporter.Import(export, entry, export.manifest.prefabs.Contains(entry), chunk, node => node.name, bakes.Folder(FileName(entry.id)));
                var meshes = models.Folder(FileName(entry.id));
                string model = meshes.Copy(export.PathOf(entry, chunk.mesh));
                SavePrefab(prefabs.Keep(FileName(entry.id) + ".prefab"), top =>
                {
                    ChunkPrefab.Fill(top, model, chunk, bake, meshes);
                    LightImporter.AddTo(top, export, scenario => scenario.Own(entry).lights);
                });
                meshes.Prune();
            }
            string world = root.Keep(name + ".prefab"), resources = $"Kiln/{name}/";
            SavePrefab(world, top =>
            {
                top.AddComponent<KilnStreamer>().chunks = export.manifest.chunks
                    .Select(entry => new KilnStreamer.Chunk { resource = resources + FileName(entry.id), bounds = entry.bounds.ToUnity() })
                    .Concat(export.manifest.placements.Select(placement => Copy(resources + FileName(placement.prefab), placement))).ToArray();
                // A copy's lights come with its prefab.
                LightImporter.AddTo(top, export, scenario => scenario.manifest.lights.Where(light => light.placement == null));
            });
            foreach (var folder in new[] { prefabs, models, bakes, images }) folder.Prune();
            AssetDatabase.SaveAssets();
            KilnLighting.RefreshAll();
            return world;
        }

        // No ID has a space, so "prefab.house" cannot become another's name.
        static string FileName(string id) => string.Join(" ", id.Split('.').Select(Files.SafeName));

        static void SavePrefab(string path, Action<GameObject> fill)
        {
            var top = new GameObject(Path.GetFileNameWithoutExtension(path));
            try
            {
                fill(top);
                PrefabUtility.SaveAsPrefabAsset(top, path);
            }
            finally
            {
                UnityEngine.Object.DestroyImmediate(top);
            }
        }

        static KilnStreamer.Chunk Copy(string resource, Placement placement)
        {
            // The matrix is mirrored on both sides, which negates its first column once more.
            Vector3 x = -Axes.FromGltf(placement.matrix, 0), y = Axes.FromGltf(placement.matrix, 4), z = Axes.FromGltf(placement.matrix, 8);
            return new KilnStreamer.Chunk
            {
                resource = resource,
                bounds = placement.bounds.ToUnity(),
                position = Axes.FromGltf(placement.matrix, 12),
                rotation = Quaternion.LookRotation(z, y),
                scale = new Vector3(Mathf.Sign(Vector3.Dot(x, Vector3.Cross(y, z))) * x.magnitude, y.magnitude, z.magnitude),
            };
        }
    }
}
