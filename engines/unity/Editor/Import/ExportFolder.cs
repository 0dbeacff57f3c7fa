using System;
using System.IO;
using System.Linq;
using System.Text;
using Newtonsoft.Json;

namespace Kiln.Editor
{
    /// <summary>A folder that `kiln export unity` wrote.</summary>
    sealed class ExportFolder
    {
        public const string ManifestName = "manifest.json";
        const int Version = 1;

        public readonly string root;
        public readonly Manifest manifest;
        /// <summary>Changes whenever anything in the export does.</summary>
        public readonly string stamp;
        public readonly DateTime written;
        /// <summary>The folder as each scenario has it, starting with this.</summary>
        public readonly ExportFolder[] scenarios;

        public ExportFolder(string folder) : this(folder, ManifestName)
        {
            scenarios = scenarios.Concat(manifest.scenarios.Skip(1).Select(listed => new ExportFolder(root, Path.GetFileName(listed.manifest)))).ToArray();
            written = scenarios.Max(scenario => scenario.written);
            if (scenarios.Length > 1) stamp = Files.Hash(Encoding.UTF8.GetBytes(string.Concat(scenarios.Select(scenario => scenario.stamp))));
        }

        ExportFolder(string folder, string name)
        {
            root = Path.GetFullPath(folder).TrimEnd(Path.DirectorySeparatorChar);
            scenarios = new[] { this };
            string path = Path.Combine(root, name);
            if (!File.Exists(path)) throw new KilnException($"{root} has no {name}. Choose the folder that `kiln export unity` wrote.");
            written = File.GetLastWriteTimeUtc(path);
            string text = File.ReadAllText(path);
            stamp = Files.Hash(Encoding.UTF8.GetBytes(text));
            manifest = Parse<Manifest>(text, path);
            if (manifest.target != "unity") throw new KilnException($"{root} is not an export for Unity. Run `kiln export unity`, and choose the folder that it writes.");
            if (manifest.version > Version) throw new KilnException($"{root} is from a newer Kiln. Update the package with `kiln export unity-package`.");
        }

        public PageEncoding Encoded =>
            manifest.encoding == "exr" ? PageEncoding.ByUnity :
            manifest.decode == "rgbm" ? PageEncoding.Rgbm :
            manifest.decode == "dldr" ? PageEncoding.DoubleLdr : PageEncoding.Hdr;

        public string[] ScenarioNames => Array.ConvertAll(manifest.scenarios, listed => listed.name);

        /// <summary>This scenario's entry for a chunk or prefab that the first scenario lists.</summary>
        public Entry Own(Entry first)
        {
            var own = manifest.chunks.Concat(manifest.prefabs).FirstOrDefault(entry => entry.id == first.id);
            if (own?.hash != first.hash) throw new KilnException($"The scenarios in {root} disagree about {first.id}. Export it again.");
            return own;
        }

        /// <summary>The full path of a file that a chunk's own file names.</summary>
        public string PathOf(Entry chunk, string name)
        {
            string path = Path.GetFullPath(Path.Combine(root, Path.GetDirectoryName(chunk.file), name));
            if (!path.StartsWith(root + Path.DirectorySeparatorChar, StringComparison.Ordinal))
                throw new KilnException($"{chunk.file} names {name}, which is outside {root}.");
            return path;
        }

        public ChunkFile Chunk(Entry chunk) => Read<ChunkFile>(PathOf(chunk, Path.GetFileName(chunk.file)));

        public static T Read<T>(string path) where T : class => Parse<T>(File.ReadAllText(path), path);

        static T Parse<T>(string text, string path) where T : class
        {
            try
            {
                return Json.Read<T>(text) ?? throw new JsonException("It is empty.");
            }
            catch (JsonException e)
            {
                throw new KilnException($"{path} is damaged; export it again. {e.Message}");
            }
        }
    }
}
