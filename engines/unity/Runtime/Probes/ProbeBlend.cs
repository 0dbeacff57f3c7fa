using UnityEngine;

namespace Kiln
{
    /// <summary>Keeps a running weighted mean of probes in a ProbeLight, with the light groups' tints.</summary>
    struct ProbeBlend
    {
        readonly ProbeLight mean;
        string[] groups;
        double scale, total;

        public ProbeBlend(ProbeLight into) : this()
        {
            into.Clear();
            mean = into;
        }

        /// <summary>Starts on the probes of a scenario. They have the same places, and so the same weights, in each.</summary>
        public void Begin(Share share)
        {
            groups = LightGroups.AnyTinted(share.bake.groups) ? share.bake.groups : null;
            scale = share.weight;
        }

        public void Add(ProbeSet set, int probe, double weight)
        {
            weight *= scale;
            if (!(weight > 0)) return;
            total += weight;
            float share = (float)(weight / total);
            for (int i = 0; i < ProbeLight.Floats; i++) mean.coefficients[i] *= 1 - share;
            if (groups == null || set.groups.Length == 0) AddRow(set.light, probe, Color.white * share);
            else for (int g = 0; g < groups.Length; g++) AddRow(set.groups, g * set.Count + probe, LightGroups.Tint(groups[g]) * share);
            if (set.occlusion.Length == 0) return;
            var o = set.occlusion;
            mean.Occlusion = Vector4.Lerp(mean.Occlusion, new Vector4(o[4 * probe], o[4 * probe + 1], o[4 * probe + 2], o[4 * probe + 3]), share);
        }

        void AddRow(float[] rows, int row, Color weight)
        {
            for (int i = 0; i < ProbeLight.Floats; i++) mean.coefficients[i] += weight[i / 9] * rows[row * ProbeLight.Floats + i];
        }
    }
}
