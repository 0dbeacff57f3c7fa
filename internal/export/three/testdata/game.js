// The package as a game uses it. Each export is a test, which fails by throwing.
import * as THREE from "three";
import { Streamer, World } from "kiln-three";

function expect(holds, message) {
  if (!holds) throw new Error(message);
}
const same = (got, want) => expect(JSON.stringify(got) === JSON.stringify(want), `got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
const refused = (promise, words) => promise.then(() => expect(false, `no error of "${words}"`), (e) => expect(e.message.includes(words), e.message));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const apart = (got, want) => sum(want.map((w, i) => Math.abs(w - got[i]))) / sum(want.map(Math.abs));
const at = (...xyz) => new THREE.Vector3(...xyz);

// What is on the GPU is counted where WebGL makes and deletes it, not by three.js.
const canvas = document.createElement("canvas");
const context = canvas.getContext("webgl2");
const alive = { Texture: new Set(), Buffer: new Set() };
for (const [kind, set] of Object.entries(alive)) {
  const [create, remove] = [context[`create${kind}`].bind(context), context[`delete${kind}`].bind(context)];
  context[`create${kind}`] = () => ((made) => (set.add(made), made))(create());
  context[`delete${kind}`] = (made) => (set.delete(made), remove(made));
}
const onGPU = () => ({ textures: alive.Texture.size, buffers: alive.Buffer.size });
const renderer = new THREE.WebGLRenderer({ canvas, context });
const film = new THREE.WebGLRenderTarget(48, 48, { type: THREE.FloatType });
renderer.setRenderTarget(film);

function draw(world, from = [8, 14, 14], to = [8, 0, 4], fov = 50) {
  const camera = new THREE.PerspectiveCamera(fov);
  camera.position.set(...from);
  camera.lookAt(...to);
  renderer.render(world.root, camera);
}

function picture(...view) {
  const pixels = new Float32Array(4 * 48 * 48);
  draw(...view);
  renderer.readRenderTargetPixels(film, 0, 0, 48, 48, pixels);
  return [...pixels].filter((_, i) => i % 4 < 3);
}

function colour(...view) {
  const pixels = picture(...view);
  return [0, 1, 2].map((c) => sum(pixels.filter((_, i) => i % 3 === c)) / (48 * 48));
}

const files = new Map();
async function remembered(url) {
  if (!files.has(url)) files.set(url, fetch(url).then((response) => response.blob()).then(async (blob) => [blob, await blob.arrayBuffer()]));
  const [blob, bytes] = await files.get(url);
  return { ok: true, arrayBuffer: async () => bytes.slice(0), blob: async () => blob, json: async () => JSON.parse(new TextDecoder().decode(bytes)) };
}

const open = (options, folder = "baked") => World.open(`/yard/${folder}/manifest.json`, { fetch: remembered, ...options });

const edited = (edit) => ({
  matt: true,
  async fetch(url) {
    const response = await remembered(url);
    if (!url.endsWith("manifest.json")) return response;
    const manifest = await response.json();
    edit(manifest);
    return Response.json(manifest);
  },
});

// Compiling shaders for the CPU is most of what these tests cost, so they draw matt where they can.
// A world that has been drawn stays, so that three.js keeps its compiled shaders.
async function whole(...args) {
  const world = await open(...args);
  const streamer = new Streamer(world, { radius: 100 });
  streamer.update(at());
  await streamer.settled();
  same(world.root.children.filter((child) => child.isGroup).length, 4);
  return world;
}

// Every round loads, draws and frees a chunk and two copies. One in ten has all their files; for speed, the rest have meshes, images and colour.
export async function leaks(rounds) {
  let [spoil, full] = [false, true];
  async function fetch(url) {
    if (spoil && url.endsWith("probes.json")) throw new Error("spoilt");
    const response = await remembered(url);
    if (full || !url.endsWith("chunk.json")) return response;
    const { mesh, renderers, unmapped, pages } = await response.json();
    return { ok: true, json: async () => ({ mesh, renderers, unmapped, pages: pages.map(({ color }) => ({ color })) }) };
  }
  film.viewport.set(0, 0, 1, 1);
  for (full of [true, false]) draw(await whole({ fetch }));
  const world = await open({ fetch });
  const before = onGPU();
  for (let round = 0; round < rounds; round++) {
    full = round % 10 === 0;
    const chunk = round % 20 < 2 ? "0_0" : "1_0";
    if (round % 50 === 10) {
      const hasty = world.chunk(chunk);
      hasty.release();
      await hasty.ready;
      spoil = true;
      await refused(world.prefab("hut").ready, "probes.json: spoilt");
      spoil = false;
    }
    const holds = [world.chunk(chunk), world.placement("Turned"), world.prefab("hut", new THREE.Matrix4().setPosition(4, 0, 4))];
    await Promise.all(holds.map((hold) => hold.ready));
    draw(world);
    expect(onGPU().textures >= before.textures + (full ? 6 : 3), `round ${round} drew with ${onGPU().textures - before.textures} textures`);
    if (round % 50 === 20) await world.reload().then(() => draw(world));
    for (let i = 0; i < 3; i++) holds[(round + i) % 3].release();
    same(onGPU(), before);
    same(world.root.children, [world.sun]);
  }
  film.viewport.set(0, 0, 48, 48);

  const [loaded, loading] = [world.chunk("0_0"), world.chunk("1_0")];
  await loaded.ready.then(() => draw(world));
  world.dispose();
  await loading.ready;
  same(onGPU(), before);
}

export async function sharing() {
  const world = await open({ matt: true });
  const holds = [world.chunk("0_0"), world.chunk("0_0"), world.prefab("hut")];
  const [first, second] = await Promise.all(holds.map((hold) => hold.ready));
  expect(first === second, "a chunk that is held twice is drawn twice");
  const [alone, used] = [picture(world), onGPU()];
  const more = [1, 2, 3, 4].map((i) => world.prefab("hut", new THREE.Matrix4().setPosition(3 * i, 0, 4)));
  await Promise.all(more.map((hold) => hold.ready));
  expect(apart(picture(world), alone) > 0.1, "the copies do not show");
  same(onGPU(), used);
  for (const hold of [...more, holds[0], holds[0]]) hold.release();
  same(apart(picture(world), alone), 0);
  await refused(world.chunk("9_9").ready, 'no chunk "9_9"');
  await refused(world.prefab("shed").ready, 'no prefab "shed"');
  await refused(open({}, "unity"), 'use "kiln export gltf"');
}

export async function copiesLamps() {
  // The ground has neither light nor shadows of a lamp that the game brings. Here it is in the sun's shadow, on the same channel.
  const seen = [];
  for (const change of [{ intensity: 0 }, { mode: "realtime" }, { mode: "shadowmask", channel: 0 }, { mode: "subtractive", channel: 0 }]) {
    const world = await open(edited(({ prefabs }) => Object.assign(prefabs.find(({ name }) => name === "hut").lights[0], change)));
    await Promise.all([world.chunk("0_0").ready, world.prefab("hut", new THREE.Matrix4().setPosition(5, 0, 4)).ready]);
    seen.push(colour(world, [3, 0.5, 5.6], [3, 0, 5.57], 1));
  }
  expect(apart(seen[0], seen[1]) > 0.01, "the lamp adds nothing");
  same(seen.slice(2), [seen[1], seen[1]]);

  // A copy that the game scales has its lamp as the baker would scale it.
  const baked = picture(await whole({ matt: true }));
  const world = await whole(edited((manifest) => (manifest.lights = manifest.lights.filter(({ placement }) => placement !== "Mirrored"))));
  const dark = apart(picture(world), baked);
  const placed = world.root.getObjectByName("Mirrored");
  placed.visible = false;
  await world.prefab("hut", placed.matrix).ready;
  const lit = apart(picture(world), baked);
  expect(lit < dark / 3, `the picture is off by ${dark} without the lamp, and by ${lit} with it`);
  return [dark, lit];
}

export async function streaming() {
  let spoil = true;
  const errors = [];
  const world = await open({ matt: true, fetch: (url) => (spoil && url.includes("0_0/mesh") ? { ok: false, status: 404 } : remembered(url)) });
  const streamer = new Streamer(world, { radius: 2, margin: 1, onError: (error) => errors.push(error.message) });
  world.root.position.x = 100;
  const heldAt = async (x) => {
    streamer.update(at(100 + x, 0, 1));
    await streamer.settled();
    return world.root.children.map((child) => child.name).filter(Boolean).sort();
  };
  same([await heldAt(1), await heldAt(2), errors], [[], [], ["cannot load /yard/baked/chunks/0_0/mesh.glb: the server answers 404"]]);
  spoil = false;
  await world.reload([]);
  same(await heldAt(5.5), ["0_0"]);
  same(await heldAt(6.5), ["0_0", "1_0"]);
  same(await heldAt(5.5), ["0_0", "1_0"]);
  const before = picture(world, [108, 14, 14], [108, 0, 4]);
  spoil = true;
  await refused(world.reload(), "404");
  same(apart(picture(world, [108, 14, 14], [108, 0, 4]), before), 0);
  same(await heldAt(12), ["1_0", "Turned"]);
  streamer.dispose();
  same(world.root.children, [world.sun]);
}

// Each case is what kiln probe printed, with the same lights added.
export async function probes(cases) {
  const world = await whole();
  for (const { position, sh, occlusion } of cases) {
    const point = at(...position);
    const probe = world.probeAt(point).addAmbient([0.01, 0.02, 0.03]).addDirectional(at(1, 2, 0), [0.1, 0, 0.2]).addPoint(at(5, 3, 1).sub(point), [0, 2, 1], 9);
    expect(apart(probe.light, sh) < 1e-3 && apart([1, ...probe.occlusion], [1, ...occlusion]) < 1e-3, `at ${position}: ${JSON.stringify([probe, sh, occlusion])}`);
  }
}

export async function groups() {
  const world = await whole({ matt: true });
  const under = (tint) => (world.setGroup("lamps", tint), [picture(world), world.probeAt(at(4, 1, 4)).light]);
  const [off, on, red] = [under(0), under(1), under([3, 0, 0])];
  [(i) => i % 3 === 0, (i) => i < 9].forEach((isRed, k) => {
    expect(apart(off[k], on[k]) > 0.05, "the lamps add nothing");
    expect(apart(red[k], off[k].map((dark, i) => dark + (isRed(i) ? 3 * (on[k][i] - dark) : 0))) < 1e-3, "light does not scale with the tint");
  });
  world.setGroup("base", 0);
  same(sum(under(0)[0]), 0);
  await refused((async () => world.setGroup("lamp", 1))(), "the bake has base, lamps");
}

export async function movingObjects() {
  const world = await whole({ matt: true });
  const material = new THREE.MeshLambertMaterial();
  const card = new THREE.Mesh(new THREE.PlaneGeometry(0.2, 0.2), material);
  let extra = [0, 0, 0];
  const stop = world.light(card, (probe) => probe.addAmbient(extra));
  world.root.add(card);
  card.rotation.y = Math.PI; // away from the real-time lights
  for (const x of [2, 4, 8]) {
    card.position.set(x, 1.5, 2);
    const [got, want] = [colour(world, [x, 1.5, 1.5], [x, 1.5, 2], 1), world.probeAt(card.position).addAmbient(extra).evaluate(at(0, 0, -1))];
    expect(apart(got, want) < 1e-3, `at ${x} the card shows ${got}, and its probe has ${want}`);
    extra = [0, x, 0];
  }
  await refused((async () => world.light(card))(), "already has");
  stop();
  expect(card.material === material, "the material is not given back");
}

// The slab's normal map leans towards +U, which is made +X here. Its lamp is at 45° towards +X.
export async function normalMaps() {
  const world = await open(edited((manifest) => (manifest.lights = [])));
  const root = await world.prefab("slab").ready;
  const slab = root.getObjectByName("Slab");
  const shown = (x, y) => (slab.material.normalScale.set(x, y), colour(world, [0, 2, 0.01], [0, 0, 0], 5)[0]);
  slab.geometry.attributes.uv.array.forEach((_, i, uv) => (uv[i] = slab.geometry.attributes.position.getComponent(i >> 1, 2 * (i % 2))));
  const [flat, towards, away] = [shown(0, 0), shown(1, 1), shown(-1, 1)];
  expect(towards > 1.1 * flat && away < 0.8 * flat, `flat ${flat}, towards the lamp ${towards}, away ${away}`);
  root.rotation.y = 2;
  expect(Math.abs(shown(1, 1) / towards - 1) < 0.02, "the light does not turn with the copy");
}

function mirrorIn(world) {
  const mirror = new THREE.Mesh(new THREE.PlaneGeometry(0.2, 0.2), new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0 }));
  for (const child of world.root.children) child.visible = child === world.sun;
  world.root.add(mirror);
  world.light(mirror);
  mirror.position.set(8, 1, 3);
  return (...target) => {
    mirror.lookAt(...target);
    return colour(world, at(...target).sub(mirror.position).setLength(0.3).add(mirror.position).toArray(), [8, 1, 3], 1);
  };
}

export async function reflections() {
  const world = await whole();
  const gloss = apart(picture(world), picture(await whole({ matt: true })));
  expect(gloss > 0 && gloss < 0.1, `rough paint differs from matt by ${gloss}`);
  const look = mirrorIn(world);
  const [wall, hut, sky] = [look(5, 1.5, 0.7), look(12, 1.2, 2.6), look(8, 9, 3.1)];
  expect(wall[0] > 3 * wall[2] && hut[2] > 3 * hut[0] && apart(sky, [0.1, 0.13, 0.2]) < 0.05, JSON.stringify({ wall, hut, sky }));
}

export async function exported(folder) {
  const [got, want] = await Promise.all([folder, "baked"].map(async (name) => {
    const [matt, glossy] = await Promise.all([whole({ matt: true }, name), whole({}, name)]);
    return [picture(matt), mirrorIn(glossy)(5, 1.5, 0.7)];
  }));
  const errors = got.map((seen, i) => apart(seen, want[i]));
  expect(errors[0] < 0.03 && errors[1] < 0.05, `the picture and the mirror are off by ${errors}`);
  return errors;
}

// The folder holds a slab of albedo 0.5 and a reflection probe, under a sky of one colour.
export async function underSky({ folder, sky }) {
  const [matt, glossy] = await Promise.all([open({ matt: true }, folder), open({}, folder)]);
  await Promise.all([matt.chunk("0_0").ready, glossy.chunk("0_0").ready]);
  const [slab, mirror] = [colour(matt, [8, 2, 3.01], [8, 0, 3], 5), mirrorIn(glossy)(8, 9, 3.1)];
  const errors = [apart(slab, sky.map((v) => v / 2)), apart(mirror, sky)];
  expect(errors[0] < 0.005 && errors[1] < 0.05, `the slab shows ${slab} and the mirror ${mirror}`);
  return errors;
}

// The folder holds a double-sided square of albedo 0.5, with red light above it and blue below.
// The slope faces the red sun, 37° from above. The harmonics of a light from D lean by 2D / (1 + 2D·n) across the surface.
export async function harmonics(folder) {
  const world = await open({ matt: true }, folder);
  await world.chunk("0_0").ready;
  const got = colour(world, [8, 2, 3.01], [8, 0, 3], 5);
  const want = [0.6, 0, -0.6].map((across) => across && 0.5 * 0.8 * (0.5 + 0.8 / 2 + (2 * across * 0.6) / (1 + 2 * 0.8)));
  expect(apart(got, want) < 0.02, `it shows ${got}, want ${want}`);
}

export async function backs(folder) {
  const world = await open({ matt: true }, folder);
  await world.chunk("0_0").ready;
  for (const height of [2, -2, 1000, -1000]) {
    const got = colour(world, [8, height, 3 + height / 4], [8, 0, 3], 60 / Math.abs(height));
    expect(apart(got, height > 0 ? [0.5, 0, 0] : [0, 0, 0.5]) < 0.005, `from ${height} it shows ${got}`);
  }
}

export async function scenarios(folder) {
  const night = "<i>night</i>";
  const world = await open({ matt: true }, folder);
  same(world.scenarios, ["day", night]);
  await world.chunk("0_0").ready;
  const under = async (blend) => (await world.setScenario(blend), [picture(world), world.probeAt(at(8, 1, 4)).light]);
  const day = await under("day");
  const used = onGPU();
  const [dark, dusk] = [await under(night), await under({ day: 1, [night]: 3 })];
  for (const k of [0, 1]) {
    expect(apart(dark[k], day[k]) > 0.3, "the night is like the day");
    expect(apart(dusk[k], day[k].map((lit, i) => 0.25 * lit + 0.75 * dark[k][i])) < 1e-3, "the blend is not the weighted sum");
  }
  same(await under("day"), day);
  expect(onGPU().textures <= used.textures + 2, `the day had ${used.textures} textures, and now has ${onGPU().textures}`); // the moon keeps its shadow map
  await refused(world.setScenario("dawn"), `the bake has day, ${night}`);
  await refused(world.setScenario({ day: -1 }), "weights of 0 or more");
}
