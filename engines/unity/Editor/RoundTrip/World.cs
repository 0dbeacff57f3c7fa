using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Kiln.Editor
{
    /// <summary>
    /// A Kiln project under Kiln/, beside Assets, for scenes that are lit together or for one prefab.
    /// An asset belongs to the world that has its file, NAME.GUID.glb, so renaming it changes nothing.
    /// </summary>
    sealed class World
    {
        const string Settings = "kiln.toml";

        public readonly string folder;

        World(string folder)
        {
            this.folder = folder;
        }

        static string Root => Path.Combine(Path.GetDirectoryName(Application.dataPath), "Kiln");

        public static IEnumerable<World> All => !Directory.Exists(Root) ? new World[0] :
            Directory.GetDirectories(Root).OrderBy(path => path, StringComparer.Ordinal).Where(path => File.Exists(Path.Combine(path, Settings))).Select(path => new World(path));

        public string Name => Path.GetFileName(folder);

        public string Export => Path.Combine(folder, "export", "unity");

        /// <summary>Where a running watch keeps its live light, or null.</summary>
        public string LiveFolder
        {
            get
            {
                string pointer = Path.Combine(folder, ".kiln", "live-folder");
                return File.Exists(pointer) ? File.ReadAllText(pointer) : null;
            }
        }

        /// <summary>The asset folder that its light is imported into.</summary>
        public string Baked => "Assets/Kiln/Baked/" + Files.SafeName(Name);

        // It holds the stamp of the export that was imported last, and has that export's time.
        string Landing => Baked + "/.export";

        /// <summary>The paths of its scenes, or of its prefab.</summary>
        public IEnumerable<string> Assets => Directory.GetFiles(folder, "*.*.glb").Select(file => AssetDatabase.GUIDToAssetPath(GuidOf(file))).Where(path => path != "");

        public static World Of(string assetPath) => All.FirstOrDefault(world => world.Assets.Contains(assetPath));

        public static World Create(Contents first)
        {
            string name = Files.SafeName(Path.GetFileNameWithoutExtension(first.assetPath)), folder = Path.Combine(Root, name);
            for (int i = 2; Directory.Exists(folder); i++) folder = Path.Combine(Root, $"{name}-{i}");
            Files.Write(Path.Combine(folder, Settings), Encoding.UTF8.GetBytes(FirstSettings(first.prefab != null)));
            return new World(folder);
        }

        public void Write(Contents contents)
        {
            string file = Path.Combine(folder, $"{Files.SafeName(Path.GetFileNameWithoutExtension(contents.assetPath))}.{contents.Guid}.glb");
            // Moving the old file first keeps a watching Kiln from seeing the scene twice.
            string old = Directory.GetFiles(folder, $"*.{contents.Guid}.glb").FirstOrDefault();
            if (old != null && old != file) Files.Move(old, file);
            SceneWriter.Write(contents, file);
            // Only the active scene's sky can be read, and that is the one that Unity shows.
            if (contents.prefab == null && contents.scene == SceneManager.GetActiveScene()) SkyWriter.Write(folder);
        }

        public void Remove(Contents contents)
        {
            foreach (string file in Directory.GetFiles(folder, $"*.{contents.Guid}.glb")) Files.Delete(file);
        }

        /// <summary>Whether version control has brought light from another bake since this export was made.</summary>
        public bool HasNewerLightThan(ExportFolder export) =>
            File.Exists(Landing) && File.GetLastWriteTimeUtc(Landing) > export.written && File.ReadAllText(Landing) != export.stamp;

        public void RecordLanding(ExportFolder export)
        {
            if (Files.Write(Landing, Encoding.UTF8.GetBytes(export.stamp))) File.SetLastWriteTimeUtc(Landing, export.written);
        }

        /// <summary>A bake that changes nothing leaves the export with its old time, though it is now the newest.</summary>
        public void ForgetLanding()
        {
            if (File.Exists(Landing)) Files.Delete(Landing);
        }

        static string GuidOf(string file) => Path.GetExtension(Path.GetFileNameWithoutExtension(file)).TrimStart('.');

        static string FirstSettings(bool forPrefab)
        {
            var text = new StringBuilder("# Unity wrote this once, and it is now yours to edit.\n\n");
            if (forPrefab) text.Append("[chunks]\nby = \"file\"\n\n");
            var settings = SceneWriter.Settings;
            float density = Mathf.Clamp(settings.lightmapResolution, 0.001f, 1024);
            text.Append(FormattableString.Invariant($"[lightmap]\ntexels_per_meter = {density}\n"));
            text.Append($"page_size = {settings.lightmapMaxSize}\n\n");
            if (settings.directionalityMode == LightmapsMode.CombinedDirectional)
                text.Append("[maps]\ndirection = true\n\n");
            return text.Append("[[export]]\ntarget = \"unity\"\n").ToString();
        }
    }
}
