using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Kiln
{
    /// <summary>Puts a bake on its renderers while it is enabled, since Unity does not save lightmap indices in scenes or prefabs.</summary>
    [ExecuteAlways, AddComponentMenu("")]
    public sealed class KilnLighting : MonoBehaviour
    {
        /// <summary>The renderer, terrain or reflection probe that has an ID in the bake.</summary>
        [Serializable]
        public sealed class Target
        {
            public string id;
            public Component component;
            /// <summary>For vertex light, a readable mesh of the renderer's positions and colours in the bake's order.</summary>
            public Mesh vertices;
        }

        const float TurnedDegrees = 0.5f;

        public KilnBake bake;
        public Target[] targets = { };
        /// <summary>The matrix that this transform had in the bake.</summary>
        [HideInInspector] public Matrix4x4 pose = Matrix4x4.identity;
        /// <summary>The bake's hash when the targets were given their lightmap UVs.</summary>
        [HideInInspector] public string fitted;

        static readonly List<KilnLighting> loaded = new List<KilnLighting>();
        readonly List<Component> bound = new List<Component>();
        readonly VertexLight vertexLight = new VertexLight();
        [NonSerialized] LightmapData[] held = { };
        [NonSerialized] Matrix4x4 placed;

        public static IReadOnlyList<KilnLighting> Loaded => loaded;

        /// <summary>Rises whenever the light at a point may have changed.</summary>
        public static int Version { get; private set; }

        /// <summary>Its probes, where this copy stands. It is null while there is no bake, or it is disabled.</summary>
        public ProbeField Probes { get; private set; }

        public static void RefreshAll()
        {
            foreach (var lighting in loaded) lighting.Show(lighting.bake);
        }

        /// <summary>Applies the bake again, after it or the targets have changed.</summary>
        public void Refresh()
        {
            vertexLight.Clear();
            if (loaded.Contains(this)) Show(bake);
        }

        void OnEnable()
        {
            if (loaded.Count == 0)
            {
                SceneManager.sceneLoaded += OnSceneLoaded;
                SceneManager.sceneUnloaded += OnSceneUnloaded;
                DynamicGI.UpdateEnvironment();
            }
            loaded.Add(this);
            Show(bake);
        }

        void OnDisable()
        {
            loaded.Remove(this);
            Show(null);
            vertexLight.Clear();
            if (!loaded.Exists(other => other.bake == bake)) PageMixer.Forget(bake);
            if (loaded.Count == 0)
            {
                SceneManager.sceneLoaded -= OnSceneLoaded;
                SceneManager.sceneUnloaded -= OnSceneUnloaded;
            }
        }

        // Late, so that a copy which is placed or moved in a frame is right when that frame is drawn.
        void LateUpdate()
        {
            if (transform.localToWorldMatrix != placed) Show(bake);
        }

        static void OnSceneLoaded(Scene scene, LoadSceneMode mode)
        {
            // Since Unity 2023.2, a scene that Unity has not baked keeps the default sky in its ambient probe.
            if (mode == LoadSceneMode.Single) DynamicGI.UpdateEnvironment();
            RefreshAll();
        }

        static void OnSceneUnloaded(Scene scene) => RefreshAll();

        void Show(KilnBake source)
        {
            Version++;
            var shown = source == null ? null : source.Shown();
            placed = transform.localToWorldMatrix;
            var toWorld = placed * pose.inverse;
            var before = held;
            held = Enumerable.Range(0, shown == null ? 0 : bake.pages.Length).Select(page => Lightmap(shown, page, IsTurned(toWorld))).ToArray();
            // Acquiring first keeps a page that stays in the slot that it has.
            var indices = LightmapSlots.Acquire(held);
            LightmapSlots.Release(before);
            foreach (var component in bound) Binding.Clear(component);
            bound.Clear();
            Probes = shown == null ? null : new ProbeField(shown, toWorld);
            if (shown != null) Bind(shown, indices);
        }

        // Of a blend, only the light is mixed. Directions, shadows and reflections are those of the larger share.
        LightmapData Lightmap(Share[] shown, int index, bool turned)
        {
            var page = shown[0].bake.pages[index];
            // Directions are in world space, so a turned copy does without. Grey decodes to the colour itself.
            bool directed = page.direction != null && !turned;
            if (directed) LightmapSettings.lightmapsMode = LightmapsMode.CombinedDirectional;
            return new LightmapData
            {
                lightmapColor = PageMixer.ColorOf(bake, shown, index),
                lightmapDir = directed ? page.direction : Texture2D.linearGrayTexture,
                shadowMask = page.shadowmask,
            };
        }

        static bool IsTurned(Matrix4x4 m) =>
            Vector3.Angle(m.MultiplyVector(Vector3.right), Vector3.right) > TurnedDegrees ||
            Vector3.Angle(m.MultiplyVector(Vector3.up), Vector3.up) > TurnedDegrees ||
            Vector3.Angle(m.MultiplyVector(Vector3.forward), Vector3.forward) > TurnedDegrees;

        void Bind(Share[] shown, int[] indices)
        {
            var regions = bake.regions.ToLookup(region => region.id);
            var reflections = shown[0].bake.reflections.ToLookup(reflection => reflection.id);
            foreach (var target in targets)
            {
                if (target.component == null) continue;
                bound.Add(target.component);
                if (target.component is ReflectionProbe probe)
                {
                    foreach (var reflection in reflections[target.id]) probe.bakedTexture = reflection.cubemap;
                    continue;
                }
                foreach (var region in regions[target.id])
                {
                    if (region.page >= 0) Binding.SetLightmap(target.component, indices[region.page], region.scaleOffset);
                    else if (region.vertices > 0) vertexLight.Bind(target, region, shown, Probes);
                    else Binding.SetProbes(target.component, Probes);
                }
            }
        }
    }
}
