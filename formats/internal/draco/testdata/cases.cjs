// Compresses meshes in many ways with Draco's own encoder, and prints each with what Draco's decoder makes of it.
const draco = require('draco3dgltf');

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

// A grid on a torus. Its last row and column repeat the positions of the first, so a whole one is closed but has seams.
function grid(n, {span = 1, holes = 0, flat = false, extra = 0} = {}) {
  const m = {position: [], normal: [], uv: [], color: [], joints: [], indices: []};
  const add = (i, j, tilt) => {
    const u = 2 * Math.PI * span * (i % (n / span)) / n, v = 2 * Math.PI * span * (j % (n / span)) / n;
    const normal = [Math.cos(u) * Math.cos(v + tilt), Math.sin(v + tilt), Math.sin(u) * Math.cos(v + tilt)];
    m.position.push((3 + Math.cos(v)) * Math.cos(u), Math.sin(v), (3 + Math.cos(v)) * Math.sin(u));
    m.normal.push(...normal);
    m.uv.push(i / n, j / n);
    m.color.push(i * 7 % 256, j * 31 % 256, 200, 255);
    m.joints.push(-i, j * 500);
    return m.uv.length / 2 - 1;
  };
  for (let i = 0; i <= n; i++) for (let j = 0; j <= n; j++) add(i, j, 0);
  for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) {
    const quad = [[i, j], [i, j + 1], [i + 1, j + 1], [i + 1, j]], turn = random() < 0.3 ? 1 : 0;
    for (const face of [[0, 1, 2], [0, 2, 3]]) {
      const tilt = flat && random() < 0.5 ? 6 * random() : 0, corners = face.map(k => quad[(k + turn) % 4]);
      if (random() >= holes) m.indices.push(...corners.map(([a, b]) => tilt ? add(a, b, tilt) : a * (n + 1) + b));
    }
  }
  for (let i = 0; i < 3 * extra; i++) m.indices.push(Math.floor(random() * n * n)); // not a manifold
  return m;
}

const meshes = {
  small: grid(3), torus: grid(24), sheet: grid(9, {span: 0.5}), holes: grid(26, {holes: 0.1}),
  shards: grid(12, {holes: 0.5}), creased: grid(10, {flat: true}), tangle: grid(8, {extra: 40}),
};
const settings = {
  ...Object.fromEntries([0, 1, 3, 5, 7, 10].map(speed => ['speed' + speed, {speed}])),
  bare: {speed: 3, bare: true}, exact: {speed: 5, bits: 0}, fine: {speed: 0, bits: 19}, coarse: {speed: 1, bits: 4},
  sequential: {speed: 3, sequential: true}, metadata: {speed: 5, metadata: true},
};

function encode(E, m, {speed, bits = 12, bare, sequential, metadata}) {
  const builder = new E.MeshBuilder(), mesh = new E.Mesh(), encoder = new E.Encoder(), out = new E.DracoInt8Array();
  const points = m.uv.length / 2;
  builder.AddFacesToMesh(mesh, m.indices.length / 3, new Uint32Array(m.indices));
  builder.AddFloatAttribute(mesh, E.POSITION, points, 3, new Float32Array(m.position));
  if (!bare) {
    builder.AddFloatAttribute(mesh, E.NORMAL, points, 3, new Float32Array(m.normal));
    builder.AddFloatAttribute(mesh, E.TEX_COORD, points, 2, new Float32Array(m.uv));
    builder.AddUInt8Attribute(mesh, E.COLOR, points, 4, new Uint8Array(m.color));
    builder.AddInt16Attribute(mesh, E.GENERIC, points, 2, new Int16Array(m.joints));
  }
  if (metadata) {
    const entries = new E.Metadata();
    new E.MetadataBuilder().AddStringEntry(entries, 'name', 'value');
    builder.AddMetadata(mesh, entries);
    builder.SetMetadataForAttribute(mesh, 1, entries);
  }
  encoder.SetSpeedOptions(speed, speed);
  if (bits) for (const kind of [E.POSITION, E.NORMAL, E.TEX_COORD]) encoder.SetAttributeQuantization(kind, bits);
  if (sequential) encoder.SetEncodingMethod(E.MESH_SEQUENTIAL_ENCODING);
  return Int8Array.from({length: encoder.EncodeMeshToDracoBuffer(mesh, out)}, (_, i) => out.GetValue(i));
}

function decode(D, data) {
  const decoder = new D.Decoder(), mesh = new D.Mesh(), face = new D.DracoInt32Array(), indices = [], attributes = [];
  if (!decoder.DecodeArrayToMesh(data, data.length, mesh).ok()) throw new Error('Draco cannot read its own data');
  for (let i = 0; i < mesh.num_faces(); i++) {
    decoder.GetFaceFromMesh(mesh, i, face);
    indices.push(face.GetValue(0), face.GetValue(1), face.GetValue(2));
  }
  for (let id = 0; id < mesh.num_attributes(); id++) {
    const a = decoder.GetAttributeByUniqueId(mesh, id), size = mesh.num_points() * a.byte_stride(), at = D._malloc(size);
    decoder.GetAttributeDataArrayForAllPoints(mesh, a, a.data_type(), size, at);
    attributes.push(Buffer.from(D.HEAPU8.slice(at, at + size)).toString('base64'));
  }
  return {indices, attributes};
}

Promise.all([draco.createEncoderModule({}), draco.createDecoderModule({})]).then(([E, D]) => {
  const cases = [];
  for (const [shape, mesh] of Object.entries(meshes)) for (const [way, options] of Object.entries(settings)) {
    const data = encode(E, mesh, options);
    cases.push({name: shape + '/' + way, data: Buffer.from(data).toString('base64'), ...decode(D, data)});
  }
  console.log(JSON.stringify(cases));
});
