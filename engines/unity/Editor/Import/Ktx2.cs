using System;
using System.IO;
using System.Text;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Uploads the levels of a KTX2 file as they are. Kiln has already put them Unity's way up.</summary>
    sealed class Ktx2
    {
        const int HeaderBytes = 80, LevelBytes = 24;
        const int Rgba16F = 97, Rgba32F = 109, Bc6h = 143, AstcFirst = 157, AstcLast = 184, AstcHdrFirst = 1000066000;
        // Where the square blocks, which are all that Unity has, stand in Vulkan's list of ASTC sizes.
        static readonly int[] squareBlocks = { 0, 2, 4, 7, 11, 13 };

        readonly string path;
        readonly byte[] data;

        public Ktx2(string path)
        {
            this.path = path;
            data = File.ReadAllBytes(path);
            if (data.Length < HeaderBytes || Encoding.ASCII.GetString(data, 1, 6) != "KTX 20" || Word(44) != 0)
                throw new KilnException($"{path} is not a plain KTX2 file. Export with container = \"ktx2\".");
            if (Levels < 1 || Levels > 15 || data.Length < HeaderBytes + Levels * LevelBytes || (long)Start(0) + Length(0) > data.Length)
                throw new KilnException($"{path} is cut short; export it again.");
        }

        int Format => Word(12);
        int Levels => Word(40);

        public Texture2D ToTexture()
        {
            bool srgb = Format >= AstcFirst && Format <= AstcLast && Format % 2 == 0;
            var texture = new Texture2D(Word(20), Word(24), UnityFormat(), Levels, !srgb);
            for (int level = 0; level < Levels; level++) texture.SetPixelData(data, level, Start(level));
            texture.Apply(false);
            return texture;
        }

        public Cubemap ToCubemap()
        {
            var cubemap = new Cubemap(Word(20), UnityFormat(), Levels) { filterMode = FilterMode.Trilinear };
            for (int level = 0; level < Levels; level++)
            {
                for (int face = 0; face < 6; face++) cubemap.SetPixelData(data, level, (CubemapFace)face, Start(level) + face * (Length(level) / 6));
            }
            cubemap.Apply(false);
            return cubemap;
        }

        TextureFormat UnityFormat()
        {
            if (Format == Rgba16F) return TextureFormat.RGBAHalf;
            if (Format == Rgba32F) return TextureFormat.RGBAFloat;
            if (Format == Bc6h) return TextureFormat.BC6H;
            bool hdr = Format >= AstcHdrFirst;
            int block = Format < AstcFirst ? -1 : Array.IndexOf(squareBlocks, hdr ? Format - AstcHdrFirst : (Format - AstcFirst) / 2);
            if (block < 0) throw new KilnException($"Unity has no format for {path}. With ASTC, export square blocks, such as 6x6.");
            return (hdr ? TextureFormat.ASTC_HDR_4x4 : TextureFormat.ASTC_4x4) + block;
        }

        int Word(int at) => BitConverter.ToInt32(data, at);
        int Start(int level) => Word(HeaderBytes + level * LevelBytes);
        int Length(int level) => Word(HeaderBytes + level * LevelBytes + 8);
    }
}
