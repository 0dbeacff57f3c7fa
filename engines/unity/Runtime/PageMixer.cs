using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Kiln
{
    /// <summary>Adds up a page's tinted groups and blended scenarios on the GPU, into one texture that all its copies share.</summary>
    static class PageMixer
    {
        sealed class Mix
        {
            public KilnBake bake;
            public Texture2D texture;
            public (int, int, KilnBake) version = (-1, -1, null);
        }

        static readonly Dictionary<KilnBake.Page, Mix> mixes = new Dictionary<KilnBake.Page, Mix>();
        static Material adder;

        public static Texture2D ColorOf(KilnBake bake, Share[] shown, int index)
        {
            // Packed light cannot be added up, so it changes half way through a blend.
            bool packed = bake.encoding == PageEncoding.Rgbm || bake.encoding == PageEncoding.DoubleLdr;
            if (packed) shown = new[] { new Share { bake = shown[0].bake, weight = 1 } };
            if (shown.Length == 1 && !IsTinted(shown[0].bake, index)) return shown[0].bake.pages[index].color;
            var page = bake.pages[index];
            Mix mix;
            if (!mixes.TryGetValue(page, out mix))
            {
                bool floats = HasFloats(page.color) || bake.others.Any(other => HasFloats(other.pages[index].color));
                var format = floats ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf;
                var texture = new Texture2D(page.color.width, page.color.height, format, false, true)
                {
                    name = page.color.name + " (mixed)", wrapMode = TextureWrapMode.Clamp, hideFlags = HideFlags.HideAndDontSave,
                };
                texture.Apply(false, true);
                mixes[page] = mix = new Mix { bake = bake, texture = texture };
            }
            var version = (LightGroups.Version, Scenarios.Version, bake.preview);
            if (!mix.version.Equals(version)) Draw(shown, index, mix.texture);
            mix.version = version;
            return mix.texture;
        }

        public static void Forget(KilnBake bake)
        {
            foreach (var page in new List<KilnBake.Page>(mixes.Keys))
            {
                if (mixes[page].bake != bake) continue;
                Lifetime.End(mixes[page].texture);
                mixes.Remove(page);
            }
        }

        static bool IsTinted(KilnBake bake, int page) => bake.pages[page].groups.Length > 0 && LightGroups.AnyTinted(bake.groups);

        static bool HasFloats(Texture2D texture) => texture.format == TextureFormat.RGBAFloat;

        // LightmapData takes no render texture, so the sum is copied out of one.
        static void Draw(Share[] shown, int index, Texture2D into)
        {
            if (adder == null) adder = new Material(Resources.Load<Shader>("KilnAddLayer")) { hideFlags = HideFlags.HideAndDontSave };
            var previous = RenderTexture.active;
            var format = HasFloats(into) ? RenderTextureFormat.ARGBFloat : RenderTextureFormat.ARGBHalf;
            var sum = RenderTexture.GetTemporary(into.width, into.height, 0, format, RenderTextureReadWrite.Linear);
            RenderTexture.active = sum;
            GL.Clear(false, true, Color.black);
            foreach (var share in shown)
            {
                var page = share.bake.pages[index];
                if (!IsTinted(share.bake, index)) Add(page.color, Color.white * share.weight, sum);
                else for (int g = 0; g < page.groups.Length; g++) Add(page.groups[g], LightGroups.Tint(share.bake.groups[g]) * share.weight, sum);
            }
            Graphics.CopyTexture(sum, into);
            RenderTexture.active = previous;
            RenderTexture.ReleaseTemporary(sum);
        }

        static void Add(Texture2D layer, Color tint, RenderTexture sum)
        {
            if (layer == null) return;
            adder.SetVector("_Tint", tint);
            Graphics.Blit(layer, sum, adder);
        }
    }
}
