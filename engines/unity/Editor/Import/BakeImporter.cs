using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Makes or updates the KilnBake of a chunk, with its textures beside it.</summary>
    static class BakeImporter
    {
        // The brightest light that Unity's decoders give, in a linear project.
        public const float RgbmRange = 34.493242f, DoubleLdrRange = 4.59482f;

        /// <param name="identity">Gives the ID by which a KilnLighting's targets know a node.</param>
        public static KilnBake Import(ExportFolder export, Entry entry, bool ofPrefab, ChunkFile chunk, Func<Node, string> identity, AssetFolder folder)
        {
            var others = export.scenarios.Skip(1).Select((scenario, i) =>
            {
                var own = scenario.Own(entry);
                return Import(scenario, own, ofPrefab, scenario.Chunk(own), identity, folder.Folder($"scenario-{i + 2}"));
            }).ToArray();
            var names = others.Length > 0 || export.manifest.scenarios.Length == 1 ? export.ScenarioNames : new string[0];
            var bake = AssetDatabase.LoadAssetAtPath<KilnBake>(folder.Keep("Light.asset"));
            if (bake != null && bake.hash == entry.hash && bake.groups.SequenceEqual(export.manifest.groups) && bake.pages.All(page => page.color != null) &&
                bake.scenarios.SequenceEqual(names) && bake.others.SequenceEqual(others)) return bake;
            CheckRange(export);

            Func<string, string> pathOf = name => export.PathOf(entry, name);
            var pages = chunk.pages.Select(page => Page(page, export.manifest.groups, pathOf, folder)).ToArray();
            var probes = chunk.probes == null ? new ProbeSet() : ProbeImporter.Probes(pathOf(chunk.probes));
            var volume = chunk.volume == null ? new ProbeVolume() : ProbeImporter.Volume(chunk.volume, pathOf, folder);
            var reflections = chunk.reflections.Select(reflection => new KilnBake.Reflection
            {
                id = reflection.Key,
                cubemap = folder.SaveTexture(new Ktx2(pathOf(reflection.cubemap)).ToCubemap(), Path.GetFileNameWithoutExtension(reflection.cubemap)),
            }).ToArray();
            var vertexLight = chunk.vertex_light == null ? new Color[0] : VertexLight(pathOf(chunk.vertex_light), chunk);

            // It is changed in place, so that what refers to it still does.
            if (bake == null) bake = folder.Save(ScriptableObject.CreateInstance<KilnBake>(), "Light");
            bake.hash = entry.hash;
            bake.encoding = chunk.pages.Any(page => page.floats) ? PageEncoding.Hdr : export.Encoded;
            bake.peak = chunk.pages.Select(page => page.peak).DefaultIfEmpty().Max();
            bake.ofPrefab = ofPrefab;
            bake.bounds = entry.bounds.ToUnity();
            bake.groups = export.manifest.groups;
            bake.pages = pages;
            bake.probes = probes;
            bake.volume = volume;
            bake.reflections = reflections;
            bake.vertexLight = vertexLight;
            bake.scenarios = names;
            bake.others = others;
            bake.regions = chunk.renderers.Concat(chunk.unmapped.Where(node => node.IsLit)).Select(node => new KilnBake.Region
            {
                id = identity(node),
                page = node.page,
                scaleOffset = new Vector4(node.scale_offset[0], node.scale_offset[1], node.scale_offset[2], node.scale_offset[3]),
                firstVertex = (node.vertex_light?.offset ?? 0) / VertexRows.RowBytes,
                vertices = node.vertex_light?.vertices ?? 0,
            }).ToArray();
            EditorUtility.SetDirty(bake);
            folder.Prune();
            return bake;
        }

        static KilnBake.Page Page(PageFiles files, string[] groups, Func<string, string> pathOf, AssetFolder folder)
        {
            if (files.shadow_distance != null) throw new KilnException("Unity's shaders cannot read shadow distances. Set [maps] shadowmask = \"visibility\".");
            Func<string, bool, Texture2D> import = (name, isLight) =>
                name == null ? null : PageImporter.Import(pathOf(name), isLight, files, folder);
            return new KilnBake.Page
            {
                color = import(files.color, true),
                direction = import(files.direction, false),
                shadowmask = import(files.shadowmask, false),
                groups = files.groups.Count == 0 ? new Texture2D[0] : groups.Select(group => files.groups.ContainsKey(group) ? import(files.groups[group], true) : null).ToArray(),
            };
        }

        static Color[] VertexLight(string path, ChunkFile chunk)
        {
            byte[] bytes = File.ReadAllBytes(path);
            if (chunk.unmapped.Select(node => node.vertex_light).Any(rows => rows != null && rows.offset + (long)VertexRows.RowBytes * rows.vertices > bytes.Length))
                throw new KilnException($"{path} is cut short; export it again.");
            Func<int, int, float> number = (row, channel) => BitConverter.ToSingle(bytes, VertexRows.RowBytes * row + 4 * channel);
            return Enumerable.Range(0, bytes.Length / VertexRows.RowBytes).Select(row => new Color(number(row, 0), number(row, 1), number(row, 2))).ToArray();
        }

        static void CheckRange(ExportFolder export)
        {
            float fixedRange = export.Encoded == PageEncoding.Rgbm ? RgbmRange : export.Encoded == PageEncoding.DoubleLdr ? DoubleLdrRange : 0;
            if (fixedRange > 0 && Math.Abs(export.manifest.range / fixedRange - 1) > 0.01f)
                throw new KilnException($"The export has a range of {export.manifest.range}, and Unity decodes with {fixedRange}. Take range out of its profile.");
        }
    }
}
