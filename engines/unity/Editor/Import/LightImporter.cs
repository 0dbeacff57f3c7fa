using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Makes Unity's lights for an export's real-time and mixed ones.</summary>
    static class LightImporter
    {
        // Kiln's defaults for a light that has no range.
        const float CutoffLux = 0.02f, LeastRange = 30;

        public static void AddTo(GameObject root, ExportFolder export, Func<ExportFolder, IEnumerable<ListedLight>> listed)
        {
            var entries = new List<KilnLights.Entry>();
            foreach (var scenarios in Alike(export.scenarios.Select(listed).ToList()))
            {
                var source = scenarios.Where(one => one != null).OrderByDescending(one => Strength(one).maxColorComponent).First();
                if (source.type == "area")
                {
                    Debug.LogWarning($"Kiln: {source.name} is left out, since Unity draws no area light in real time. Set its mode to \"baked\".");
                    continue;
                }
                if (source.type != "directional" && source.falloff != Pipeline.Falloff)
                    Debug.LogWarning($"Kiln: {source.name} was baked with falloff \"{source.falloff}\", and this pipeline draws \"{Pipeline.Falloff}\". Set its falloff in kiln.toml.");
                var entry = source.For(Create(root.transform, source), scenarios);
                if (scenarios.Any(one => Strength(one) != Strength(source))) entry.strengths = Array.ConvertAll(scenarios, Strength);
                entry.light.lightmapBakeType = entry.type;
                entries.Add(entry);
            }
            if (entries.Count == 0) return;
            var lights = root.AddComponent<KilnLights>();
            lights.scenarios = export.ScenarioNames;
            lights.entries = entries.ToArray();
        }

        // A light that differs between scenarios only in strength, colour and channel is one light.
        static IEnumerable<ListedLight[]> Alike(List<IEnumerable<ListedLight>> scenarios)
        {
            Func<float[], string> text = numbers => string.Join(" ", numbers ?? new float[0]);
            Func<ListedLight, string> shape = l =>
                string.Join("|", l.id, l.name, l.type, l.mode, l.falloff, l.important, l.range, text(l.position), text(l.direction), text(l.cone));
            var byShape = scenarios.Select(lights => lights.ToLookup(shape)).ToList();
            return scenarios.SelectMany(lights => lights).Select(shape).Distinct().SelectMany(key =>
                Enumerable.Range(0, byShape.Max(lights => lights[key].Count())).Select(twin =>
                    byShape.Select(lights => lights[key].ElementAtOrDefault(twin)).ToArray()));
        }

        static Color Strength(ListedLight light) =>
            light == null ? Color.black : new Color(light.color[0], light.color[1], light.color[2]) * (light.intensity / Mathf.PI);

        static Light Create(Transform parent, ListedLight source)
        {
            var light = new GameObject(source.name).AddComponent<Light>();
            light.transform.SetParent(parent, false);
            if (source.position != null) light.transform.localPosition = Axes.FromGltf(source.position);
            if (source.direction != null) light.transform.localRotation = Quaternion.LookRotation(Axes.FromGltf(source.direction));
            light.type = source.type == "directional" ? LightType.Directional : source.type == "spot" ? LightType.Spot : LightType.Point;
            light.shadows = LightShadows.Soft;
            light.renderMode = source.important ? LightRenderMode.ForcePixel : LightRenderMode.Auto;

            KilnLights.SetStrength(light, Strength(source));
            light.useColorTemperature = false;
            light.range = source.range > 0 ? source.range : Mathf.Max(LeastRange, Mathf.Sqrt(source.intensity * source.color.Max() / CutoffLux));
            if (source.cone != null)
            {
                light.spotAngle = 2 * source.cone[1] * Mathf.Rad2Deg;
                light.innerSpotAngle = 2 * source.cone[0] * Mathf.Rad2Deg;
            }
            return light;
        }
    }
}
