using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln
{
    /// <summary>Sets the properties through which Unity's components take baked light.</summary>
    static class Binding
    {
        static readonly SphericalHarmonicsL2[] harmonics = new SphericalHarmonicsL2[1];
        static readonly Vector4[] occlusion = new Vector4[1];
        static readonly ProbeLight light = new ProbeLight();
        static MaterialPropertyBlock block;

        public static void SetLightmap(Component target, int index, Vector4 scaleOffset)
        {
            if (target is Terrain terrain)
            {
                terrain.lightmapIndex = index;
                terrain.lightmapScaleOffset = scaleOffset;
            }
            else if (target is Renderer renderer)
            {
                renderer.lightmapIndex = index;
                // Batching has already moved the scale and offset into the vertices.
                if (!renderer.isPartOfStaticBatch) renderer.lightmapScaleOffset = scaleOffset;
            }
        }

        public static void SetProbes(Component target, ProbeField probes)
        {
            if (!(target is Renderer) || probes.IsEmpty) return;
            var renderer = (Renderer)target;
            probes.Sample(Anchor(renderer), false, light);
            Feed(renderer, light, null);
        }

        /// <summary>Gives a renderer the same light from every side, and the shadows of the probes round it.</summary>
        public static void SetAmbient(Renderer renderer, Color color, ProbeField probes)
        {
            if (!probes.IsEmpty) probes.Sample(Anchor(renderer), false, light);
            var shadows = probes.IsEmpty ? Vector4.one : light.Occlusion;
            light.Clear();
            light.AddAmbient(color);
            light.Occlusion = shadows;
            Feed(renderer, light, null);
        }

        static Vector3 Anchor(Renderer renderer) => renderer.probeAnchor != null ? renderer.probeAnchor.position : renderer.bounds.center;

        /// <summary>Adds probe light, and a volume if one is given, to what the renderer's property block has.</summary>
        public static void Feed(Renderer renderer, ProbeLight sample, ProbeField volume)
        {
            block = block ?? new MaterialPropertyBlock();
            harmonics[0] = sample.ToUnity();
            occlusion[0] = sample.Occlusion;
            renderer.GetPropertyBlock(block);
            block.CopySHCoefficientArraysFrom(harmonics);
            block.CopyProbeOcclusionArrayFrom(occlusion);
            volume?.BindVolume(block);
            renderer.lightProbeUsage = LightProbeUsage.CustomProvided;
            renderer.SetPropertyBlock(block);
        }

        public static void Clear(Component target)
        {
            if (target == null) return;
            if (target is ReflectionProbe probe) probe.bakedTexture = null;
            else if (target is Terrain terrain) terrain.lightmapIndex = -1;
            else if (target is Renderer renderer)
            {
                renderer.lightmapIndex = -1;
                ClearProbes(renderer);
            }
        }

        public static void ClearProbes(Renderer renderer)
        {
            if (renderer != null && renderer.lightProbeUsage == LightProbeUsage.CustomProvided) renderer.lightProbeUsage = LightProbeUsage.BlendProbes;
        }
    }
}
