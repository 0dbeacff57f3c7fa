using System.Collections.Generic;
using System.Linq;
using UnityEngine;

// The JSON of `kiln export unity`. Fields are named as its keys are, and only the parser sets them.
#pragma warning disable 649

namespace Kiln.Editor
{
    sealed class Manifest
    {
        public int version;
        public string target, encoding, decode;
        public float range;
        public string[] groups = { };
        public Entry[] chunks = { }, prefabs = { };
        public ListedLight[] lights = { };
        public Placement[] placements = { };
        public ListedScenario[] scenarios = { };
    }

    sealed class ListedScenario
    {
        public string name, manifest;
    }

    sealed class Entry
    {
        public string id, file, hash;
        public Box bounds;
        public ListedLight[] lights = { };
    }

    sealed class Box
    {
        public float[] min, max;

        public Bounds ToUnity()
        {
            var bounds = new Bounds(Axes.FromGltf(min), Vector3.zero);
            bounds.Encapsulate(Axes.FromGltf(max));
            return bounds;
        }
    }

    sealed class Placement
    {
        public string prefab;
        public float[] matrix;
        public Box bounds;
    }

    sealed class ListedLight
    {
        public string id, name, type, mode, falloff, placement;
        public int channel = -1;
        public bool important;
        public float intensity, range;
        public float[] color, position, direction, cone;

        /// <param name="scenarios">This light as each scenario lists it, or null where one does not.</param>
        public KilnLights.Entry For(Light light, ListedLight[] scenarios) => new KilnLights.Entry
        {
            light = light,
            type = mode == "realtime" ? LightmapBakeType.Realtime : LightmapBakeType.Mixed,
            mode = mode == "shadowmask" ? MixedLightingMode.Shadowmask : mode == "subtractive" ? MixedLightingMode.Subtractive : MixedLightingMode.IndirectOnly,
            channel = scenarios[0]?.channel ?? -1,
            channels = scenarios.Skip(1).Select(listed => listed?.channel ?? -1).ToArray(),
        };
    }

    sealed class ChunkFile
    {
        public string mesh, uvs, probes, vertex_light;
        public PageFiles[] pages = { };
        public Node[] renderers = { }, unmapped = { };
        public VolumeFiles volume;
        public ReflectionFile[] reflections = { };
    }

    sealed class PageFiles
    {
        public string color, direction, shadowmask, shadow_distance;
        public int levels;
        public float peak;
        public bool floats;
        public Dictionary<string, string> groups = new Dictionary<string, string>();
    }

    sealed class Node
    {
        public string id, name;
        public int page = -1, lod;
        public float[] scale_offset = { 1, 1, 0, 0 };
        public bool probes, shadowless;
        public Origin origin;
        public VertexRows vertex_light;

        /// <summary>Whether it has light without a page.</summary>
        public bool IsLit => probes || vertex_light != null;
    }

    sealed class VertexRows
    {
        public const int RowBytes = 12;
        public int offset, vertices;
    }

    sealed class Origin
    {
        public string fingerprint;
        public int offset, vertices, triangles;
        public bool piece;
    }

    sealed class ReflectionFile
    {
        public string id, name, cubemap;
        public float[] position;
        public Box box;

        public string Key => id ?? name;
    }

    sealed class VolumeFiles
    {
        public float[] origin;
        public float spacing;
        public int[] size;
        public string light, occlusion;
        public bool floats;
        public string[] groups = { };
    }

    sealed class ProbesFile
    {
        public double[][] positions = { };
        public int[][] tetrahedra = { };
        public float[][] sh = { }, occlusion = { }, reach = { };
        public float[][][] groups = { };
    }
}
