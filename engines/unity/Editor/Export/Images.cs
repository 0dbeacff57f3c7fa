using System.Collections.Generic;
using System.IO;

namespace Kiln.Editor
{
    /// <summary>A scene file's images. They are named by their content, so the old file's stay whole until the new one is in place.</summary>
    sealed class Images
    {
        readonly string folder;
        readonly HashSet<string> used = new HashSet<string>();

        public Images(string folder)
        {
            this.folder = folder;
        }

        /// <summary>Returns its path from the scene file, which lies beside the folder.</summary>
        public string Add(byte[] data, string extension)
        {
            string name = Files.Hash(data).Substring(0, 16) + extension;
            if (used.Add(name)) Files.Write(Path.Combine(folder, name), data);
            return Path.GetFileName(folder) + "/" + name;
        }

        public void Prune()
        {
            if (!Directory.Exists(folder)) return;
            foreach (string file in Directory.GetFiles(folder))
            {
                if (!used.Contains(Path.GetFileName(file))) Files.Delete(file);
            }
        }
    }
}
