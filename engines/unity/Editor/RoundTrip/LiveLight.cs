using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>
    /// Shows a watch's live light in place of the export that is bound, until the next export lands. It changes no
    /// asset and no scene, so it can only replace the light of objects whose layout is the bound one.
    /// </summary>
    sealed class LiveLight
    {
        const string Stamp = "bake.json";

        static readonly Dictionary<string, LiveLight> byWorld = new Dictionary<string, LiveLight>();

        readonly World world;
        readonly DateTime exported;
        // When the stamp was written of each chunk that has been read.
        readonly Dictionary<KilnBake, DateTime> read = new Dictionary<KilnBake, DateTime>();
        // The export's files are replaced before it is bound again, so what is needed of them is kept.
        readonly Dictionary<string, (Entry entry, string uvs, int length)> byHash =
            new Dictionary<string, (Entry, string, int)>();
        string focus;

        LiveLight(World world, DateTime exported)
        {
            this.world = world;
            this.exported = exported;
        }

        /// <summary>Starts or stops following a world. Its export must have landed.</summary>
        public static void Check(World world, DateTime exported)
        {
            LiveLight live;
            bool watched = world.LiveFolder != null;
            if (byWorld.TryGetValue(world.folder, out live) && watched && live.exported == exported) return;
            live?.Stop();
            if (!watched) return;
            // It is listed first, so that a fault is told once.
            live = byWorld[world.folder] = new LiveLight(world, exported);
            var export = new ExportFolder(world.Export);
            foreach (var entry in export.manifest.chunks)
            {
                string name = export.Chunk(entry).uvs;
                byte[] uvs = name == null ? new byte[0] : File.ReadAllBytes(export.PathOf(entry, name));
                live.byHash[entry.hash] = (entry, Files.Hash(uvs), uvs.Length);
            }
        }

        public static void StopAll() => byWorld.Values.ToList().ForEach(live => live.Stop());

        public static void UpdateAll()
        {
            foreach (var live in byWorld.Values)
            {
                string folder = live.world.LiveFolder;
                if (folder == null) continue;
                Session.Reporting(() => live.Update(folder));
                Session.Reporting(live.SendFocus);
            }
        }

        void Stop()
        {
            byWorld.Remove(world.folder);
            foreach (var bake in read.Keys) Show(bake, null);
        }

        void SendFocus()
        {
            var view = SceneView.lastActiveSceneView;
            if (view == null) return;
            // An orthographic view has no place but what it looks at.
            var at = Axes.Mirror(view.orthographic ? view.pivot : view.camera.transform.position);
            string text = FormattableString.Invariant($"{at.x:F2},{at.y:F2},{at.z:F2}");
            if (text == focus) return;
            focus = text;
            Files.Write(Path.Combine(world.folder, ".kiln", "focus"), Encoding.UTF8.GetBytes(text));
        }

        void Update(string folder)
        {
            var bakes = KilnLighting.Loaded.Select(lighting => lighting.bake).Where(bake => bake != null).Distinct();
            foreach (var bake in bakes.Where(bake => byHash.ContainsKey(bake.hash)).ToList())
            {
                // An export keeps the paths of baked/.
                string record = Path.Combine(folder, byHash[bake.hash].entry.file);
                var stamp = new FileInfo(Path.Combine(Path.GetDirectoryName(record), Stamp));
                if (!stamp.Exists || read.ContainsKey(bake) && read[bake] == stamp.LastWriteTimeUtc) continue;
                read[bake] = stamp.LastWriteTimeUtc;
                if (stamp.LastWriteTimeUtc <= exported)
                {
                    Show(bake, null);
                    continue;
                }
                try
                {
                    Preview(bake, record);
                }
                catch (Exception e) when (e is FileNotFoundException || e is DirectoryNotFoundException)
                {
                    read[bake] = DateTime.MinValue; // its files are being replaced
                }
            }
        }

        void Preview(KilnBake bake, string record)
        {
            Func<string, string> pathOf = name => Path.Combine(Path.GetDirectoryName(record), name);
            var chunk = ExportFolder.Read<ChunkFile>(record);
            if (!Fits(bake, chunk, chunk.uvs == null ? new byte[0] : File.ReadAllBytes(pathOf(chunk.uvs)))) return;
            var preview = ScriptableObject.CreateInstance<KilnBake>();
            preview.hideFlags = HideFlags.HideAndDontSave;
            preview.ofPrefab = bake.ofPrefab;
            preview.bounds = bake.bounds;
            preview.groups = bake.groups;
            preview.volume = bake.volume;
            preview.reflections = bake.reflections;
            preview.vertexLight = bake.vertexLight;
            preview.pages = Array.ConvertAll(bake.pages, page => new KilnBake.Page { direction = page.direction });
            try
            {
                preview.probes = chunk.probes == null ? bake.probes : ProbeImporter.Probes(pathOf(chunk.probes));
                foreach (var page in preview.pages.Zip(chunk.pages, (shown, files) => new { shown, files }))
                {
                    page.shown.color = PageReader.Read(pathOf(page.files.color));
                    if (page.files.shadowmask != null)
                        page.shown.shadowmask = PageReader.Read(pathOf(page.files.shadowmask));
                }
            }
            catch
            {
                Destroy(preview);
                throw;
            }
            Show(bake, preview);
        }

        // A preview adds new objects after those that it had, and a final bake may lay all of them out anew.
        bool Fits(KilnBake bake, ChunkFile chunk, byte[] uvs)
        {
            var bound = byHash[bake.hash];
            var regions = bake.regions.Where(region => region.page >= 0).ToLookup(region => region.id);
            if (chunk.pages.Length < bake.pages.Length || uvs.Length < bound.length) return false;
            Array.Resize(ref uvs, bound.length);
            return Files.Hash(uvs) == bound.uvs && chunk.renderers.All(node => node.page >= bake.pages.Length ||
                regions[node.id].Any(old => old.page == node.page && IsAt(old.scaleOffset, node.scale_offset)));
        }

        static bool IsAt(Vector4 region, float[] fromTop) =>
            new[] { fromTop[0], fromTop[1], fromTop[2], 1 - fromTop[1] - fromTop[3] }
                .Zip(new[] { region.x, region.y, region.z, region.w }, (a, b) => Math.Abs(a - b)).Max() < 1e-6f;

        static void Show(KilnBake bake, KilnBake preview)
        {
            var before = bake.preview;
            if (before == preview) return;
            bake.preview = preview;
            foreach (var lighting in KilnLighting.Loaded.Where(other => other.bake == bake)) lighting.Refresh();
            if (before != null) Destroy(before);
            EditorApplication.QueuePlayerLoopUpdate();
            SceneView.RepaintAll();
        }

        static void Destroy(KilnBake preview)
        {
            var textures = preview.pages.SelectMany(page => new[] { page.color, page.shadowmask });
            foreach (var texture in textures.Where(texture => texture != null)) Edits.Remove(texture);
            Edits.Remove(preview);
        }
    }
}
