using System;
using UnityEngine.Rendering;

namespace UnityEngine
{
    public enum ColorSpace { Gamma, Linear }
    public enum LightType { Spot, Directional, Point, Rectangle, Disc }
    public enum LightShadows { None, Hard, Soft }
    public enum LightRenderMode { Auto, ForcePixel }
    public enum LightmapBakeType { Mixed = 1, Baked = 2, Realtime = 4 }
    public enum MixedLightingMode { IndirectOnly, Subtractive, Shadowmask }
    public enum LightmapsMode { NonDirectional, CombinedDirectional }

    public struct LightBakingOutput
    {
        public int probeOcclusionLightIndex, occlusionMaskChannel;
        public LightmapBakeType lightmapBakeType;
        public MixedLightingMode mixedLightingMode;
        public bool isBaked;
    }

    public sealed class Light : Behaviour
    {
        public LightType type { get; set; } = LightType.Point;
        public Color color { get; set; } = Color.white;
        public float intensity { get; set; } = 1;
        public float bounceIntensity { get; set; } = 1;
        public float range { get; set; } = 10;
        public float spotAngle { get; set; } = 30;
        public float innerSpotAngle { get; set; } = 21.8f;
        public Vector2 areaSize { get; set; } = Vector2.one;
        public bool useColorTemperature { get; set; }
        public float colorTemperature { get; set; } = 6570;
        public LightShadows shadows { get; set; }
        public float shapeRadius { get; set; }
        public float shadowRadius { get { return shapeRadius; } set { shapeRadius = value; } }
        public Texture cookie { get; set; }
        public float shadowAngle { get; set; }
        public LightRenderMode renderMode { get; set; }
        public LightmapBakeType lightmapBakeType { get; set; } = LightmapBakeType.Realtime;
        public LightBakingOutput bakingOutput { get; set; }
    }

    public sealed class LightProbeGroup : Behaviour
    {
        public Vector3[] probePositions { get; set; }
    }

    public sealed class ReflectionProbe : Behaviour
    {
        public ReflectionProbeMode mode { get; set; }
        public Texture bakedTexture { get; set; }
        public bool boxProjection { get; set; }
        public Vector3 center { get; set; }
        public Vector3 size { get; set; } = Vector3.one * 10;
    }

    public sealed class LightmapData
    {
        public Texture2D lightmapColor { get; set; }
        public Texture2D lightmapDir { get; set; }
        public Texture2D shadowMask { get; set; }
    }

    public static class LightmapSettings
    {
        static LightmapData[] held = { };
        public static LightmapsMode lightmapsMode { get; set; }

        // The engine hands out copies, and keeps one.
        public static LightmapData[] lightmaps { get { return Copy(held); } set { held = Copy(value); } }

        static LightmapData[] Copy(LightmapData[] all) => Array.ConvertAll(all, d => new LightmapData { lightmapColor = d.lightmapColor, lightmapDir = d.lightmapDir, shadowMask = d.shadowMask });
    }

    public sealed class LightingSettings : Object
    {
        public MixedLightingMode mixedBakeMode { get; set; } = MixedLightingMode.Shadowmask;
        public LightmapsMode directionalityMode { get; set; }
        public float lightmapResolution { get; set; } = 40;
        public int lightmapMaxSize { get; set; } = 1024;
    }

    public static class DynamicGI
    {
        internal static int Updates;
        public static void UpdateEnvironment() => Updates++;
    }

    public static class RenderSettings
    {
        public static AmbientMode ambientMode { get; set; } = AmbientMode.Flat;
        public static Color ambientLight { get; set; }
        public static Color ambientSkyColor { get; set; }
        public static Color ambientEquatorColor { get; set; }
        public static Color ambientGroundColor { get; set; }
        public static float ambientIntensity { get; set; } = 1;
        public static SphericalHarmonicsL2 ambientProbe { get; set; }
        public static Material skybox { get; set; }
    }
}

namespace UnityEngine.Rendering
{
    public enum AmbientMode { Skybox = 0, Trilight = 1, Flat = 3 }
    public enum GraphicsDeviceType { Null = 4, Vulkan = 21 }
    public enum ReflectionProbeMode { Baked, Realtime, Custom }
    public enum LightProbeUsage { Off = 0, BlendProbes = 1, CustomProvided = 4 }
    public enum ShadowCastingMode { Off, On, TwoSided, ShadowsOnly }

    public abstract class RenderPipelineAsset : ScriptableObject { }

    public static class GraphicsSettings
    {
        public static RenderPipelineAsset currentRenderPipeline { get; internal set; }
        public static bool lightsUseLinearIntensity { get; set; }
    }

    public struct SphericalHarmonicsL2
    {
        float[] values;

        public float this[int rgb, int coefficient]
        {
            get { return values == null ? 0 : values[9 * rgb + coefficient]; }
            set { (values = (float[])values?.Clone() ?? new float[27])[9 * rgb + coefficient] = value; }
        }
    }
}
