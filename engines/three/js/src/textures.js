import { CompressedCubeTexture, CompressedTexture, CubeTexture, DataTexture, DataUtils, FloatType, HalfFloatType, LinearFilter, LinearMipmapLinearFilter, NoColorSpace, RGBAFormat, SRGBColorSpace, Texture, } from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { decodeContainer } from "./containers.js";
import { all, read } from "./files.js";
export async function decodeImage(response) {
    return createImageBitmap(await response.blob(), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
}
export const gainOf = (texture) => texture.userData.gain ?? 1;
function gainFor(light) {
    let peak = 0;
    for (const data of light) {
        for (let i = 0; i < data.length; i += 4)
            peak = Math.max(peak, data[i], data[i + 1], data[i + 2]);
    }
    return peak > 0 && peak < Infinity ? 2 ** (Math.ceil(Math.log2(peak)) - 14) : 1;
}
function toHalves(data, gain) {
    const halves = new Uint16Array(data.length);
    for (let i = 0; i < data.length; i++)
        halves[i] = DataUtils.toHalfFloat(i % 4 === 3 ? data[i] : data[i] / gain);
    return halves;
}
async function decodeEXR(response) {
    const parsed = new EXRLoader().setDataType(FloatType).parse(await response.arrayBuffer());
    const [upsideDown, width, height] = [parsed.data, parsed.width, parsed.height];
    const data = new Float32Array(upsideDown.length);
    const row = 4 * width;
    for (let y = 0; y < height; y++)
        data.set(upsideDown.subarray(y * row, (y + 1) * row), (height - 1 - y) * row);
    return { data, width, height };
}
async function decodeLevels(fetch, files, isLight) {
    const extension = files[0].pathname.split(".").pop();
    if (extension === "dds" || extension === "ktx2") {
        const { format, faces: [mipmaps] } = await read(fetch, files[0], decodeContainer);
        return new CompressedTexture(mipmaps, mipmaps[0].width, mipmaps[0].height, format);
    }
    if (extension === "exr") {
        const levels = await all(files.map((file) => read(fetch, file, decodeEXR)));
        const gain = isLight ? gainFor([levels[0].data]) : 1;
        const mipmaps = levels.map((level) => ({ ...level, data: toHalves(level.data, gain) }));
        const texture = new DataTexture(mipmaps[0].data, mipmaps[0].width, mipmaps[0].height, RGBAFormat, HalfFloatType);
        return Object.assign(texture, { mipmaps, userData: { gain } });
    }
    const mipmaps = await all(files.map((file) => read(fetch, file, decodeImage)));
    return Object.assign(new Texture(mipmaps[0]), { mipmaps });
}
export async function loadMap(fetch, files, decode) {
    const texture = await decodeLevels(fetch, files, decode !== undefined);
    texture.generateMipmaps = texture.flipY = false;
    texture.minFilter = texture.mipmaps.length > 1 ? LinearMipmapLinearFilter : LinearFilter;
    texture.magFilter = LinearFilter;
    texture.colorSpace = decode && decode !== "linear" ? SRGBColorSpace : NoColorSpace;
    texture.name = files[0].pathname;
    texture.needsUpdate = true;
    return texture;
}
export function freeMap(texture) {
    texture.dispose();
    for (const level of texture.mipmaps)
        if (level instanceof ImageBitmap)
            level.close();
}
export async function loadCube(fetch, file) {
    const { format, floats, faces } = await read(fetch, file, decodeContainer);
    const settings = { generateMipmaps: false, flipY: false, needsUpdate: true };
    if (format !== RGBAFormat) {
        const images = faces.map((mipmaps) => ({ ...mipmaps[0], mipmaps }));
        return Object.assign(new CompressedCubeTexture(images, format), settings);
    }
    const gain = floats ? gainFor(faces.map(([{ data }]) => new Float32Array(data.slice().buffer))) : 1;
    const halves = ({ buffer }) => floats ? toHalves(new Float32Array(buffer), gain) : new Uint16Array(buffer);
    const [cube, ...mipmaps] = faces[0].map(({ width, height }, level) => new CubeTexture(faces.map((face) => new DataTexture(halves(face[level].data.slice()), width, height))));
    return Object.assign(cube, { mipmaps, type: HalfFloatType, userData: { gain } }, settings);
}
