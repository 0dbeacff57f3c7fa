using System;
using System.Linq;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>One entry of uvs.bin. Corners keep glTF's order.</summary>
    sealed class MeshLayout
    {
        const int RowBytes = 12, ShareBytes = 28;
        const float SameUv = 1e-5f, SameShare = 1e-3f;

        /// <summary>Where a baked triangle lies in the source mesh.</summary>
        public struct Share
        {
            public int triangle;
            /// <summary>For each corner, those of that triangle's three corners.</summary>
            public Vector3[] weights;

            /// <summary>How much of that triangle it is. It is negative for a back.</summary>
            public double Size
            {
                get
                {
                    Vector3 a = weights[1] - weights[0], b = weights[2] - weights[0];
                    return (double)a.y * b.z - (double)a.z * b.y;
                }
            }
        }

        /// <summary>The source of each vertex, or -1 for one of a cut or a back.</summary>
        public readonly int[] sources;
        public readonly int[] corners;
        public readonly Vector2[] uvs;
        /// <summary>It is empty if the triangles are the source's own.</summary>
        public readonly Share[] shares;
        /// <summary>Names the layout.</summary>
        public readonly string hash;
        public readonly bool hasBacks;

        public MeshLayout(byte[] file, Origin origin)
        {
            long lists = RowBytes * ((long)origin.vertices + origin.triangles);
            long length = lists + (origin.piece ? (long)ShareBytes * origin.triangles : 0);
            if (origin.offset < 0 || length <= 0 || origin.offset + length > file.Length)
                throw new KilnException("The export's uvs.bin is cut short; export it again.");
            var rows = new byte[length];
            Array.Copy(file, origin.offset, rows, 0, length);
            hash = Files.Hash(rows);
            sources = new int[origin.vertices];
            uvs = new Vector2[origin.vertices];
            for (int i = 0; i < sources.Length; i++)
            {
                sources[i] = BitConverter.ToInt32(rows, RowBytes * i);
                uvs[i] = Axes.Flip(Pair(rows, RowBytes * i + 4));
            }
            corners = new int[3 * origin.triangles];
            Buffer.BlockCopy(rows, RowBytes * origin.vertices, corners, 0, RowBytes * origin.triangles);
            shares = new Share[origin.piece ? origin.triangles : 0];
            for (int i = 0; i < shares.Length; i++) shares[i] = ReadShare(rows, (int)lists + ShareBytes * i);
            hasBacks = shares.Any(share => share.Size < 0);
        }

        static Vector2 Pair(byte[] rows, int at) =>
            new Vector2(BitConverter.ToSingle(rows, at), BitConverter.ToSingle(rows, at + 4));

        static Share ReadShare(byte[] rows, int at) => new Share
        {
            triangle = BitConverter.ToInt32(rows, at),
            weights = Enumerable.Range(0, 3).Select(k => Pair(rows, at + 4 + 8 * k))
                .Select(w => new Vector3(1 - w.x - w.y, w.x, w.y)).ToArray(),
        };

        /// <summary>Whether it has all of every front, and is not just one page's piece of the mesh.</summary>
        public bool Covers(Mesh mesh)
        {
            if (shares.Length == 0) return true;
            var covered = new double[Enumerable.Range(0, mesh.subMeshCount).Sum(part => mesh.GetIndexCount(part)) / 3];
            foreach (var share in shares) covered[share.triangle] += Math.Max(share.Size, 0);
            return covered.All(sum => Math.Abs(sum - 1) < SameShare);
        }

        /// <summary>Whether Kiln kept the mesh's own lightmap UVs, so that it needs no copy.</summary>
        public bool IsAlreadyOn(Mesh mesh)
        {
            var own = mesh.uv2;
            return shares.Length == 0 && own.Length > 0 &&
                Enumerable.Range(0, uvs.Length).All(i => (own[sources[i]] - uvs[i]).magnitude < SameUv);
        }
    }
}
