using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using UnityEngine;

namespace UnityEditor
{
    // Imports scan lines of halves or floats with ZIP compression, from the OpenEXR file layout.
    static class Exr
    {
        const int BlockRows = 16;

        public static void Load(string path, Texture2D into)
        {
            var reader = new BinaryReader(new MemoryStream(File.ReadAllBytes(path)));
            var channels = new List<int>();
            int size = 2;
            reader.ReadBytes(8);
            for (string key; (key = Text(reader)) != "";)
            {
                Text(reader);
                byte[] value = reader.ReadBytes(reader.ReadInt32());
                // A channel with a name of one letter takes 18 bytes.
                for (int at = 0; key == "channels" && value[at] != 0; at += 18) channels.Add("RGBA".IndexOf((char)value[at]));
                if (key == "channels" && value[2] == 2) size = 4;
                if (key != "dataWindow") continue;
                into.width = BitConverter.ToInt32(value, 8) + 1;
                into.height = BitConverter.ToInt32(value, 12) + 1;
            }
            int width = into.width, height = into.height, blocks = (height + BlockRows - 1) / BlockRows;
            into.pixels = new Color[width * height];
            reader.ReadBytes(8 * blocks);
            for (int block = 0; block < blocks; block++)
            {
                int top = reader.ReadInt32(), numbers = Math.Min(BlockRows, height - top) * channels.Count * width;
                byte[] data = reader.ReadBytes(reader.ReadInt32());
                if (data.Length < size * numbers) data = Unzip(data, size * numbers);
                for (int i = 0; i < numbers; i++)
                {
                    int row = height - 1 - top - i / width / channels.Count;
                    into.pixels[row * width + i % width][channels[i / width % channels.Count]] = size == 4 ?
                        BitConverter.ToSingle(data, 4 * i) : Mathf.HalfToFloat(BitConverter.ToUInt16(data, 2 * i));
                }
            }
            into.pixels = Array.ConvertAll(into.pixels, into.Held);
        }

        static byte[] Unzip(byte[] packed, int length)
        {
            byte[] deltas = new BinaryReader(new DeflateStream(new MemoryStream(packed, 2, packed.Length - 2), CompressionMode.Decompress)).ReadBytes(length), data = new byte[length];
            for (int i = 1; i < length; i++) deltas[i] += (byte)(deltas[i - 1] - 128);
            for (int i = 0; i < length; i++) data[i] = deltas[i / 2 + i % 2 * length / 2];
            return data;
        }

        static string Text(BinaryReader reader)
        {
            string text = "";
            for (byte b; (b = reader.ReadByte()) != 0;) text += (char)b;
            return text;
        }
    }
}
