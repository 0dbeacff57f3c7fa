using System;
using System.IO;
using System.IO.Compression;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Reads a page as Kiln writes it, without the seconds that an import takes.</summary>
    static class PageReader
    {
        const int Magic = 20000630, Zip = 3, BlockRows = 16, ChannelBytes = 18, Float = 2, ZlibHeader = 2;

        /// <summary>Returns a texture that is never saved, which the caller destroys.</summary>
        public static Texture2D Read(string path)
        {
            var file = new BinaryReader(new MemoryStream(File.ReadAllBytes(path)));
            byte[] channels = null, window = null, compression = null;
            bool isExr = file.ReadInt32() == Magic && file.ReadInt32() == 2;
            for (string name = isExr ? Word(file) : ""; name != ""; name = Word(file))
            {
                Word(file);
                byte[] value = file.ReadBytes(file.ReadInt32());
                if (name == "channels") channels = value;
                if (name == "dataWindow") window = value;
                if (name == "compression") compression = value;
            }
            if (channels == null || window == null || compression?[0] != Zip)
                throw new KilnException($"{path} is not as Kiln wrote it, so it shows no live light.");

            int width = BitConverter.ToInt32(window, 8) + 1, height = BitConverter.ToInt32(window, 12) + 1;
            int count = channels.Length / ChannelBytes, size = channels[2] == Float ? 4 : 2;
            var texels = new byte[4 * size * width * height];
            // Alpha is 1 unless the file has its own.
            byte[] one = size == 4 ? BitConverter.GetBytes(1f) : new byte[] { 0, 0x3c };
            for (int at = 3 * size; at < texels.Length; at += 4 * size) one.CopyTo(texels, at);
            file.BaseStream.Position += 8 * ((height + BlockRows - 1) / BlockRows);
            for (int done = 0; done < height; done += BlockRows)
            {
                int top = file.ReadInt32(), rows = Math.Min(BlockRows, height - top), from = 0;
                byte[] block = Unpack(file.ReadBytes(file.ReadInt32()), rows * count * width * size);
                for (int line = 0; line < rows * count; line++)
                {
                    // Unity's first row is the bottom one.
                    int row = height - 1 - top - line / count;
                    int to = (4 * width * row + "RGBA".IndexOf((char)channels[line % count * ChannelBytes])) * size;
                    for (int x = 0; x < width; x++, to += 4 * size)
                    {
                        for (int i = 0; i < size; i++) texels[to + i] = block[from++];
                    }
                }
            }
            var format = size == 4 ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf;
            var texture = new Texture2D(width, height, format, false, true)
            {
                name = "Kiln live light", wrapMode = TextureWrapMode.Clamp, hideFlags = HideFlags.HideAndDontSave,
            };
            texture.SetPixelData(texels, 0);
            texture.Apply(false, true);
            return texture;
        }

        // OpenEXR deflates the differences between bytes, with the even ones before the odd.
        static byte[] Unpack(byte[] packed, int length)
        {
            if (packed.Length == length) return packed;
            var source = new MemoryStream(packed, ZlibHeader, packed.Length - ZlibHeader);
            byte[] steps, plain = new byte[length];
            using (var inflated = new BinaryReader(new DeflateStream(source, CompressionMode.Decompress)))
                steps = inflated.ReadBytes(length);
            if (steps.Length < length) throw new EndOfStreamException("A page of live light is cut short.");
            int value = 128, next = 0;
            for (int first = 0; first < 2; first++)
            {
                for (int i = first; i < length; i += 2)
                {
                    value = (value + steps[next++] - 128) & 255;
                    plain[i] = (byte)value;
                }
            }
            return plain;
        }

        static string Word(BinaryReader file)
        {
            string word = "";
            for (byte letter = file.ReadByte(); letter != 0; letter = file.ReadByte()) word += (char)letter;
            return word;
        }
    }
}
