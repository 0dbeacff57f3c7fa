using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.Rendering;

namespace UnityEngine.Rendering
{
    public enum CullMode { Off, Front, Back }
    public enum IndexFormat { UInt16, UInt32 }
    public enum VertexAttribute { Position, Normal, Tangent, Color, TexCoord0 }
    [Flags] public enum ShaderPropertyFlags { None = 0, HDR = 16, MainTexture = 128, MainColor = 256 }
}

namespace UnityEngine
{
    public enum MeshTopology { Triangles = 0, Lines = 3 }
    public enum ReceiveGI { Lightmaps = 1, LightProbes = 2 }
    [Flags] public enum MaterialGlobalIlluminationFlags { None = 0, RealtimeEmissive = 1, BakedEmissive = 2 }

    public sealed class Mesh : Object
    {
        readonly Vector4[][] channels = Enumerable.Repeat(new Vector4[0], 8).ToArray();
        readonly int[] dimensions = new int[8];
        readonly Dictionary<int, int[]> parts = new Dictionary<int, int[]>();
        internal MeshTopology topology;

        public IndexFormat indexFormat { get; set; }
        public Vector3[] vertices { get; set; } = { };
        public Vector3[] normals { get; set; } = { };
        public Vector4[] tangents { get; set; } = { };
        public Color[] colors { get; set; } = { };
        public Vector2[] uv => Array.ConvertAll(channels[0], v => new Vector2(v.x, v.y));
        public Vector2[] uv2 => Array.ConvertAll(channels[1], v => new Vector2(v.x, v.y));
        public Bounds bounds { get; set; }
        public int vertexCount => vertices.Length;
        public int lodCount { get; set; } = 1;
        public int subMeshCount { get; set; } = 1;
        public MeshTopology GetTopology(int submesh) => topology;
        public uint GetIndexCount(int submesh) => (uint)parts[submesh].Length;
        public int[] GetTriangles(int submesh) => (int[])parts[submesh].Clone();
        public int GetVertexAttributeDimension(VertexAttribute attr) => dimensions[attr - VertexAttribute.TexCoord0];
        public void GetUVs(int channel, List<Vector4> uvs) => uvs.AddRange(channels[channel]);
        public void SetUVs(int channel, Vector2[] uvs) => Set(channel, 2, Array.ConvertAll(uvs, v => new Vector4(v.x, v.y, 0, 0)));
        public void SetUVs(int channel, Vector3[] uvs) => Set(channel, 3, Array.ConvertAll(uvs, v => new Vector4(v.x, v.y, v.z, 0)));
        public void SetUVs(int channel, Vector4[] uvs) => Set(channel, 4, uvs);

        public bool HasVertexAttribute(VertexAttribute attr) =>
            new[] { vertices.Length, normals.Length, tangents.Length, colors.Length }.Concat(dimensions).ElementAt((int)attr) > 0;

        public void SetTriangles(int[] triangles, int trianglesStart, int trianglesLength, int submesh)
        {
            parts[submesh] = new ArraySegment<int>(triangles, trianglesStart, trianglesLength).ToArray();
            if (submesh >= subMeshCount || parts[submesh].Any(i => i >= vertexCount)) throw new ArgumentException("Out of bounds.");
        }

        void Set(int channel, int dimension, Vector4[] values)
        {
            if (values.Length != vertexCount) throw new ArgumentException("There must be one for each vertex.");
            channels[channel] = values;
            dimensions[channel] = dimension;
        }
    }

    public sealed class MeshFilter : Component
    {
        public Mesh sharedMesh { get; set; }
    }

    public class Renderer : Component
    {
        internal readonly Dictionary<string, object> block = new Dictionary<string, object>();
        public bool enabled { get; set; } = true;
        public int lightmapIndex { get; set; } = -1;
        public Vector4 lightmapScaleOffset { get; set; }
        public bool isPartOfStaticBatch { get; internal set; }
        public LightProbeUsage lightProbeUsage { get; set; } = LightProbeUsage.BlendProbes;
        public ShadowCastingMode shadowCastingMode { get; set; } = ShadowCastingMode.On;
        public Transform probeAnchor { get; set; }
        public Material[] sharedMaterials { get; set; } = { };
        public Bounds bounds => new Bounds(transform.position, Vector3.zero);
        public void GetPropertyBlock(MaterialPropertyBlock properties) => properties.values = new Dictionary<string, object>(block);

        public void SetPropertyBlock(MaterialPropertyBlock properties)
        {
            block.Clear();
            foreach (var pair in properties.values) block[pair.Key] = pair.Value;
        }
    }

    public class MeshRenderer : Renderer
    {
        public Mesh additionalVertexStreams { get; set; }
        public float scaleInLightmap { get; set; } = 1;
        public ReceiveGI receiveGI { get; set; } = ReceiveGI.Lightmaps;
    }

