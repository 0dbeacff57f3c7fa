import {
  CompressedCubeTexture, CompressedTexture, type CompressedPixelFormat, CubeTexture, DataTexture, DataUtils,
  FloatType, HalfFloatType, LinearFilter, LinearMipmapLinearFilter, NoColorSpace, RGBAFormat, SRGBColorSpace, Texture,
} from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { decodeContainer } from "./containers.js";
import { all, type Fetch, read } from "./files.js";

/** Decodes a PNG or JPEG to the numbers that it stores. */
export async function decodeImage(response: Response): Promise<ImageBitmap> {
  return createImageBitmap(await response.blob(), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
}

/** Returns what a texture's light must be multiplied by. */
export const gainOf = (texture: Texture): number => texture.userData.gain ?? 1;

/**
 * Returns the power of two that brings RGBA light of any strength well within the range of halves.
 * Many GPUs cannot filter floats.
 */
function gainFor(light: Float32Array[]): number {
  let peak = 0;
  for (const data of light) {
    for (let i = 0; i < data.length; i += 4) peak = Math.max(peak, data[i], data[i + 1], data[i + 2]);
  }
  return peak > 0 && peak < Infinity ? 2 ** (Math.ceil(Math.log2(peak)) - 14) : 1;
}

function toHalves(data: Float32Array, gain: number): Uint16Array {
  const halves = new Uint16Array(data.length);
  for (let i = 0; i < data.length; i++) halves[i] = DataUtils.toHalfFloat(i % 4 === 3 ? data[i] : data[i] / gain);
  return halves;
}

async function decodeEXR(response: Response): Promise<{ data: Float32Array; width: number; height: number }> {
  const parsed = new EXRLoader().setDataType(FloatType).parse(await response.arrayBuffer());
  const [upsideDown, width, height] = [parsed.data as Float32Array, parsed.width!, parsed.height!];
  const data = new Float32Array(upsideDown.length);
  const row = 4 * width;
  for (let y = 0; y < height; y++) data.set(upsideDown.subarray(y * row, (y + 1) * row), (height - 1 - y) * row);
  return { data, width, height };
}

async function decodeLevels(fetch: Fetch, files: URL[], isLight: boolean): Promise<Texture> {
  const extension = files[0].pathname.split(".").pop();
  if (extension === "dds" || extension === "ktx2") {
    const { format, faces: [mipmaps] } = await read(fetch, files[0], decodeContainer);
    return new CompressedTexture(mipmaps, mipmaps[0].width, mipmaps[0].height, format as CompressedPixelFormat);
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

/**
 * Loads one map of a page, with its top row first. Files are its mip levels, or one that holds them all.
 * A map of light has the manifest's decode.
 */
export async function loadMap(fetch: Fetch, files: URL[], decode?: string): Promise<Texture> {
  const texture = await decodeLevels(fetch, files, decode !== undefined);
  // Mips made by the GPU would mix charts with the empty space between them.
  texture.generateMipmaps = texture.flipY = false;
  texture.minFilter = texture.mipmaps.length > 1 ? LinearMipmapLinearFilter : LinearFilter;
  texture.magFilter = LinearFilter;
  texture.colorSpace = decode && decode !== "linear" ? SRGBColorSpace : NoColorSpace;
  texture.name = files[0].pathname;
  texture.needsUpdate = true;
  return texture;
}

export function freeMap(texture: Texture): void {
  texture.dispose();
  for (const level of texture.mipmaps as unknown[]) if (level instanceof ImageBitmap) level.close();
}

/** Loads a reflection probe, of halves, floats or blocks. */
export async function loadCube(fetch: Fetch, file: URL): Promise<Texture> {
  const { format, floats, faces } = await read(fetch, file, decodeContainer);
  const settings = { generateMipmaps: false, flipY: false, needsUpdate: true };
  if (format !== RGBAFormat) {
    const images = faces.map((mipmaps) => ({ ...mipmaps[0], mipmaps }));
    return Object.assign(new CompressedCubeTexture(images, format), settings);
  }
  const gain = floats ? gainFor(faces.map(([{ data }]) => new Float32Array(data.slice().buffer))) : 1;
  const halves = ({ buffer }: Uint8Array<ArrayBuffer>): Uint16Array =>
    floats ? toHalves(new Float32Array(buffer), gain) : new Uint16Array(buffer);
  const [cube, ...mipmaps] = faces[0].map(({ width, height }, level) =>
    new CubeTexture(faces.map((face) => new DataTexture(halves(face[level].data.slice()), width, height))));
  return Object.assign(cube, { mipmaps, type: HalfFloatType, userData: { gain } }, settings);
}
