import { RGB_BPTC_UNSIGNED_Format, RGBA_ASTC_4x4_Format, RGBAFormat } from "three";
import { DDSLoader } from "three/addons/loaders/DDSLoader.js";
const [halves, floats, bc6h, firstLDR, firstHDR] = [97, 109, 143, 157, 1000066000];
export async function decodeContainer(response) {
    const bytes = await response.arrayBuffer();
    const start = new TextDecoder("latin1").decode(bytes.slice(0, 7));
    if (start === "«KTX 20")
        return decodeKTX2(bytes);
    if (start.startsWith("DDS "))
        return decodeDDS(bytes);
    throw new Error("it is neither a KTX2 nor a DDS texture");
}
function decodeDDS(bytes) {
    const { mipmaps, mipmapCount, format, isCubemap } = new DDSLoader().parse(bytes, true);
    if (mipmaps.length === 0)
        throw new Error("three.js cannot read its format");
    const faces = Array.from({ length: isCubemap ? 6 : 1 }, (_, f) => mipmaps.slice(f * mipmapCount, (f + 1) * mipmapCount));
    return { format: format, faces };
}
function decodeKTX2(bytes) {
    const word = (at) => new DataView(bytes).getUint32(at, true);
    const [format, width, height, faceCount, levelCount, supercompression] = [12, 20, 24, 36, 40, 44].map(word);
    if (supercompression !== 0 || (faceCount !== 1 && faceCount !== 6) || levelCount < 1 || levelCount > 16)
        throw new Error("it is not a texture of Kiln's");
    const faces = Array.from({ length: faceCount }, (_, face) => Array.from({ length: levelCount }, (_, level) => {
        const [start, size] = [word(80 + 24 * level), word(88 + 24 * level) / faceCount];
        return { data: new Uint8Array(bytes, start + face * size, size), width: Math.max(width >> level, 1), height: Math.max(height >> level, 1) };
    }));
    return { format: formatOf(format), floats: format === floats, faces };
}
function formatOf(vkFormat) {
    if (vkFormat === halves || vkFormat === floats)
        return RGBAFormat;
    if (vkFormat === bc6h)
        return RGB_BPTC_UNSIGNED_Format;
    const block = vkFormat >= firstHDR ? vkFormat - firstHDR : (vkFormat - firstLDR) >> 1;
    if (block < 0 || block >= 14)
        throw new Error(`its format, ${vkFormat}, is neither BC6H nor ASTC`);
    return (RGBA_ASTC_4x4_Format + block);
}
