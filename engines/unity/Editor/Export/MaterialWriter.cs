using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Kiln.Editor
{
    /// <summary>Writes what a bake needs of a material, by its main properties and Unity's or glTFast's names.</summary>
    sealed class MaterialWriter
    {
        public const int FirstBlendedQueue = 2501;
        const int LargestTexture = 512;
        const int Repeat = 10497, Clamp = 33071, MirroredRepeat = 33648;

        readonly Glb glb;
        readonly Images images;
        readonly Dictionary<Material, int> materials = new Dictionary<Material, int>();
        readonly Dictionary<Texture, int> textures = new Dictionary<Texture, int>();

        public MaterialWriter(Glb glb, Images images)
        {
            this.glb = glb;
            this.images = images;
        }

        public int? Index(Material material)
        {
            if (material == null) return null;
            if (!materials.ContainsKey(material)) materials[material] = glb.Add("materials", Describe(material));
            return materials[material];
        }

        object Describe(Material material)
        {
            // A material that was converted to URP still has the older names, so URP's come first.
            string map = Marked(material, ShaderPropertyFlags.MainTexture, "_BaseMap", "_MainTex")
                .FirstOrDefault(material.HasTexture);
            string tint = Marked(material, ShaderPropertyFlags.MainColor, "_BaseColor", "_Color")
                .FirstOrDefault(material.HasColor);
            if (map == null && tint == null)
                Debug.LogWarning($"Kiln: {material.name} bakes as white, since its shader has no main colour.", material);
            var color = Linear(material, tint);
            bool cutout = material.IsKeywordEnabled("_ALPHATEST_ON") || material.GetTag("RenderType", false) == "TransparentCutout";
            string cutoff = new[] { "_Cutoff", "alphaCutoff" }.FirstOrDefault(material.HasFloat);
            string emission = new[] { "_EmissionColor", "emissiveFactor" }.FirstOrDefault(material.HasColor);
            string glowMap = new[] { "_EmissionMap", "emissiveTexture" }.FirstOrDefault(material.HasTexture);
            bool emits = emission != null && new[] { "_EMISSION", "_EMISSIVE" }.Any(material.IsKeywordEnabled) &&
                (material.globalIlluminationFlags & MaterialGlobalIlluminationFlags.BakedEmissive) != 0;
            var glow = emits ? Linear(material, emission) : Color.black;
            float strength = Mathf.Max(1, glow.maxColorComponent);
            if (strength > 1) glb.Use("KHR_materials_emissive_strength");
            return new
            {
                material.name,
                pbrMetallicRoughness = new { baseColorFactor = Factors(color, 4, 1), baseColorTexture = Reference(material, map, map), metallicFactor = 0 },
                emissiveFactor = Factors(glow, 3, strength),
                // Unity's shaders lay the emission map as they lay the base map.
                emissiveTexture =
                    emits ? Reference(material, glowMap, glowMap == "_EmissionMap" ? map ?? glowMap : glowMap) : null,
                alphaMode = cutout ? "MASK" : material.renderQueue >= FirstBlendedQueue ? "BLEND" : "OPAQUE",
                alphaCutoff = cutout && cutoff != null ? Mathf.Clamp01(material.GetFloat(cutoff)) : (float?)null,
                doubleSided = material.doubleSidedGI ||
                    material.HasFloat("_Cull") && (CullMode)material.GetFloat("_Cull") == CullMode.Off,
                extensions = strength > 1 ? new { KHR_materials_emissive_strength = new { emissiveStrength = strength } } : null,
            };
        }

        /// <summary>The properties that a shader marks with a flag, and then some other names.</summary>
        static IEnumerable<string> Marked(Material material, ShaderPropertyFlags flag, params string[] others) =>
            Enumerable.Range(0, material.shader.GetPropertyCount())
                .Where(i => (material.shader.GetPropertyFlags(i) & flag) != 0)
                .Select(material.shader.GetPropertyName).Concat(others);

        static float[] Factors(Color color, int count, float over) => Enumerable.Range(0, count).Select(i => Mathf.Clamp01(color[i] / over)).ToArray();

        // Unity takes a colour property as sRGB, unless the shader marks it HDR.
        static Color Linear(Material material, string property)
        {
            if (property == null) return Color.white;
            int index = material.shader.FindPropertyIndex(property);
            bool hdr = index >= 0 && (material.shader.GetPropertyFlags(index) & ShaderPropertyFlags.HDR) != 0;
            return hdr ? material.GetColor(property) : material.GetColor(property).linear;
        }

        object Reference(Material material, string property, string laidAs)
        {
            var texture = property == null ? null : material.GetTexture(property) as Texture2D;
            if (texture == null) return null;
            if (!textures.ContainsKey(texture))
            {
                byte[] png = Readback.Use(Readback.Copy(texture, LargestTexture), copy => copy.EncodeToPNG());
                textures[texture] = glb.Add("textures", new
                {
                    source = glb.Add("images", new { uri = images.Add(png, ".png") }),
                    sampler = glb.Add("samplers", new { wrapS = Wrap(texture.wrapModeU), wrapT = Wrap(texture.wrapModeV) }),
                });
            }
            Vector2 scale = material.GetTextureScale(laidAs), offset = material.GetTextureOffset(laidAs);
            glb.Use("KHR_texture_transform");
            return new
            {
                index = textures[texture],
                extensions = new { KHR_texture_transform = new { scale = new[] { scale.x, scale.y }, offset = new[] { offset.x, 1 - scale.y - offset.y } } },
            };
        }

        static int Wrap(TextureWrapMode mode) => mode == TextureWrapMode.Repeat ? Repeat : mode == TextureWrapMode.Clamp ? Clamp : MirroredRepeat;
    }
}
