using System.Collections.Generic;
using System.Text;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Puts meshes with Kiln's lightmap UVs on filters, and takes them off again. The user's meshes are never changed.</summary>
    sealed class MeshBinder
    {
        readonly AssetFolder folder;
        readonly Dictionary<Mesh, string> fingerprints = new Dictionary<Mesh, string>();
        readonly Dictionary<(byte[], int), MeshLayout> layouts = new Dictionary<(byte[], int), MeshLayout>();
        readonly Dictionary<(Mesh, string), Mesh> unwrapped = new Dictionary<(Mesh, string), Mesh>();
        readonly Dictionary<string, Mesh> saved = new Dictionary<string, Mesh>();

        public MeshBinder(AssetFolder folder)
        {
            this.folder = folder;
        }

        /// <summary>Whether the filter's mesh is the one that was baked.</summary>
        public bool Matches(MeshFilter filter, Origin origin)
        {
            var source = KilnSourceMesh.Of(filter);
            if (!fingerprints.ContainsKey(source)) fingerprints[source] = Geometry.Of(source).Fingerprint();
            return fingerprints[source] == origin.fingerprint;
        }

        /// <summary>Returns false, and changes nothing, if the layout has only a part of the mesh.</summary>
        public bool Bind(MeshFilter filter, Origin origin, byte[] uvs)
        {
            var source = KilnSourceMesh.Of(filter);
            var entry = (uvs, origin.offset);
            if (!layouts.ContainsKey(entry)) layouts[entry] = new MeshLayout(uvs, origin);
            var layout = layouts[entry];
            var backs = new Backs(filter.GetComponent<MeshRenderer>());
            string variant = layout.hasBacks ? layout.hash + backs.Key : layout.hash;
            var key = (source, variant);
            if (!unwrapped.ContainsKey(key))
                unwrapped[key] = layout.Covers(source) ? Unwrap(source, layout, backs, variant) : null;
            if (unwrapped[key] == null) return false;
            if (unwrapped[key] == source)
            {
                Restore(filter);
                return true;
            }
            var record = Edits.Ensure<KilnSourceMesh>(filter.gameObject);
            record.source = source;
            record.fingerprint = origin.fingerprint;
            record.unwrapped = filter.sharedMesh = unwrapped[key];
            Edits.Changed(record);
            Edits.Changed(filter);
            return true;
        }

        public static void Restore(MeshFilter filter)
        {
            var record = filter.GetComponent<KilnSourceMesh>();
            if (record == null) return;
            filter.sharedMesh = KilnSourceMesh.Of(filter);
            Edits.Changed(filter);
            Edits.Remove(record);
        }

        /// <summary>Takes a scene's mesh off a copy of a prefab that has since been given its own light.</summary>
        public static void LeaveToPrefab(KilnSourceMesh record)
        {
            if (!PrefabUtility.IsAddedComponentOverride(record)) return;
            PrefabUtility.RevertObjectOverride(record.GetComponent<MeshFilter>(), InteractionMode.AutomatedAction);
            Edits.Remove(record);
        }

        Mesh Unwrap(Mesh source, MeshLayout layout, Backs backs, string variant)
        {
            if (layout.IsAlreadyOn(source)) return source;
            // A copy is named by all that it is made from, so one that exists is current. A mesh inside a scene has no version.
            string path = AssetDatabase.GetAssetPath(source), version = AssetDatabase.Contains(source) ? AssetDatabase.GetAssetDependencyHash(path).ToString() : "";
            string name = Files.SafeName(source.name) + "-" + Files.Hash(Encoding.UTF8.GetBytes(Contents.IdOf(source) + version + variant)).Substring(0, 12);
            if (saved.ContainsKey(name)) return saved[name];
            var copy = version == "" ? null : AssetDatabase.LoadAssetAtPath<Mesh>(folder.Keep(name + ".asset"));
            if (copy == null) copy = folder.Save(new MeshUnwrapper(source, layout, backs).Copy(), name);
            return saved[name] = copy;
        }
    }
}
