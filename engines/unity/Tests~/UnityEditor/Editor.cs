using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum BuildTarget { Android = 13 }
    public enum BuildTargetGroup { Android = 7 }
    [Flags] public enum StaticEditorFlags { ContributeGI = 1, BatchingStatic = 4 }
    public enum PlayModeStateChange { EnteredEditMode, ExitingEditMode, EnteredPlayMode, ExitingPlayMode }
    enum LightmapEncodingQuality { Low, Normal, High }

    public sealed class InitializeOnLoadAttribute : Attribute { }

    public sealed class MenuItem : Attribute
    {
        public int priority;
        public MenuItem(string itemName) { }
    }

    public static class EditorApplication
    {
        public delegate void CallbackFunction();
        public static CallbackFunction update, delayCall;
        public static event Action quitting { add { } remove { } }
        public static double timeSinceStartup { get; internal set; }
        public static bool isPlayingOrWillChangePlaymode => Application.isPlaying;
        public static bool isCompiling => false;
        public static bool isUpdating => false;
        public static event Action<PlayModeStateChange> playModeStateChanged;

        public static void QueuePlayerLoopUpdate() { }

        public static void ExitPlaymode()
        {
            Application.isPlaying = false;
            playModeStateChanged?.Invoke(PlayModeStateChange.EnteredEditMode);
        }
    }

    public class SceneView : ScriptableObject
    {
        public static SceneView lastActiveSceneView { get; internal set; }
        public Camera camera { get; internal set; }
        public bool orthographic { get; set; }
        public Vector3 pivot { get; set; }
        public static void RepaintAll() { }
    }

    public static class Undo
    {
        public delegate void UndoRedoCallback();
        public static UndoRedoCallback undoRedoPerformed;
    }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();
        public static event AssemblyReloadCallback beforeAssemblyReload { add { } remove { } }
    }

    public static class EditorPrefs
    {
        static readonly Dictionary<string, string> values = new Dictionary<string, string>();
        public static string GetString(string key, string defaultValue) => values.ContainsKey(key) ? values[key] : defaultValue;
        public static void SetString(string key, string value) => values[key] = value;
    }

    public static class EditorUtility
    {
        internal static string Chosen = "";
        public static void SetDirty(Object target) { }
        public static string OpenFolderPanel(string title, string folder, string defaultName) => Chosen;
        public static string OpenFilePanel(string title, string directory, string extension) => Chosen;

        public static GameObject CreateGameObjectWithHideFlags(string name, HideFlags flags, params Type[] components)
        {
            var created = new GameObject(name) { hideFlags = flags };
            foreach (var type in components) created.Attach(type, true);
            return created;
        }
    }

    public static class Selection
    {
        public static Object activeObject { get; set; }
        public static GameObject activeGameObject => activeObject as GameObject;
    }

    public static class Progress
    {
        public enum Options { None = 0, Indefinite = 2 }
        public static int Start(string name, string description = null, Options options = Options.None, int parentId = -1) => 1;
        public static int Remove(int id) => -1;
    }

    public static class GameObjectUtility
    {
        public static bool AreStaticEditorFlagsSet(GameObject go, StaticEditorFlags flags) => ((StaticEditorFlags)go.staticFlags & flags) == flags;
    }

    public static class Lightmapping
    {
        internal static LightingSettings Settings;
        public static LightingSettings lightingSettingsDefaults { get; } = new LightingSettings();
        public static event Action lightingDataCleared { add { } remove { } }
        public static bool TryGetLightingSettings(out LightingSettings settings) => (settings = Settings) != null;
    }

    public static class PlayerSettings
    {
        internal static LightmapEncodingQuality Quality = LightmapEncodingQuality.High;
        public static ColorSpace colorSpace { get; set; } = ColorSpace.Linear;
        internal static LightmapEncodingQuality GetLightmapEncodingQualityForPlatformGroup(BuildTargetGroup platformGroup) => Quality;
    }

    public static class EditorUserBuildSettings
    {
        public static BuildTarget activeBuildTarget => BuildTarget.Android;
    }

    public static class BuildPipeline
    {
        public static BuildTargetGroup GetBuildTargetGroup(BuildTarget platform) => BuildTargetGroup.Android;
    }
}

namespace UnityEditor.SceneManagement
{
    public enum OpenSceneMode { Single, Additive }

    public sealed class PrefabStage : ScriptableObject { }

    public static class PrefabStageUtility
    {
        public static PrefabStage GetPrefabStage(GameObject gameObject) => null;
    }

    public static class EditorSceneManager
    {
        public delegate void SceneSavedCallback(Scene scene);
        public delegate void SceneOpenedCallback(Scene scene, OpenSceneMode mode);
        public delegate void SceneClosedCallback(Scene scene);
        public static event SceneSavedCallback sceneSaved;
        public static event SceneOpenedCallback sceneOpened;
        public static event SceneClosedCallback sceneClosed { add { } remove { } }
        public static event UnityEngine.Events.UnityAction<Scene, Scene> activeSceneChangedInEditMode { add { } remove { } }
        public static bool MarkSceneDirty(Scene scene) => true;

        internal static void Open(Scene scene)
        {
            SceneManager.Open.Add(scene);
            sceneOpened?.Invoke(scene, OpenSceneMode.Additive);
        }

        public static bool SaveOpenScenes()
        {
            foreach (var scene in SceneManager.Open.Where(scene => scene.path != "")) sceneSaved?.Invoke(scene);
            return true;
        }
    }
}

namespace UnityEditor.Build
{
    public interface IOrderedCallback
    {
        int callbackOrder { get; }
    }

    public interface IPreprocessBuildWithReport : IOrderedCallback
    {
        void OnPreprocessBuild(Reporting.BuildReport report);
    }

    public interface IProcessSceneWithReport : IOrderedCallback
    {
        void OnProcessScene(Scene scene, Reporting.BuildReport report);
    }
}

namespace UnityEditor.Build.Profile
{
    public sealed class BuildProfile : ScriptableObject
    {
        internal static BuildProfile Active;
        public static BuildProfile GetActiveBuildProfile() => Active;
    }
}

namespace UnityEditor.Build.Reporting
{
    public struct BuildSummary
    {
        public BuildTarget platform => BuildTarget.Android;
    }

    public sealed class BuildReport : Object
    {
        public BuildSummary summary => new BuildSummary();
    }
}
