using System.Linq;
using System.Text.RegularExpressions;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Writes a light in physical units, so that it bakes to what Unity would draw.</summary>
    static class LightWriter
    {
        // The tangent of a built-in spot's inner half-angle, over that of its outer one.
        const float BuiltInInnerCone = 46f / 64;
        const float LeastRange = 1e-3f;

        // Unity's lights shine along +z, and glTF's along -z.
        static readonly Quaternion aboutFace = new Quaternion(0, 1, 0, 0);

        public static string GroupOf(Component component)
        {
            var options = component.GetComponentsInParent<KilnOptions>(true).FirstOrDefault();
            string group = options == null ? "" : options.lightGroup.Trim();
            if (!Regex.IsMatch(group, @"\A[a-z0-9_-]{0,32}\z"))
                throw new KilnException($"The light group \"{group}\" of {options.name} must be up to 32 small letters, digits, - and _.");
            return group == "" ? null : group;
        }

        public static bool IsArea(Light light) => light.type == LightType.Rectangle || light.type == LightType.Disc;

        /// <summary>Area lights are always baked, whatever their mode was left at.</summary>
        public static LightmapBakeType ModeOf(Light light) => IsArea(light) ? LightmapBakeType.Baked : light.lightmapBakeType;

        public static void Add(Glb glb, NodeTree nodes, Light light, LightmapBakeType mode)
        {
            if (light.cookie != null && mode != LightmapBakeType.Realtime)
                Debug.LogWarning($"Kiln: the cookie of {light.name} is left out of the bake.", light);
            var linear = Radiance(light);
            float peak = linear.maxColorComponent;
            var color = peak > 0 ? new[] { linear.r / peak, linear.g / peak, linear.b / peak } : new float[3];
            bool area = IsArea(light), sun = light.type == LightType.Directional, soft = light.shadows == LightShadows.Soft;
            // A disc goes as the square of the same area.
            var size = light.type == LightType.Disc ? Vector2.one * (light.areaSize.x * Mathf.Sqrt(Mathf.PI)) : light.areaSize;
            var kiln = new
            {
                id = Contents.IdOf(light),
                mode = mode == LightmapBakeType.Baked ? "baked" : mode == LightmapBakeType.Mixed ? "mixed" : "realtime",
                group = GroupOf(light),
                important = light.renderMode == LightRenderMode.ForcePixel,
                indirect = Mathf.Min(100, GraphicsSettings.lightsUseLinearIntensity ? light.bounceIntensity : Mathf.GammaToLinearSpace(light.bounceIntensity)),
                falloff = sun ? null : area ? "urp" : Pipeline.Falloff,
                // An area light's range is from its rim.
                range = sun ? (float?)null : Mathf.Max(LeastRange, light.range) + (area ? size.magnitude / 2 : 0),
                radius = soft && !sun && !area ? RadiusOf(light) : (float?)null,
                angle = soft && sun ? light.shadowAngle : (float?)null,
                area_light = area ? new { size = new[] { size.x, size.y }, color, intensity = peak } : null,
            };
            // Unity leaves the 1/π out of its diffuse shading for all but area lights.
            int? index = area ? (int?)null : glb.AddLight(new
            {
                type = sun ? "directional" : light.type == LightType.Spot ? "spot" : "point",
                color, intensity = Mathf.PI * peak, spot = light.type == LightType.Spot ? Cone(light) : null,
            });
            nodes.AddFree(light.name, light.transform.position, light.transform.rotation * aboutFace, kiln, light: index);
        }

#if UNITY_6000_7_OR_NEWER
        static float RadiusOf(Light light) => light.shapeRadius;
#else
        static float RadiusOf(Light light) => light.shadowRadius;
#endif

        static Color Radiance(Light light)
        {
            if (!GraphicsSettings.lightsUseLinearIntensity) return (light.color * light.intensity).linear;
            var color = light.color.linear * light.intensity;
            return light.useColorTemperature ? color * Mathf.CorrelatedColorTemperatureToRGB(light.colorTemperature) : color;
        }

        static object Cone(Light light)
        {
            float outer = light.spotAngle / 2 * Mathf.Deg2Rad;
            float inner = Pipeline.IsBuiltIn ? Mathf.Atan(BuiltInInnerCone * Mathf.Tan(outer)) : light.innerSpotAngle / 2 * Mathf.Deg2Rad;
            // glTF does not allow them to be equal.
            return new { innerConeAngle = Mathf.Min(inner, outer * 0.999f), outerConeAngle = outer };
        }
    }
}
