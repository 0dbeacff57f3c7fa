// Writes the textures here with Basis Universal's encoder, from npm's ktx2-encoder.
import {writeFileSync} from 'node:fs';
import {encodeToKTX2} from 'ktx2-encoder';

// Bands of waves, flat colour and checks, which between them need every kind of run and prediction.
function picture(width, height, {alpha, grey}) {
  const data = new Uint8Array(4 * width * height);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) {
    const wave = k => 128 + 127 * Math.sin(x / (3 + k) + y * y / (90 + 40 * k));
    const rgb = y < 24 ? [0, 1, 2].map(wave) : y < 64 ? [200, 90, 30] : [x % 6 < 3 ? 255 : 0, 3 * y % 256, x];
    data.set([...grey ? [rgb[0], rgb[0], rgb[0]] : rgb, alpha ? wave(5) : 255], 4 * (y * width + x));
  }
  return {width, height, data};
}

const files = {
  'etc1s': [128, 80, {}, {isUASTC: false, generateMipmap: true, qualityLevel: 200}],
  'etc1s-alpha': [37, 22, {alpha: true}, {isUASTC: false}],
  'etc1s-grey': [12, 8, {grey: true}, {isUASTC: false}],
  'uastc': [37, 22, {alpha: true}, {isUASTC: true, needSupercompression: false}],
  'uastc-zstd': [48, 72, {}, {isUASTC: true, needSupercompression: true, generateMipmap: true}],
};
for (const [name, [width, height, kind, options]] of Object.entries(files)) {
  const imageDecoder = async () => picture(width, height, kind);
  writeFileSync(name + '.ktx2', await encodeToKTX2(new Uint8Array(1), {generateMipmap: false, ...options, imageDecoder}));
}
