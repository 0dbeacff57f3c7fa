using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Kiln.Editor
{
    /// <summary>Keeps the loop going: a save writes to the world, live light shows, and an export is bound.</summary>
    [InitializeOnLoad]
    sealed class Session : AssetPostprocessor
    {
        const double PollSeconds = 1, LiveSeconds = 0.1;

        // When each asset's manifest was written, as of the last look.
        static readonly Dictionary<string, DateTime> seen = new Dictionary<string, DateTime>();
        static double nextPoll, nextLive;

        static Session()
        {
            // Unity's import workers load editor scripts too, and may not change assets.
            if (AssetDatabase.IsAssetImportWorkerProcess()) return;
            EditorSceneManager.sceneSaved += scene => Reporting(() => Saved(new Contents(scene)));
            EditorSceneManager.sceneOpened += (scene, mode) => Reapply(scene);
            EditorSceneManager.sceneClosed += Reapply;
            // Each of these may leave a renderer without its index, which Unity does not serialize.
            EditorSceneManager.activeSceneChangedInEditMode += (from, to) => KilnLighting.RefreshAll();
            Lightmapping.lightingDataCleared += KilnLighting.RefreshAll;
            Undo.undoRedoPerformed += KilnLighting.RefreshAll;
            // Leaving Play mode reloads no scripts, so a game's tints would stay on in the editor.
            EditorApplication.playModeStateChanged += change =>
            {
                if (change != PlayModeStateChange.EnteredEditMode) return;
                LightGroups.Reset();
                Scenarios.Reset();
            };
            AssemblyReloadEvents.beforeAssemblyReload += Baker.StopAll;
            AssemblyReloadEvents.beforeAssemblyReload += LiveLight.StopAll;
            EditorApplication.quitting += Baker.StopAll;
            EditorApplication.update += Update;
        }

        public static IEnumerable<Scene> OpenScenes => Enumerable.Range(0, SceneManager.sceneCount).Select(SceneManager.GetSceneAt).Where(scene => scene.isLoaded);

        /// <summary>Shows a fault that the user can mend as one line.</summary>
        public static void Reporting(Action action)
        {
            try
            {
                action();
            }
            catch (Exception e) when (e is KilnException || e is IOException || e is UnauthorizedAccessException)
            {
                Debug.LogError("Kiln: " + e.Message);
            }
        }

        /// <summary>Makes the next look bind an asset, even to an export that it has had.</summary>
        public static void Forget(Contents contents)
        {
            seen.Remove(contents.assetPath);
            if (contents.Holder != null) contents.Holder.stamp = "";
        }

        static void Saved(Contents contents) => World.Of(contents.assetPath)?.Write(contents);

        // Assets may not be loaded until the import is over.
        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            var prefabs = imported.Where(path => path.EndsWith(".prefab")).ToList();
            if (prefabs.Count == 0) return;
            EditorApplication.delayCall += () => Reporting(() =>
            {
                if (EditorApplication.isPlayingOrWillChangePlaymode) return;
                KilnLighting.RefreshAll();
                foreach (var contents in World.All.SelectMany(world => world.Assets).Intersect(prefabs).Select(Open).Where(open => open != null).ToList()) Saved(contents);
            });
        }

        static void Reapply(Scene changed)
        {
            seen.Remove(changed.path ?? "");
            KilnLighting.RefreshAll();
        }

        static void Update()
        {
            double now = EditorApplication.timeSinceStartup;
            if (now < nextLive) return;
            bool playing = EditorApplication.isPlayingOrWillChangePlaymode;
            bool idle = !playing && !EditorApplication.isCompiling && !EditorApplication.isUpdating;
            if (playing) LiveLight.StopAll();
            if (now >= nextPoll)
            {
                nextPoll = now + PollSeconds;
                Reporting(Baker.Poll);
                foreach (var world in World.All.Where(_ => idle)) Reporting(() => Land(world));
            }
            if (idle) LiveLight.UpdateAll();
            nextLive = now + LiveSeconds;
        }

        static void Land(World world)
        {
            var manifest = new FileInfo(Path.Combine(world.Export, ExportFolder.ManifestName));
            if (!manifest.Exists || Baker.IsBaking(world)) return;
            foreach (string path in world.Assets.Where(path => !seen.ContainsKey(path) || seen[path] != manifest.LastWriteTimeUtc).ToList())
            {
                // It is marked first, so that a fault is told once.
                seen[path] = manifest.LastWriteTimeUtc;
                var contents = Open(path);
                if (contents == null) continue;
                var export = new ExportFolder(world.Export);
                if (contents.Holder != null && contents.Holder.stamp == export.stamp || world.HasNewerLightThan(export)) continue;
                LiveLight.StopAll();
                Binder.Bind(world, export, contents);
                world.RecordLanding(export);
            }
            LiveLight.Check(world, manifest.LastWriteTimeUtc);
        }

        static Contents Open(string path)
        {
            if (!path.EndsWith(".prefab")) return OpenScenes.Where(scene => scene.path == path).Select(scene => new Contents(scene)).FirstOrDefault();
            var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            return prefab == null ? null : new Contents(prefab);
        }
    }
}
