using System;
using System.Diagnostics;
using System.IO;
using Kiln.Editor;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.Rendering;
using static Stage;
using Object = UnityEngine.Object;

/// <summary>A scene is edited beside a watch, and shows light long before an export has it.</summary>
static class Live
{
    // A built-in point light of range 4 and linear intensity 1, 2 m above.
    const float Below = 1 / (1 + 25 * 0.25f);

    static MeshRenderer floor, cart;
    static Light lamp;
    static Process watch;
    static int objects;

    static void Until(string kind)
    {
        while (!watch.StandardOutput.ReadLine().Contains($"\"event\":\"{kind}\"")) { }
        Wait();
    }

    static void ExpectTheLampAt(float x)
    {
        Expect.Near(Shown(floor, V(x, 0, 5)), lamp.color.linear * Below, 0.03f, "the light below the lamp");
        Expect.Near(Shown(floor, V(20 - x, 0, 5)).r, 0, 0.001f, "the light at the other end");
        Expect.Equal(PagesLoaded, 1, "the number of pages");
    }

    public static void TheExportLands()
    {
        GraphicsSettings.lightsUseLinearIntensity = true;
        NameScene("Assets/Hall.unity");
        floor = Thing("Floor", Floor(8), V(10, 0, 4));
        cart = Thing("Cart", Cube(0.1f), V(13, 1, 6));
        cart.receiveGI = ReceiveGI.LightProbes;
        lamp = Lamp("Lamp", LightType.Point, V(7, 2, 5), 1);
        lamp.range = 4;
        lamp.color = new Color(1, 0.8f, 0.5f);
        KilnMenu.ExportOpenScenes();
        Configure("Hall", "[probes]\nspacing = 2\n[trace]\nsamples = 8\n");
        watch = Process.Start(new ProcessStartInfo(Baker.Program, "watch --json --threads=1")
        {
            WorkingDirectory = "Kiln/Hall", UseShellExecute = false, RedirectStandardOutput = true,
        });
        AppDomain.CurrentDomain.ProcessExit += (sender, e) => watch.Kill();
        Until("idle");
        ExpectTheLampAt(7);
        objects = Object.Alive.Count;
    }

    public static void AMovedLampShowsBeforeItIsBaked()
    {
        string stamp = new ExportFolder("Kiln/Hall/export/unity").stamp, settings = "Kiln/Hall/kiln.toml";
        float dark = Fed(cart).Evaluate(Vector3.up).r;
        File.WriteAllText(settings, File.ReadAllText(settings)
            .Replace("samples = 8", "samples = 65536").Replace("texels_per_meter = 8", "texels_per_meter = 16"));
        lamp.transform.localPosition = V(13, 2, 5);
        EditorSceneManager.SaveOpenScenes();
        while (Shown(floor, V(13, 0, 5)).r < Below / 2 || Shown(floor, V(7, 0, 5)).r > Below / 2) Until("live");
        ExpectTheLampAt(13);
        Expect.That(Fed(cart).Evaluate(Vector3.up).r > dark + 0.01f, "the probes to follow");
        Expect.Equal(new ExportFolder("Kiln/Hall/export/unity").stamp, stamp, "the export");
    }

    public static void PlayModeHasTheImportedLight()
    {
        Application.isPlaying = true;
        Wait();
        ExpectTheLampAt(7);
        Expect.Equal(Object.Alive.Count, objects, "the number of objects");
        EditorApplication.ExitPlaymode();
        Wait();
        ExpectTheLampAt(13);
    }

    public static void TheSceneViewIsTheFocus()
    {
        SceneView.lastActiveSceneView = new SceneView { camera = Add<Camera>("View", V(1, 2.5f, 3)) };
        Wait();
        Expect.Equal(File.ReadAllText("Kiln/Hall/.kiln/focus"), "-1.00,2.50,3.00", "the focus");
    }

    public static void TheNextExportTakesOver()
    {
        string settings = "Kiln/Hall/kiln.toml";
        File.WriteAllText(settings, File.ReadAllText(settings).Replace("65536", "8").Replace("= 16", "= 6"));
        Until("idle");
        ExpectTheLampAt(13);
        Expect.That(AssetDatabase.Contains(LightmapSettings.lightmaps[floor.lightmapIndex].lightmapColor), "an asset");
    }
}
