// Prints the pixels of each file, in base64, as Basis Universal's transcoder gives them. three.js ships it.
const fs = require('fs'), [three, ...files] = process.argv.slice(2), folder = three + '/examples/jsm/libs/basis/';
const load = new Function('require', '__dirname', fs.readFileSync(folder + 'basis_transcoder.js') + ';return BASIS');
load(require, folder)({wasmBinary: fs.readFileSync(folder + 'basis_transcoder.wasm')}).then(basis => {
  basis.initializeBasis();
  console.log(JSON.stringify(files.map(path => {
    const rgba32 = 13, file = new basis.KTX2File(new Uint8Array(fs.readFileSync(path)));
    const pixels = new Uint8Array(4 * file.getWidth() * file.getHeight());
    if (!file.startTranscoding() || !file.transcodeImage(pixels, 0, 0, 0, rgba32, 0, -1, -1)) throw new Error(path);
    return Buffer.from(pixels).toString('base64');
  })));
});
