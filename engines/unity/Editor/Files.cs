using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text.RegularExpressions;
using System.Threading;

namespace Kiln.Editor
{
    static class Files
    {
        public static string Hash(byte[] data)
        {
            using (var sha = SHA256.Create()) return BitConverter.ToString(sha.ComputeHash(data)).Replace("-", "").ToLowerInvariant();
        }

        /// <summary>Leaves only what is safe in the name of a file on any system, and in a command.</summary>
        public static string SafeName(string name) => Regex.Replace(name, @"[^\w-]|^$", "_");

        /// <summary>Replaces a file whole, unless it has these bytes already. Returns whether it did.</summary>
        public static bool Write(string path, byte[] data)
        {
            if (File.Exists(path) && File.ReadAllBytes(path).SequenceEqual(data)) return false;
            // Both Unity and Kiln pass over a name that starts with a dot.
            string waiting = Path.Combine(Directory.CreateDirectory(Path.GetDirectoryName(path)).FullName, ".unity-" + Path.GetFileName(path) + ".tmp");
            try
            {
                File.WriteAllBytes(waiting, data);
                if (File.Exists(path)) Patiently(() => File.Replace(waiting, path, null));
                else Move(waiting, path);
            }
            finally
            {
                File.Delete(waiting);
            }
            return true;
        }

        public static void Move(string from, string to) => Patiently(() => File.Move(from, to));

        public static void Delete(string path) => Patiently(() => File.Delete(path));

        // Windows refuses to replace, rename or delete a file while Kiln reads it, so try for about two seconds.
        static void Patiently(Action step)
        {
            for (int milliseconds = 1; milliseconds <= 1024; milliseconds *= 2)
            {
                try
                {
                    step();
                    return;
                }
                catch (Exception e) when (e is IOException || e is UnauthorizedAccessException)
                {
                    Thread.Sleep(milliseconds);
                }
            }
            step();
        }
    }
}
