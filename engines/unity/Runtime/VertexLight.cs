using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Kiln
{
    /// <summary>
    /// Shows light that was baked at vertices. Its mean is the renderer's ambient light, which every lit shader reads,
    /// and the vertex colours say how each vertex differs from that.
    /// </summary>
    sealed class VertexLight
    {
        readonly Dictionary<MeshRenderer, Mesh> streams = new Dictionary<MeshRenderer, Mesh>();

        public void Bind(KilnLighting.Target target, KilnBake.Region region, Share[] shown, ProbeField probes)
        {
            var renderer = target.component as MeshRenderer;
            if (renderer == null) return;
            var light = new Color[region.vertices];
            var mean = Color.black;
            foreach (var share in shown)
            {
                var gain = LightGroups.Tint("base") * share.weight;
                for (int i = 0; i < light.Length; i++) light[i] += gain * share.bake.vertexLight[region.firstVertex + i];
            }
            foreach (var color in light) mean += color * (1f / light.Length);
            Binding.SetAmbient(renderer, mean, probes);
            if (target.vertices != null) SetColors(renderer, target.vertices, light, mean);
        }

        /// <summary>Takes the colours off, and frees them.</summary>
        public void Clear()
        {
            foreach (var pair in streams)
            {
                if (pair.Key != null) pair.Key.additionalVertexStreams = null;
                Lifetime.End(pair.Value);
            }
            streams.Clear();
        }

        void SetColors(MeshRenderer renderer, Mesh own, Color[] light, Color mean)
        {
            Mesh stream;
            if (!streams.TryGetValue(renderer, out stream))
                streams[renderer] = stream = new Mesh { vertices = own.vertices, hideFlags = HideFlags.HideAndDontSave };
            var colors = own.colors.Concat(Enumerable.Repeat(Color.white, own.vertexCount)).Take(own.vertexCount).ToArray();
            for (int i = 0; i < colors.Length; i++)
            {
                for (int c = 0; c < 3; c++) colors[i][c] *= mean[c] > 0 ? light[i][c] / mean[c] : 1;
            }
            stream.colors = colors;
            renderer.additionalVertexStreams = stream;
        }
    }
}
