using System;
using System.Linq;
using UnityEngine;

namespace Kiln
{
    /// <summary>How a colour page stores light. It has to agree with the player's Lightmap Encoding.</summary>
    public enum PageEncoding
    {
        /// <summary>Unity's importer encodes it, for whichever player is built.</summary>
        ByUnity,
        Hdr,
        Rgbm,
        DoubleLdr,
    }

    /// <summary>The light of one chunk or prefab. Every copy of it shares this asset.</summary>
    [PreferBinarySerialization]
    public sealed class KilnBake : ScriptableObject
    {
        [Serializable]
        public sealed class Page
        {
            public Texture2D color, direction, shadowmask;
            /// <summary>A layer for each of the bake's groups.</summary>
            public Texture2D[] groups = { };
        }

        /// <summary>Where a renderer or terrain lies on the pages.</summary>
        [Serializable]
        public sealed class Region
        {
            public string id;
            /// <summary>An index into the pages, or -1 for a renderer that is lit by probes or at its vertices.</summary>
            public int page;
            public Vector4 scaleOffset;
            /// <summary>Its rows of the vertex light, if it has any.</summary>
            public int firstVertex, vertices;
        }

        [Serializable]
        public sealed class Reflection
        {
            public string id;
            public Cubemap cubemap;
        }

        /// <summary>Names the export's files that it was made from.</summary>
        [HideInInspector] public string hash;
        public PageEncoding encoding;
        /// <summary>The brightest light on its pages.</summary>
        [HideInInspector] public float peak;
        [HideInInspector] public bool ofPrefab;
        /// <summary>The box around its objects, in the bake's space.</summary>
        [HideInInspector] public Bounds bounds;
        public string[] groups = { };
        public Page[] pages = { };
        public Region[] regions = { };
        public Reflection[] reflections = { };
        [HideInInspector] public ProbeSet probes = new ProbeSet();
        [HideInInspector] public ProbeVolume volume = new ProbeVolume();
        [HideInInspector] public Color[] vertexLight = { };
        /// <summary>The names of the scenarios, if there are any. This asset has the light of the first.</summary>
        public string[] scenarios = { };
        /// <summary>The light of each scenario after the first, with the same regions and probe positions.</summary>
        public KilnBake[] others = { };
        /// <summary>Live light, whose pages and probes the editor shows in place of these.</summary>
        [NonSerialized] public KilnBake preview;

        /// <summary>The scenarios that are shown, with the larger share first.</summary>
        internal Share[] Shown() => Scenarios.Among(scenarios).Select(pair => new Share
        {
            bake = pair.Key > 0 ? others[pair.Key - 1] : preview != null ? preview : this,
            weight = pair.Value,
        }).ToArray();
    }
}
