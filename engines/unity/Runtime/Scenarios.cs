using System;
using System.Collections.Generic;
using System.Linq;

namespace Kiln
{
    /// <summary>Chooses the scenario that every loaded bake shows, or a blend of two.</summary>
    public static class Scenarios
    {
        static string from, to;
        static float share;

        internal static int Version { get; private set; }

        /// <summary>The scenarios of all that is loaded.</summary>
        public static string[] Names => KilnLighting.Loaded.Where(lighting => lighting.bake != null)
            .SelectMany(lighting => lighting.bake.scenarios)
            .Concat(KilnLights.Loaded.SelectMany(lights => lights.scenarios)).Distinct().ToArray();

        public static void Show(string name) => Blend(name, name, 0);

        /// <summary>Fades from one at 0 to the other at 1. A bake that lacks one shows its first in that one's place.</summary>
        public static void Blend(string from, string to, float share)
        {
            if (!(share >= 0 && share <= 1)) throw new ArgumentException($"A blend goes from 0 to 1, and not to {share}.");
            // With nothing loaded, the names are not known yet.
            if (KilnLighting.Loaded.Count + KilnLights.Loaded.Count > 0)
            {
                var names = Names;
                string known = names.Length == 0 ? "none" : string.Join(", ", names);
                foreach (string name in new[] { from, to }.Except(names))
                    throw new ArgumentException($"There is no scenario \"{name}\". What is loaded has {known}.");
            }
            Set(from, to, share);
        }

        /// <summary>Shows the first scenario of each bake.</summary>
        public static void Reset() => Set(null, null, 0);

        /// <summary>Which of some scenarios are shown, by index, with the larger share first.</summary>
        internal static List<KeyValuePair<int, float>> Among(string[] names)
        {
            int a = Math.Max(Array.IndexOf(names, from), 0), b = Math.Max(Array.IndexOf(names, to), 0);
            var shares = new Dictionary<int, float> { [a] = 1 - share };
            shares[b] = a == b ? 1 : share;
            return shares.Where(pair => pair.Value > 0).OrderByDescending(pair => pair.Value).ToList();
        }

        static void Set(string first, string second, float blend)
        {
            if (first == from && second == to && blend == share) return;
            from = first;
            to = second;
            share = blend;
            Version++;
            KilnLighting.RefreshAll();
            foreach (var lights in KilnLights.Loaded) lights.Apply();
        }
    }

    /// <summary>One scenario's part in the light that is shown.</summary>
    struct Share
    {
        public KilnBake bake;
        public float weight;
    }
}
