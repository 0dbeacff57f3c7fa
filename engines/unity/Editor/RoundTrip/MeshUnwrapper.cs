using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Copies a mesh with a layout's UVs, cuts and backs, and all that a Mesh Renderer draws.</summary>
    sealed class MeshUnwrapper
    {
        const int UvChannels = 8, LightmapChannel = 1;
        const float NoWeight = 1e-6f;

        /// <summary>A vertex of the copy, as a blend of the source's.</summary>
        struct Vertex
        {
            public int a, b, c;
            public Vector3 weights;
            public bool back;
            public Vector2 uv;
        }

        readonly Mesh mesh;
        readonly MeshLayout layout;
        readonly List<Vertex> vertices = new List<Vertex>();
        readonly Dictionary<(int, int, int, int), int> numbers = new Dictionary<(int, int, int, int), int>();
        readonly List<int>[] parts;
        readonly Vector3[] stepsBehind;

        public MeshUnwrapper(Mesh mesh, MeshLayout layout, Backs backs)
        {
            this.mesh = mesh;
            this.layout = layout;
            var own = Enumerable.Range(0, mesh.subMeshCount).Select(i => Axes.Rewind(mesh.GetTriangles(i))).ToArray();
            int[] corners = own.SelectMany(part => part).ToArray();
            int[] partOf = own.SelectMany((part, i) => Enumerable.Repeat(i, part.Length / 3)).ToArray();
            Func<int, int[]> cornersOf = t => new[] { corners[3 * t], corners[3 * t + 1], corners[3 * t + 2] };
            parts = Array.ConvertAll(own, part => new List<int>());
            var twinned = new SortedSet<int>();
            for (int t = 0; t < layout.corners.Length / 3; t++)
            {
                int source = layout.shares.Length == 0 ? t : layout.shares[t].triangle;
                bool back = layout.hasBacks && layout.shares[t].Size < 0;
                if (back && !backs.AreOn(partOf[source])) continue;
                if (back) twinned.Add(source);
                for (int k = 0; k < 3; k++) parts[partOf[source]].Add(Add(t, k, cornersOf(source), back));
            }
            stepsBehind = twinned.Count == 0 ? null : backs.Steps(mesh.vertices, twinned.Select(cornersOf));
        }

        int Add(int triangle, int corner, int[] from, bool back)
        {
            int baked = layout.corners[3 * triangle + corner], source = layout.sources[baked];
            var weights = source >= 0 ? Vector3.right : layout.shares[triangle].weights[corner];
            if (source >= 0) from = new[] { source, source, source };
            // Kiln may have joined vertices that differ in what it is not given, such as a colour or a tangent.
            int[] used = { from[0], from[1], from[2] };
            for (int k = 0; k < 3; k++) used[k] = weights[k] > NoWeight ? used[k] : -1;
            Array.Sort(used);
            var key = (baked, used[0], used[1], used[2]);
            if (!numbers.ContainsKey(key))
            {
                numbers[key] = vertices.Count;
                vertices.Add(new Vertex
                {
                    a = from[0], b = from[1], c = from[2], weights = weights, back = back, uv = layout.uvs[baked],
                });
            }
            return numbers[key];
        }

        public Mesh Copy()
        {
            var copy = new Mesh();
            copy.indexFormat = vertices.Count > ushort.MaxValue ? IndexFormat.UInt32 : IndexFormat.UInt16;
            Vector3[] positions = mesh.vertices, normals = mesh.normals;
            var tangents = mesh.tangents;
            var colors = mesh.colors;
            copy.vertices = Each(v => v.back ? Blend(positions, v) + Blend(stepsBehind, v) : Blend(positions, v));
            if (normals.Length > 0) copy.normals = Each(v => Blend(normals, v).normalized * (v.back ? -1 : 1));
            if (tangents.Length > 0) copy.tangents = Each(v => Tangent(Blend(tangents, v), v.back));
            if (colors.Length > 0) copy.colors = Each(v => Blend(colors, v));
            for (int channel = 0; channel < UvChannels; channel++)
            {
                if (channel == LightmapChannel) copy.SetUVs(channel, Each(v => v.uv));
                else if (mesh.HasVertexAttribute(VertexAttribute.TexCoord0 + channel)) CopyUvs(copy, channel);
            }
            copy.subMeshCount = parts.Length;
            for (int part = 0; part < parts.Length; part++)
                copy.SetTriangles(Axes.Rewind(parts[part].ToArray()), 0, parts[part].Count, part);
            copy.bounds = mesh.bounds;
            return copy;
        }

        // A back has the other handedness, so that its bitangent still follows v.
        static Vector4 Tangent(Vector4 blend, bool back)
        {
            var along = new Vector3(blend.x, blend.y, blend.z).normalized;
            return new Vector4(along.x, along.y, along.z, Mathf.Sign(blend.w) * (back ? -1 : 1));
        }

        void CopyUvs(Mesh to, int channel)
        {
            var values = new List<Vector4>();
            mesh.GetUVs(channel, values);
            var spread = Each(v => Blend(values, v));
            int size = mesh.GetVertexAttributeDimension(VertexAttribute.TexCoord0 + channel);
            if (size == 4) to.SetUVs(channel, spread);
            else if (size == 3) to.SetUVs(channel, Array.ConvertAll(spread, v => new Vector3(v.x, v.y, v.z)));
            else to.SetUVs(channel, Array.ConvertAll(spread, v => new Vector2(v.x, v.y)));
        }

        T[] Each<T>(Func<Vertex, T> value) => vertices.Select(value).ToArray();

        static Vector3 Blend(Vector3[] values, Vertex v) =>
            values[v.a] * v.weights.x + values[v.b] * v.weights.y + values[v.c] * v.weights.z;

        static Color Blend(Color[] values, Vertex v) =>
            values[v.a] * v.weights.x + values[v.b] * v.weights.y + values[v.c] * v.weights.z;

        static Vector4 Blend(IList<Vector4> values, Vertex v) =>
            values[v.a] * v.weights.x + values[v.b] * v.weights.y + values[v.c] * v.weights.z;
    }
}