    public sealed class MaterialPropertyBlock
    {
        internal Dictionary<string, object> values = new Dictionary<string, object>();
        public void CopySHCoefficientArraysFrom(SphericalHarmonicsL2[] lightProbes) => values["SH"] = lightProbes[0];
        public void CopyProbeOcclusionArrayFrom(Vector4[] occlusionProbes) => values["unity_ProbesOcclusion"] = occlusionProbes[0];
        public void SetTexture(string name, Texture value) => values[name] = value;
        public void SetMatrix(string name, Matrix4x4 value) => values[name] = value;
        public void SetVector(string name, Vector4 value) => values[name] = value;
    }

    public sealed class Shader : Object
    {
        // The properties that have any flags.
        internal readonly SortedList<string, ShaderPropertyFlags> flags = new SortedList<string, ShaderPropertyFlags>();
        public int GetPropertyCount() => flags.Count;
        public int FindPropertyIndex(string propertyName) => flags.IndexOfKey(propertyName);
        public string GetPropertyName(int propertyIndex) => flags.Keys[propertyIndex];
        public ShaderPropertyFlags GetPropertyFlags(int propertyIndex) => flags.Values[propertyIndex];
    }

    public class Material : Object
    {
        // Properties by name, keywords as true, and a texture's scale and offset under NAME_ST.
        internal readonly Dictionary<string, object> values = new Dictionary<string, object>();
        internal Func<Material, Vector3, Color> sky;

        public Material(Shader shader) { this.shader = shader; }

        public Material(Material source) : this(source.shader)
        {
            values = new Dictionary<string, object>(source.values);
            sky = source.sky;
        }

        public Shader shader { get; }
        public int renderQueue { get; set; } = 2000;
        public bool doubleSidedGI { get; set; }
        public MaterialGlobalIlluminationFlags globalIlluminationFlags { get; set; }
        public bool HasTexture(string name) => Find(name) is Texture;
        public bool HasColor(string name) => Find(name) is Color;
        public bool HasFloat(string name) => Find(name) is float;
        public bool IsKeywordEnabled(string keyword) => Find(keyword) is bool;
        public void EnableKeyword(string keyword) => values[keyword] = true;
        public void DisableKeyword(string keyword) => values.Remove(keyword);
        public string GetTag(string tag, bool searchFallbacks) => "";
        public Color GetColor(string name) => (Color)values[name];
        public float GetFloat(string name) => (float)values[name];
        public Texture GetTexture(string name) => (Texture)values[name];
        public Vector2 GetTextureScale(string name) => Find(name + "_ST") is Vector4 st ? new Vector2(st.x, st.y) : Vector2.one;
        public Vector2 GetTextureOffset(string name) => Find(name + "_ST") is Vector4 st ? new Vector2(st.z, st.w) : new Vector2();
        public void SetVector(string name, Vector4 value) => values[name] = value;
        object Find(string name) => values.ContainsKey(name) ? values[name] : null;
    }

    public struct LOD
    {
        public Renderer[] renderers;
    }

    public class LODGroup : Component
    {
        internal LOD[] levels;
        public bool enabled { get; set; } = true;
        public LOD[] GetLODs() => levels;
    }

    public sealed class Terrain : Behaviour
    {
        internal float m_ScaleInLightmap = 0.0256f;
        public TerrainData terrainData { get; set; }
        public int lightmapIndex { get; set; } = -1;
        public Vector4 lightmapScaleOffset { get; set; }
        public ShadowCastingMode shadowCastingMode { get; set; } = ShadowCastingMode.TwoSided;
    }

    public sealed class TerrainLayer : Object
    {
        public Texture2D diffuseTexture { get; set; }
    }

    // Its arrays are indexed [z, x].
    public sealed class TerrainData : Object
    {
        internal float[,] heights;
        internal bool[,] solid;
        internal float[,,] weights;
        public Vector3 size { get; set; }
        public TerrainLayer[] terrainLayers { get; set; } = { };
        public int heightmapResolution => heights.GetLength(0);
        public int alphamapWidth => weights.GetLength(1);
        public int alphamapHeight => weights.GetLength(0);
        public float[,] GetHeights(int xBase, int yBase, int width, int height) => heights;
        public bool[,] GetHoles(int xBase, int yBase, int width, int height) => solid;
        public float[,,] GetAlphamaps(int x, int y, int width, int height) => weights;

        public Vector3 GetInterpolatedNormal(float x, float y)
        {
            int cells = heightmapResolution - 1, i = Math.Min((int)(x * cells), cells - 1), k = Math.Min((int)(y * cells), cells - 1);
            return new Vector3((heights[k, i] - heights[k, i + 1]) * cells / size.x, 1 / size.y, (heights[k, i] - heights[k + 1, i]) * cells / size.z).normalized;
        }
    }
}
