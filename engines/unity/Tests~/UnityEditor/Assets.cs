// Stand-ins for the editor's types, on the same terms as those for the engine's.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Kiln.Tests")]

namespace UnityEditor
{
    public enum ImportAssetOptions { ForceSynchronousImport = 8 }
    public enum InteractionMode { AutomatedAction }
    public enum TextureImporterType { Default = 0, Lightmap = 6 }
    public enum TextureImporterCompression { Uncompressed, Compressed, CompressedHQ }
    public enum TextureImporterNPOTScale { None, ToNearest }

    public enum TextureImporterFormat { Automatic = -1, RGBAFloat = 20 }

    public sealed class TextureImporterPlatformSettings
    {
        public TextureImporterFormat format { get; set; } = TextureImporterFormat.Automatic;
    }

    public class AssetImporter : Object
    {
        internal static readonly Dictionary<string, AssetImporter> All = new Dictionary<string, AssetImporter>();
        public string userData { get; set; } = "";
        public static AssetImporter GetAtPath(string path) => All[path];
        public void SaveAndReimport() => AssetDatabase.Decode(All.Single(pair => pair.Value == this).Key);
    }

    public sealed class TextureImporter : AssetImporter
    {
        TextureImporterFormat format = TextureImporterFormat.Automatic;

        internal bool KeepsFloats =>
            format == TextureImporterFormat.RGBAFloat && textureType == TextureImporterType.Default;
        public TextureImporterPlatformSettings GetDefaultPlatformTextureSettings() =>
            new TextureImporterPlatformSettings { format = format };
        public void SetPlatformTextureSettings(TextureImporterPlatformSettings settings) => format = settings.format;
        public TextureImporterType textureType { get; set; }
        public TextureImporterCompression textureCompression { get; set; } = TextureImporterCompression.Compressed;
        public TextureImporterNPOTScale npotScale { get; set; } = TextureImporterNPOTScale.ToNearest;
        public TextureWrapMode wrapMode { get; set; }
        public int maxTextureSize { get; set; } = 2048;
        public bool sRGBTexture { get; set; } = true;
        public bool mipmapEnabled { get; set; } = true;
        public bool alphaIsTransparency { get; set; }
    }

    public class AssetPostprocessor { }

    public static class AssetDatabase
    {
        internal static readonly Dictionary<string, string> Guids = new Dictionary<string, string>();
        /// <summary>Stands for whichever glTF importer the project has, if any.</summary>
        internal static Func<string, GameObject> ModelImporter;
        internal static int Writes;

        static Dictionary<string, Object> Assets => Resources.Assets;

        public static bool Contains(Object obj) => obj.IsAsset;
        public static string GetAssetPath(Object assetObject) => (assetObject is GameObject go ? go.Root.assetPath : assetObject.assetPath) ?? "";
        public static string AssetPathToGUID(string path) => Guids.ContainsKey(path) ? Guids[path] : Guids[path] = Guid.NewGuid().ToString("N");
        public static string GUIDToAssetPath(string guid) => Guids.FirstOrDefault(pair => pair.Value == guid).Key ?? "";
        public static int GetAssetDependencyHash(string path) => Assets[path].serial;
        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => Assets.ContainsKey(assetPath) ? Assets[assetPath] as T : null;
        public static Object[] LoadAllAssetsAtPath(string assetPath) =>
            new[] { Assets[assetPath] }.Concat(Object.Alive.Where(part => part.assetPath == assetPath))
                .Distinct().ToArray();
        public static string[] FindAssets(string filter) => Assets.Where(pair => "t:" + pair.Value.GetType().Name == filter).Select(pair => AssetPathToGUID(pair.Key)).ToArray();
        public static bool IsValidFolder(string path) => Directory.Exists(path);
        public static bool IsAssetImportWorkerProcess() => false;
        public static void SaveAssets() { }

        public static string CreateFolder(string parentFolder, string newFolderName)
        {
            if (!IsValidFolder(parentFolder)) throw new DirectoryNotFoundException(parentFolder);
            return Directory.CreateDirectory(parentFolder + "/" + newFolderName).Name;
        }

        public static void CreateAsset(Object asset, string path)
        {
            File.WriteAllText(path, "");
            Put(asset, path);
        }

