using System.Collections.Generic;
using UnityEngine;

namespace Kiln
{
    /// <summary>Adds up a page's tinted layers on the GPU, into one texture that all its copies share.</summary>
    static class GroupMixer
    {
        sealed class Mix
        {
            public KilnBake bake;
            public Texture2D texture;
            public int version = -1;
        }

        static readonly Dictionary<KilnBake.Page, Mix> mixes = new Dictionary<KilnBake.Page, Mix>();
        static Material adder;

        public static Texture2D ColorOf(KilnBake bake, KilnBake.Page page)
        {
            if (page.groups.Length == 0 || !LightGroups.AnyTinted(bake.groups)) return page.color;
            Mix mix;
            if (!mixes.TryGetValue(page, out mix))
            {
                var format = HasFloats(page.color) ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf;
                var texture = new Texture2D(page.color.width, page.color.height, format, false, true)
                {
                    name = page.color.name + " (mixed)", wrapMode = TextureWrapMode.Clamp, hideFlags = HideFlags.HideAndDontSave,
                };
                texture.Apply(false, true);
                mixes[page] = mix = new Mix { bake = bake, texture = texture };
            }
            if (mix.version != LightGroups.Version) Draw(bake.groups, page.groups, mix.texture);
            mix.version = LightGroups.Version;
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

        static bool HasFloats(Texture2D texture) => texture.format == TextureFormat.RGBAFloat;

        // LightmapData takes no render texture, so the sum is copied out of one.
        static void Draw(string[] groups, Texture2D[] layers, Texture2D into)
        {
            if (adder == null) adder = new Material(Resources.Load<Shader>("KilnAddLayer")) { hideFlags = HideFlags.HideAndDontSave };
            var previous = RenderTexture.active;
            var format = HasFloats(into) ? RenderTextureFormat.ARGBFloat : RenderTextureFormat.ARGBHalf;
            var sum = RenderTexture.GetTemporary(into.width, into.height, 0, format, RenderTextureReadWrite.Linear);
            RenderTexture.active = sum;
            GL.Clear(false, true, Color.black);
            for (int g = 0; g < layers.Length; g++)
            {
                if (layers[g] == null) continue;
                adder.SetVector("_Tint", LightGroups.Tint(groups[g]));
                Graphics.Blit(layers[g], sum, adder);
            }
            Graphics.CopyTexture(sum, into);
            RenderTexture.active = previous;
            RenderTexture.ReleaseTemporary(sum);
        }
    }
}
