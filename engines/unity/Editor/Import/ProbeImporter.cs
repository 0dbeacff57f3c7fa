using System;
using System.IO;
using System.Linq;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Reads a chunk's light probes and probe volume.</summary>
    static class ProbeImporter
    {
        const int Vectors = 7;

        public static ProbeSet Probes(string path)
        {
            var file = ExportFolder.Read<ProbesFile>(path);
            var open = Enumerable.Repeat(-1f, ProbeReach.Directions).ToArray();
            var set = new ProbeSet
            {
                positions = file.positions.SelectMany(row => row).ToArray(),
                tetrahedra = file.tetrahedra.SelectMany(row => row).ToArray(),
                light = file.sh.SelectMany(row => row).ToArray(),
                groups = file.groups.SelectMany(group => group).SelectMany(row => row).ToArray(),
                occlusion = file.occlusion.SelectMany(row => row).ToArray(),
                reach = file.reach.SelectMany(row => row == null || row.Length == 0 ? open : row).ToArray(),
            };
            if (set.positions.Length != 3 * set.Count || set.tetrahedra.Any(corner => corner < 0 || corner >= set.Count))
                throw new KilnException($"{path} is damaged; export it again.");
            for (int i = 0; i < set.Count; i++)
            {
                var position = new Vector3((float)file.positions[i][0], (float)file.positions[i][1], (float)file.positions[i][2]);
                if (i == 0) set.bounds = new Bounds(position, Vector3.zero);
                set.bounds.Encapsulate(position);
            }
            return set;
        }

        public static ProbeVolume Volume(VolumeFiles files, Func<string, string> pathOf, AssetFolder folder)
        {
            var size = new Vector3Int(files.size[0], files.size[1], files.size[2]);
            int count = size.x * size.y * size.z;
            Func<string, int, bool, byte[]> read = (name, textures, floats) =>
            {
                var data = File.ReadAllBytes(pathOf(name));
                if (data.Length != (long)textures * count * (floats ? 16 : 8))
                    throw new KilnException($"{pathOf(name)} is not the size of its volume; export it again.");
                return data;
            };
            byte[] light = read(files.light, Vectors, files.floats), occlusion = read(files.occlusion, 1, false);
            return new ProbeVolume
            {
                origin = new Vector3(files.origin[0], files.origin[1], files.origin[2]),
                spacing = files.spacing,
                size = size,
                texture = Texture(light, files.floats, size, folder),
                probes = new ProbeSet
                {
                    light = Unpack(light, files.floats, count),
                    groups = files.groups
                        .SelectMany(name => Unpack(read(name, Vectors, files.floats), files.floats, count)).ToArray(),
                    occlusion = Enumerable.Range(0, 4 * count).Select(i => Half(occlusion, i)).ToArray(),
                },
            };
        }

        static Texture3D Texture(byte[] light, bool floats, Vector3Int size, AssetFolder folder)
        {
            const int largestSide = 2048;
            if (Math.Max(Math.Max(size.x, size.y), Vectors * size.z) > largestSide)
                throw new KilnException($"A probe volume of {size.x} × {size.y} × {size.z} is too large for a 3D texture. Raise [probes] volume_spacing.");
            var format = floats ? TextureFormat.RGBAFloat : TextureFormat.RGBAHalf;
            var texture = new Texture3D(size.x, size.y, Vectors * size.z, format, false);
            texture.SetPixelData(light, 0);
            texture.Apply(false);
            return folder.SaveTexture(texture, "volume");
        }

        // From SHAr to SHC back to coefficients.
        static float[] Unpack(byte[] data, bool floats, int count)
        {
            Func<int, float> at = index => floats ? BitConverter.ToSingle(data, 4 * index) : Half(data, index);
            var rows = new float[27 * count];
            for (int i = 0; i < 3 * count; i++)
            {
                int probe = i / 3, channel = i % 3, a = 4 * (channel * count + probe), b = a + 4 * 3 * count;
                float c6 = at(b + 2) / 3, c8 = at(4 * (6 * count + probe) + channel);
                new[] { at(a + 3) + c6, at(a + 1), at(a + 2), at(a), at(b), at(b + 1), c6, at(b + 3), c8 }
                    .CopyTo(rows, 9 * i);
            }
            return rows;
        }

        static float Half(byte[] data, int index) => Mathf.HalfToFloat(BitConverter.ToUInt16(data, 2 * index));
    }
}
