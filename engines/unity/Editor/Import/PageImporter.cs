using System.IO;
using UnityEditor;
using UnityEngine;

namespace Kiln.Editor
{
    /// <summary>Makes a texture asset of one image of a page.</summary>
    static class PageImporter
    {
        const int LargestPage = 8192;

        /// <param name="isLight">Whether it holds light, rather than directions or shadows.</param>
        public static Texture2D Import(string file, bool isLight, PageFiles page, AssetFolder folder)
        {
            string extension = Path.GetExtension(file);
            if (extension != ".exr" && extension != ".png") return folder.SaveTexture(new Ktx2(file).ToTexture(), Path.GetFileNameWithoutExtension(file));

            string asset = folder.Copy(file);
            var importer = (TextureImporter)AssetImporter.GetAtPath(asset);
            // Settings are made once, so that those which a user changes afterwards stay.
            bool mips = page.levels > 1, pastHalves = isLight && page.floats;
            string made = "Kiln" + (mips ? ", with mips" : "") + (pastHalves ? ", in floats" : "");
            if (importer.userData != made)
            {
                // The Lightmap type encodes for the player, which a PNG has had done already. None of its encodings
                // holds more than halves do.
                bool encode = extension == ".exr" && isLight && !pastHalves;
                importer.textureType = encode ? TextureImporterType.Lightmap : TextureImporterType.Default;
                importer.sRGBTexture = isLight && !pastHalves;
                var platform = importer.GetDefaultPlatformTextureSettings();
                platform.format = pastHalves ? TextureImporterFormat.RGBAFloat : TextureImporterFormat.Automatic;
                importer.SetPlatformTextureSettings(platform);
                // Compression would reopen seams where no gate sees them. An export in bc6h or ASTC is measured.
                importer.textureCompression = TextureImporterCompression.Uncompressed;
                importer.alphaIsTransparency = false;
                importer.npotScale = TextureImporterNPOTScale.None;
                importer.maxTextureSize = LargestPage;
                importer.mipmapEnabled = mips;
                importer.wrapMode = TextureWrapMode.Clamp;
                importer.userData = made;
                importer.SaveAndReimport();
            }
            return AssetDatabase.LoadAssetAtPath<Texture2D>(asset);
        }
    }
}