        public static void ImportAsset(string path, ImportAssetOptions options)
        {
            if (path.EndsWith(".glb"))
            {
                if (ModelImporter != null) Put(ModelImporter(path), path);
                return;
            }
            if (Assets.ContainsKey(path)) Writes++;
            else
            {
                AssetImporter.All[path] = new TextureImporter();
                Put(new Texture2D(1, 1, TextureFormat.RGBA32, false, false), path);
            }
            Decode(path);
        }

        internal static void Decode(string path)
        {
            if (!path.EndsWith(".exr")) return;
            var texture = (Texture2D)Assets[path];
            bool floats = ((TextureImporter)AssetImporter.All[path]).KeepsFloats;
            texture.stored = floats ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf;
            Exr.Load(path, texture);
        }

        public static bool DeleteAsset(string path)
        {
            foreach (string inside in Assets.Keys.Where(key => key == path || key.StartsWith(path + "/")).ToList())
            {
                Assets[inside].End();
                Assets.Remove(inside);
            }
            if (Directory.Exists(path)) Directory.Delete(path, true);
            else File.Delete(path);
            return true;
        }

        static void Put(Object asset, string path)
        {
            if (Assets.ContainsKey(path)) Assets[path].End();
            (asset as GameObject)?.Unlink();
            asset.assetPath = path;
            asset.name = Path.GetFileNameWithoutExtension(path);
            Assets[path] = asset;
            Writes++;
        }
    }

    public static class PrefabUtility
    {
        public static bool IsPartOfPrefabInstance(Object componentOrGameObject) => SourceOf(componentOrGameObject) != null;
        public static bool IsPartOfImmutablePrefab(Object componentOrGameObject) => AssetDatabase.GetAssetPath(componentOrGameObject).StartsWith("Packages/");
        public static void RecordPrefabInstancePropertyModifications(Object targetObject) { }
        public static bool IsAddedComponentOverride(Object component) => false;
        public static void RevertObjectOverride(Object instanceComponentOrGameObject, InteractionMode action) => throw new NotSupportedException();
        public static string GetPrefabAssetPathOfNearestInstanceRoot(Object instance) => AssetDatabase.GetAssetPath(SourceOf(instance) ?? instance);
        public static GameObject SavePrefabAsset(GameObject asset) => asset.IsAsset ? asset : throw new ArgumentException("It is not a prefab asset.");

        public static Object InstantiatePrefab(Object assetComponentOrGameObject, Transform parent)
        {
            var instance = Cloner.Clone((GameObject)assetComponentOrGameObject, parent, null);
            instance.prefabSource = (GameObject)assetComponentOrGameObject;
            return instance;
        }

        public static GameObject SaveAsPrefabAsset(GameObject instanceRoot, string assetPath)
        {
            var asset = Cloner.Clone(instanceRoot, null, assetPath);
            AssetDatabase.CreateAsset(asset, assetPath);
            return asset;
        }

        static GameObject SourceOf(Object part) =>
            (part as Component ?? ((GameObject)part).transform).GetComponentsInParent<Transform>(true).Select(t => t.gameObject.prefabSource).FirstOrDefault(source => source != null);
    }

    public struct GlobalObjectId
    {
        int serial;
        public static GlobalObjectId GetGlobalObjectIdSlow(Object targetObject) => new GlobalObjectId { serial = targetObject.serial };
        public override string ToString() => $"GlobalObjectId_V1-2-{0:x32}-{serial}-0";
    }

    public class SerializedObject
    {
        readonly Object target;
        public SerializedObject(Object obj) { target = obj; }

        public SerializedProperty FindProperty(string propertyPath)
        {
            var field = target.GetType().GetField(propertyPath, BindingFlags.Instance | BindingFlags.NonPublic);
            return field == null ? null : new SerializedProperty { target = target, field = field };
        }

        public bool ApplyModifiedPropertiesWithoutUndo() => true;
    }

    public class SerializedProperty
    {
        internal Object target;
        internal FieldInfo field;
        public bool boolValue { get { return (bool)field.GetValue(target); } set { field.SetValue(target, value); } }
        public int intValue => (int)field.GetValue(target);
        public float floatValue => (float)field.GetValue(target);
    }
}
