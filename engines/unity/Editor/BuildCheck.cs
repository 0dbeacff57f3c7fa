using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Kiln.Editor
{
    /// <summary>Warns of settings under which a bake looks right in the editor and wrong in a player.</summary>
    sealed class BuildCheck : IPreprocessBuildWithReport, IProcessSceneWithReport
    {
        // Ahead of static batching.
        public int callbackOrder => -1;

        public void OnPreprocessBuild(BuildReport report) => OfProject(report.summary.platform).ToList().ForEach(Warn);

        // Play mode and asset bundles come here too, and batch as a player does.
        public void OnProcessScene(Scene scene, BuildReport report) => OfScene(scene).ToList().ForEach(Warn);

        public static void Warn(string warning) => Debug.LogWarning("Kiln: " + warning);

        public static IEnumerable<string> OfScene(Scene scene)
        {
            var contents = new Contents(scene);
            var lightings = contents.All<KilnLighting>().ToList();
            // Scenes share their pages, so a bake that lands on one changes those of another that is closed.
            if (lightings.Any(lighting => lighting.bake == null || lighting.bake.hash != lighting.fitted))
                yield return $"{scene.name} was saved before its last bake, so its lightmap UVs may not fit. Open it, bake, and save it.";
            var batched = lightings.SelectMany(lighting => lighting.targets).Select(target => target.component)
                .Where(component => component != null && component is Renderer && GameObjectUtility.AreStaticEditorFlagsSet(component.gameObject, StaticEditorFlags.BatchingStatic)).ToList();
            if (batched.Count > 0)
                yield return $"Static batching fixes lightmap UVs before Kiln can set them. In {scene.name}, clear Batching Static on {Names(batched)}.";
            // Play mode refuses to read most meshes.
            var outdated = Application.isPlaying ? new List<Component>() : OutdatedCopies(contents).ToList();
            if (outdated.Count > 0) yield return $"In {scene.name}, the mesh of {Names(outdated)} has changed, and the old one is still drawn. Bake again.";
        }

        static IEnumerable<Component> OutdatedCopies(Contents contents) => contents.All<KilnSourceMesh>()
            .Where(record => record.source != null && record.GetComponent<MeshFilter>() != null && KilnSourceMesh.Of(record.GetComponent<MeshFilter>()) == record.source)
            .GroupBy(record => (record.source, record.fingerprint))
            .Where(same => Geometry.Of(same.Key.Item1).Fingerprint() != same.Key.Item2).SelectMany(same => same);

        static string Names(List<Component> all) =>
            string.Join(", ", all.Take(5).Select(component => component.name)) + (all.Count > 5 ? $" and {all.Count - 5} more" : "");

        public static IEnumerable<string> OfProject(BuildTarget target)
        {
            var bakes = AssetDatabase.FindAssets("t:" + nameof(KilnBake)).Select(guid => AssetDatabase.LoadAssetAtPath<KilnBake>(AssetDatabase.GUIDToAssetPath(guid)))
                .Where(bake => bake != null).ToList();
            if (bakes.Count == 0) return new string[0];
            return Stripping(bakes.SelectMany(bake => bake.pages).ToList()).Concat(Encoding(bakes, target));
        }

        static IEnumerable<string> Stripping(List<KilnBake.Page> pages)
        {
            var graphics = new SerializedObject(AssetDatabase.LoadAllAssetsAtPath("ProjectSettings/GraphicsSettings.asset")[0]);
            string place = "Project Settings > Graphics";
#if UNITY_6000_0_OR_NEWER
            // A Build Profile holds any settings that it overrides, in its own file.
            var profile = UnityEditor.Build.Profile.BuildProfile.GetActiveBuildProfile();
            var parts = profile == null ? new Object[0] :
                AssetDatabase.LoadAllAssetsAtPath(AssetDatabase.GetAssetPath(profile));
            foreach (var part in parts.Where(part => part != null).Select(part => new SerializedObject(part)))
            {
                if (part.FindProperty("m_LightmapStripping") == null) continue;
                graphics = part;
                place = $"the Build Profile {profile.name}";
            }
#endif
            bool custom = graphics.FindProperty("m_LightmapStripping").intValue != 0;
            // Without direction maps, the scene's own mode says which of the first two is drawn.
            var needed = new Dictionary<string, string> { ["m_LightmapKeepDirCombined"] = "Baked Directional" };
            if (pages.Any(page => page.direction == null)) needed["m_LightmapKeepPlain"] = "Baked Non-Directional";
            if (pages.Any(page => page.shadowmask != null))
            {
                needed["m_LightmapKeepShadowMask"] = "Baked Shadowmask";
                needed["m_LightmapKeepSubtractive"] = "Baked Subtractive";
            }
            var lost = needed.Where(mode => !custom || !graphics.FindProperty(mode.Key).boolValue).Select(mode => mode.Value).ToList();
            if (lost.Count > 0)
                yield return "The build may strip lightmap shader variants. " +
                    $"In {place}, set Lightmap Modes to Custom and keep {string.Join(", ", lost)}.";
        }

        static IEnumerable<string> Encoding(List<KilnBake> bakes, BuildTarget target)
        {
            if (PlayerSettings.colorSpace != ColorSpace.Linear) yield return "Kiln's light is for the Linear colour space. Choose that in Project Settings > Player.";
            string quality = PlayerQuality(target);
            foreach (var same in bakes.GroupBy(NeededQuality).Where(group => group.Key != null && group.Key != quality))
            {
                yield return $"{AssetDatabase.GetAssetPath(same.First())} needs a Lightmap Encoding of {same.Key} Quality, and the player's " +
                    (quality == null ? "could not be read" : $"is {quality}") + ". Set it in Project Settings > Player, or export with another encoding.";
            }
            float held = quality == "Low" ? BakeImporter.DoubleLdrRange :
                quality == "Normal" ? BakeImporter.RgbmRange : 0;
            var brightest = bakes.Where(bake => NeededQuality(bake) == null).OrderBy(bake => bake.peak).LastOrDefault();
            if (held > 0 && brightest != null && brightest.peak > held)
            {
                yield return $"{AssetDatabase.GetAssetPath(brightest)} has light up to {brightest.peak}, and a " +
                    $"Lightmap Encoding of {quality} Quality clips it at {held}. " +
                    "Choose High in Project Settings > Player.";
            }
            var packed = bakes.Where(bake => bake.encoding == PageEncoding.Rgbm || bake.encoding == PageEncoding.DoubleLdr).ToList();
            if (packed.Any(bake => bake.groups.Length > 1)) yield return "Light groups cannot be mixed in RGBM or dLDR. Export with the encoding exr, bc6h or astc.";
            if (packed.Count > 0 && Pipeline.IsBuiltIn)
                yield return "The built-in pipeline takes a lightmap's scale from its importer, so RGBM and dLDR pages may show too dark. Export with the encoding exr.";
        }

        // Groups and scenarios are added up as plain light.
        static string NeededQuality(KilnBake bake) =>
            bake.encoding == PageEncoding.Rgbm ? "Normal" :
            bake.encoding == PageEncoding.DoubleLdr ? "Low" :
            bake.encoding == PageEncoding.Hdr || bake.groups.Length > 1 || bake.others.Length > 0 ? "High" : null;

        // Unity keeps this setting internal, and has asked for it by group and then by platform.
        static string PlayerQuality(BuildTarget target)
        {
            const BindingFlags any = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
            var byPlatform = typeof(PlayerSettings).GetMethod("GetLightmapEncodingQualityForPlatform", any);
            var byGroup = typeof(PlayerSettings).GetMethod("GetLightmapEncodingQualityForPlatformGroup", any);
            return (byPlatform?.Invoke(null, new object[] { target }) ?? byGroup?.Invoke(null, new object[] { BuildPipeline.GetBuildTargetGroup(target) }))?.ToString();
        }
    }
}
