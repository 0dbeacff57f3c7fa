using System;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Kiln.Editor;

/// <summary>A folder in a file's place stands for a reader on Windows: each makes a rename fail until it goes.</summary>
static class Refusals
{
    public static void ABriefRefusalIsWaitedOut()
    {
        Directory.CreateDirectory("brief/level.glb");
        Task.Delay(100).ContinueWith(_ => Directory.Delete("brief/level.glb"));
        Files.Write("brief/level.glb", new byte[] { 7 });
        Expect.Equal(File.ReadAllBytes("brief/level.glb").Single(), 7, "the file");
    }

    public static void ALastingOneIsToldAndLeavesNothing()
    {
        Directory.CreateDirectory("lasting/level.glb");
        try
        {
            Files.Write("lasting/level.glb", new byte[] { 7 });
        }
        catch (Exception e) when (e is IOException || e is UnauthorizedAccessException)
        {
            Expect.Equal(Directory.GetFiles("lasting").Length, 0, "the files that are left");
            return;
        }
        Expect.That(false, "an error");
    }
}
