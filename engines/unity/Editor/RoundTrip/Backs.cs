using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Says which of a renderer's submeshes take their baked backs, and where those lie.</summary>
    sealed class Backs
    {
        const float Gap = 2e-4f; // metres

        readonly bool[] drawn;
        // In powers of two, so that copies of about one size share a mesh.
        readonly Vector3 scale;

        public Backs(Renderer renderer)
        {
            drawn = renderer.sharedMaterials.Select(TakesBacks).ToArray();
            var exact = renderer.transform.lossyScale;
            scale = new Vector3(Rounded(exact.x), Rounded(exact.y), Rounded(exact.z));
        }

        /// <summary>Is equal for renderers that can share a mesh.</summary>
        public string Key =>
            string.Join(",", drawn) + FormattableString.Invariant($" {scale.x:R} {scale.y:R} {scale.z:R}");

        public bool AreOn(int submesh) => drawn.ElementAtOrDefault(submesh);

        static float Rounded(float size) =>
            (float)Math.Pow(2, Math.Round(Math.Log(Mathf.Max(Mathf.Abs(size), 1e-9f), 2)));

        // A back would close a face that the material leaves open from behind. A blended material that culls nothing
        // would draw both a face and its back.
        static bool TakesBacks(Material material)
        {
            if (material == null || material.renderQueue >= MaterialWriter.FirstBlendedQueue) return false;
            if (material.HasFloat("_Cull")) return (CullMode)material.GetFloat("_Cull") == CullMode.Off;
            return material.shader.name != "Standard" && material.shader.name != "Standard (Specular setup)";
        }

        /// <summary>
        /// Returns the step from each vertex to its back, given the corners of the triangles that have one.
        /// The material draws both from either side, so depth must tell them apart.
        /// </summary>
        public Vector3[] Steps(Vector3[] vertices, IEnumerable<int[]> fronts)
        {
            // Corners in one place take one step, so the backs have no cracks.
            var steps = new Dictionary<(float, float, float), Vector3>();
            foreach (var front in fronts)
            {
                var at = Array.ConvertAll(front, vertex => Vector3.Scale(vertices[vertex], scale));
                // Corners in glTF's order run the other way round, so this points behind.
                var behind = Vector3.Cross(at[1] - at[0], at[2] - at[0]);
                if (behind.magnitude > 0) behind /= behind.magnitude; // normalized gives up on small triangles
                foreach (var place in front.Select(vertex => PlaceOf(vertices[vertex])))
                {
                    Vector3 step;
                    steps.TryGetValue(place, out step);
                    // A face adds only what the step still lacks of it, so a fan of many counts as one.
                    steps[place] = step + behind * Mathf.Max(1 - Vector3.Dot(step, behind), 0);
                }
            }
            var unscale = new Vector3(Gap / scale.x, Gap / scale.y, Gap / scale.z);
            return Array.ConvertAll(vertices, vertex =>
            {
                Vector3 step;
                steps.TryGetValue(PlaceOf(vertex), out step);
                return Vector3.Scale(step / Mathf.Max(step.magnitude / 2, 1), unscale);
            });
        }

        // Adding zero makes -0 the same key as 0.
        static (float, float, float) PlaceOf(Vector3 v) => (v.x + 0, v.y + 0, v.z + 0);
    }
}
