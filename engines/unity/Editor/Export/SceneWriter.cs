using System.IO;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Writes a scene or a prefab as one GLB. The same contents give the same bytes, and then the file is not touched.</summary>
    static class SceneWriter
    {
        /// <summary>The Lighting window's, which are Unity's defaults until the scene has an asset for them.</summary>
        public static LightingSettings Settings
        {
            get
            {
                LightingSettings own;
                return Lightmapping.TryGetLightingSettings(out own) ? own : Lightmapping.lightingSettingsDefaults;
            }
        }

        public static void Write(Contents contents, string path)
        {
            Pipeline.RequireSupported();
            var glb = new Glb();
            var nodes = new NodeTree(glb);
            var images = new Images(Path.Combine(Path.GetDirectoryName(path), "images-" + contents.Guid));
            var objects = new ObjectWriter(glb, nodes, new MaterialWriter(glb, images), contents);
            string mixed = MixedMode(contents);

            foreach (var renderer in contents.Renderers) objects.Add(renderer);
            foreach (var terrain in contents.Terrains) objects.Add(terrain);
            foreach (var light in contents.Lights)
            {
                // A lit prefab's mixed lights are drawn in real time, so their direct light must not be baked as well.
                var mode = LightWriter.ModeOf(light);
                bool twice = mode == LightmapBakeType.Mixed && mixed == "subtractive" && contents.IsLitElsewhere(light);
                LightWriter.Add(glb, nodes, light, twice ? LightmapBakeType.Realtime : mode);
            }
            foreach (var group in contents.ProbeGroups) AddProbes(nodes, group);
            foreach (var probe in contents.Reflections) AddReflection(nodes, probe);

            var kiln = new { light_units = "gltf", mixed_mode = mixed };
            glb.Add("scenes", new { nodes = nodes.roots.Count > 0 ? nodes.roots : null, extras = new { kiln } });
            Files.Write(path, glb.ToBytes());
            images.Prune();
        }

        // A prefab goes into scenes that give the shadowmask's channels to other lights, so it uses none.
        static string MixedMode(Contents contents)
        {
            if (contents.prefab != null) return "indirect";
            var settings = Settings;
            return settings.mixedBakeMode == MixedLightingMode.IndirectOnly ? "indirect" : settings.mixedBakeMode == MixedLightingMode.Subtractive ? "subtractive" : "shadowmask";
        }

        static void AddProbes(NodeTree nodes, LightProbeGroup group)
        {
            string id = Contents.IdOf(group);
            var positions = group.probePositions;
            for (int i = 0; i < positions.Length; i++)
                nodes.AddFree($"{group.name} {i}", group.transform.TransformPoint(positions[i]), Quaternion.identity, new { id = $"{id}/{i}", probe = true });
        }

        static void AddReflection(NodeTree nodes, ReflectionProbe probe)
        {
            // Unity's box takes no rotation or scale, and may leave out the probe, which Kiln's may not.
            var box = new Bounds(probe.transform.position + probe.center, probe.size);
            box.Encapsulate(new Bounds(probe.transform.position, Vector3.one / 100));
            var corners = new[] { Axes.ToGltf(box.min), Axes.ToGltf(box.max) };
            nodes.AddFree(probe.name, probe.transform.position, Quaternion.identity, new { id = Contents.IdOf(probe), reflection_probe = true, box = corners });
        }
    }
}
