using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public enum TextureFormat
    {
        RGBA32 = 4, RGBAHalf = 17, RGBAFloat = 20, BC6H = 24,
        ASTC_4x4 = 48, ASTC_6x6 = 50, ASTC_HDR_4x4 = 66, ASTC_HDR_6x6 = 68,
    }

    public enum TextureWrapMode { Repeat, Clamp, Mirror }
    public enum FilterMode { Point, Bilinear, Trilinear }
    public enum CubemapFace { PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ }
    public enum RenderTextureFormat { ARGB32, ARGBHalf = 2, ARGBFloat = 11 }
    public enum RenderTextureReadWrite { Default, Linear, sRGB }
    public enum CameraClearFlags { Skybox = 1 }

    public class Texture : Object
    {
        // Rows run from the bottom. Raw uploads are kept by level and face.
        internal Color[] pixels;
        internal readonly Dictionary<(int, int), byte[]> uploads = new Dictionary<(int, int), byte[]>();
        internal TextureFormat stored;
        internal bool isLinear, m_IsReadable = true;
        internal int levels = 1, depth = 1;

        public int width { get; internal set; }
        public int height { get; internal set; }
        public FilterMode filterMode { get; set; }
        public TextureWrapMode wrapMode { get; set; }
        public TextureWrapMode wrapModeU => wrapMode;
        public TextureWrapMode wrapModeV => wrapMode;

        // No other format holds more than a half does.
        internal Color Held(Color c) => stored == TextureFormat.RGBAFloat ? c :
            new Color(Math.Min(c.r, 65504), Math.Min(c.g, 65504), Math.Min(c.b, 65504), c.a);

        internal void Upload(Array data, int level, int face, int start)
        {
            int block = stored == TextureFormat.RGBAHalf || stored == TextureFormat.RGBAFloat ? 1 :
                stored == TextureFormat.ASTC_6x6 || stored == TextureFormat.ASTC_HDR_6x6 ? 6 : 4;
            Func<int, int> blocks = side => (Math.Max(side >> level, 1) + block - 1) / block;
            if (level >= levels) throw new ArgumentException("There is no such level.");
            uploads[(level, face)] = new ArraySegment<byte>((byte[])data, start,
                blocks(width) * blocks(height) * depth * (stored == TextureFormat.RGBAHalf ? 8 : 16)).ToArray();
        }
    }

    public sealed class Texture2D : Texture
    {
        [Flags] public enum EXRFlags { None = 0, CompressZIP = 2 }

        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain, bool linear) : this(width, height, textureFormat, 1, linear) { }

        public Texture2D(int width, int height, TextureFormat textureFormat, int mipCount, bool linear)
        {
            this.width = width;
            this.height = height;
            stored = textureFormat;
            levels = mipCount;
            isLinear = linear;
        }

        public static Texture2D linearGrayTexture { get; } = new Texture2D(4, 4, TextureFormat.RGBA32, false, true);
        public TextureFormat format => stored;
        public void Apply(bool updateMipmaps, bool makeNoLongerReadable = false) { }
        public Color[] GetPixels() => pixels;
        public void SetPixels(Color[] colors) => pixels = colors;
        public void ReadPixels(Rect source, int destX, int destY) => pixels = RenderTexture.active.pixels;

        public void SetPixelData<T>(T[] data, int mipLevel, int sourceDataStartIndex = 0)
        {
            Upload(data, mipLevel, 0, sourceDataStartIndex);
            if (stored != TextureFormat.RGBAHalf || mipLevel > 0) return;
            Func<int, float> at = i => Mathf.HalfToFloat(BitConverter.ToUInt16(uploads[(0, 0)], 2 * i));
            pixels = Enumerable.Range(0, width * height)
                .Select(i => new Color(at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3))).ToArray();
        }
    }

    public sealed class Texture3D : Texture
    {
        public Texture3D(int width, int height, int depth, TextureFormat textureFormat, bool mipChain)
        {
            this.width = width;
            this.height = height;
            this.depth = depth;
            stored = textureFormat;
        }

        public void Apply(bool updateMipmaps) { }
        public void SetPixelData<T>(T[] data, int mipLevel, int sourceDataStartIndex = 0) => Upload(data, mipLevel, 0, sourceDataStartIndex);
    }

    public sealed class Cubemap : Texture
    {
        public Cubemap(int width, TextureFormat format, int mipCount)
        {
            this.width = height = width;
            stored = format;
            levels = mipCount;
        }

        public void Apply(bool updateMipmaps) { }
        public void SetPixelData<T>(T[] data, int mipLevel, CubemapFace face, int sourceDataStartIndex = 0) => Upload(data, mipLevel, (int)face, sourceDataStartIndex);
    }

    public class RenderTexture : Texture
    {
        public static RenderTexture active { get; set; }
        public bool sRGB => !isLinear;
        public static void ReleaseTemporary(RenderTexture temp) => temp.End();

        public static RenderTexture GetTemporary(int width, int height, int depthBuffer, RenderTextureFormat format, RenderTextureReadWrite readWrite) =>
            new RenderTexture
            {
                width = width, height = height, isLinear = readWrite == RenderTextureReadWrite.Linear,
                stored = format == RenderTextureFormat.ARGBFloat ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf,
                pixels = Enumerable.Repeat(Color.white * 99, width * height).ToArray(),
            };
    }

    public static class GL
    {
        public static bool sRGBWrite { get; set; }
        public static void Clear(bool clearDepth, bool clearColor, Color backgroundColor) => RenderTexture.active.pixels = Array.ConvertAll(RenderTexture.active.pixels, _ => backgroundColor);
    }

    public static class Graphics
    {
        public static void CopyTexture(Texture src, Texture dst) => dst.pixels = Array.ConvertAll(src.pixels, dst.Held);

        public static void Blit(Texture source, RenderTexture dest) => dest.pixels = Enumerable.Range(0, dest.width * dest.height)
            .Select(i => source.pixels[i / dest.width * source.height / dest.height * source.width + i % dest.width * source.width / dest.width])
            .Select(texel => source.isLinear ? texel : texel.linear).Select(light => dest.sRGB && GL.sRGBWrite ? light.gamma : light).ToArray();

        // The package's one shader adds the source, tinted.
        public static void Blit(Texture source, RenderTexture dest, Material mat)
        {
            var tint = (Vector4)mat.values["_Tint"];
            dest.pixels = dest.pixels.Zip(source.pixels,
                (sum, texel) => sum + texel * new Color(tint.x, tint.y, tint.z, 0))
                .Select(dest.Held).ToArray();
        }
    }

    public sealed class Skybox : Behaviour
    {
        public Material material { get; set; }
    }

    public sealed class Camera : Behaviour
    {
        public static Camera main => null;
        public CameraClearFlags clearFlags { get; set; }
        public int cullingMask { get; set; }
        public float fieldOfView { get; set; } = 60;
        public float aspect { get; set; } = 1.5f;
        public bool allowHDR { get; set; }
        public RenderTexture targetTexture { get; set; }

        public void Render()
        {
            int width = targetTexture.width, height = targetTexture.height;
            float half = Mathf.Tan(fieldOfView / 2 * Mathf.Deg2Rad);
            var skybox = GetComponent<Skybox>()?.material ?? RenderSettings.skybox;
            targetTexture.pixels = Enumerable.Range(0, width * height).Select(i => skybox.sky(skybox, transform.rotation *
                new Vector3(((i % width + 0.5f) / width * 2 - 1) * half * aspect, ((i / width + 0.5f) / height * 2 - 1) * half, 1).normalized)).ToArray();
        }
    }
}
