using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln
{
    /// <summary>Tells Unity what is baked of each light, so that none counts twice and mixed ones read their shadowmask channel.</summary>
    [ExecuteAlways, DisallowMultipleComponent, AddComponentMenu("")]
    public sealed class KilnLights : MonoBehaviour
    {
        [Serializable]
        public sealed class Entry
        {
            public Light light;
            public LightmapBakeType type;
            public MixedLightingMode mode;
            public int channel = -1;
            /// <summary>Its channel in each scenario after the first.</summary>
            public int[] channels = { };
            /// <summary>Its linear colour times its intensity in each scenario, or none if it is the same in all.</summary>
            public Color[] strengths = { };
        }

        public Entry[] entries = { };
        public string[] scenarios = { };

        internal static readonly List<KilnLights> Loaded = new List<KilnLights>();

        /// <summary>Gives a light a linear colour times an intensity.</summary>
        public static void SetStrength(Light light, Color strength)
        {
            float peak = strength.maxColorComponent;
            light.color = peak > 0 ? new Color(strength.r / peak, strength.g / peak, strength.b / peak).gamma : Color.black;
            light.intensity = GraphicsSettings.lightsUseLinearIntensity ? peak : Mathf.LinearToGammaSpace(peak);
        }

        void OnEnable()
        {
            Loaded.Add(this);
            Apply();
        }

        // A scene's lighting data is applied as it loads, which may be after OnEnable.
        void Start() => Apply();

        void OnDisable()
        {
            Loaded.Remove(this);
            Clear();
        }

        public void Apply()
        {
            var shown = Scenarios.Among(scenarios);
            int main = shown[0].Key;
            foreach (var entry in entries)
            {
                Set(entry.light, entry.type, entry.mode, main > 0 && main <= entry.channels.Length ? entry.channels[main - 1] : entry.channel);
                if (entry.light == null || entry.strengths.Length == 0) continue;
                var strength = Color.black;
                foreach (var share in shown) strength += entry.strengths[share.Key] * share.Value;
                SetStrength(entry.light, strength);
                entry.light.enabled = strength.maxColorComponent > 0;
            }
        }

        public void Clear()
        {
            foreach (var entry in entries) Set(entry.light, LightmapBakeType.Realtime, entry.mode, -1);
        }

        static void Set(Light light, LightmapBakeType type, MixedLightingMode mode, int channel)
        {
            if (light == null) return;
            light.bakingOutput = new LightBakingOutput
            {
                isBaked = type != LightmapBakeType.Realtime,
                lightmapBakeType = type,
                mixedLightingMode = mode,
                occlusionMaskChannel = channel,
                // That indexes Unity's own probes. Kiln's give their occlusion by channel.
                probeOcclusionLightIndex = -1,
            };
        }
    }
}
