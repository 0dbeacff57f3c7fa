using System;
using UnityEngine;

namespace Kiln
{
    /// <summary>A bake's probes, moved and turned to where one copy of it stands.</summary>
    public sealed class ProbeField
    {
        // Unity's axes are glTF's with x negated.
        static readonly Matrix4x4 mirror = Matrix4x4.Scale(new Vector3(-1, 1, 1));

        readonly Share[] shown;
        readonly KilnBake bake;
        readonly Matrix4x4 toBake;
        readonly Vector3 x, y, z;
        readonly Bounds bounds;
        readonly float size;

        internal ProbeField(Share[] shown, Matrix4x4 toWorld)
        {
            this.shown = shown;
            bake = shown[0].bake;
            size = toWorld.MultiplyVector(bake.bounds.size).magnitude;
            toWorld *= mirror;
            toBake = toWorld.inverse;
            x = toWorld.MultiplyVector(Vector3.right).normalized;
            y = toWorld.MultiplyVector(Vector3.up).normalized;
            z = toWorld.MultiplyVector(Vector3.forward).normalized;
            bounds = bake.probes.Count > 0 ? bake.probes.bounds : bake.volume.Bounds;
        }

        public bool IsEmpty => bake.probes.Count == 0 && !HasVolume;

        public bool HasVolume => bake.volume.probes.Count > 0;

        /// <summary>
        /// The probes of the smallest copy of a prefab that a point is in. Elsewhere, the nearest that are loaded,
        /// with a chunk's winning a tie. It is null if there are none.
        /// </summary>
        public static ProbeField Nearest(Vector3 position)
        {
            ProbeField best = null;
            var all = KilnLighting.Loaded;
            for (int i = 0; i < all.Count; i++)
            {
                var field = all[i].Probes;
                if (field != null && field.Houses(position) && (best == null || field.size < best.size)) best = field;
            }
            if (best != null) return best;
            // Starting with the nearest box lets most of the others be passed over by theirs.
            for (int i = 0; i < all.Count; i++)
            {
                var field = all[i].Probes;
                if (field != null && !field.IsEmpty && (best == null || field.BoxDistance(position) < best.BoxDistance(position))) best = field;
            }
            double least = best == null ? 0 : best.Distance(position);
            for (int i = 0; i < all.Count; i++)
            {
                var field = all[i].Probes;
                if (field == null || field == best || field.IsEmpty || field.BoxDistance(position) > least) continue;
                double distance = field.Distance(position);
                if (distance > least || distance == least && (field.bake.ofPrefab || !best.bake.ofPrefab)) continue;
                best = field;
                least = distance;
            }
            return best;
        }

        /// <summary>Finds the light at a point, from the volume if that is preferred or is all that there is.</summary>
        public void Sample(Vector3 position, bool preferVolume, ProbeLight into)
        {
            var blend = new ProbeBlend(into);
            var occlusion = Vector4.one;
            foreach (var share in shown)
            {
                blend.Begin(share);
                if (HasVolume && (preferVolume || bake.probes.Count == 0)) share.bake.volume.Sample(toBake.MultiplyPoint3x4(position), ref blend);
                else share.bake.probes.Sample(InBake(position), ref blend);
                // Each scenario has its own channels.
                if (share.bake == bake) occlusion = into.Occlusion;
            }
            into.Occlusion = occlusion;
            into.Turn(x, y, z);
        }

        internal void BindVolume(MaterialPropertyBlock block)
        {
            var volume = bake.volume;
            block.SetTexture("_KilnVolume", volume.texture);
            block.SetMatrix("_KilnWorldToVolume", volume.ToGrid * toBake);
            block.SetVector("_KilnVolumeSize", new Vector4(volume.size.x, volume.size.y, volume.size.z, 0));
        }

        bool Houses(Vector3 position) =>
            bake.ofPrefab && !IsEmpty && bake.bounds.SqrDistance(mirror.MultiplyPoint3x4(toBake.MultiplyPoint3x4(position))) == 0;

        double BoxDistance(Vector3 position) => Math.Sqrt(bounds.SqrDistance(toBake.MultiplyPoint3x4(position)));

        double Distance(Vector3 position) => bake.probes.Count > 0 ? bake.probes.Distance(InBake(position)) : BoxDistance(position);

        Point InBake(Vector3 position)
        {
            var p = toBake.MultiplyPoint3x4(position);
            return new Point(p.x, p.y, p.z);
        }
    }
}
