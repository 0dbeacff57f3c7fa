import { type Group, Matrix4, type Object3D, type Texture, type Vector3 } from "three";
import type { SunLight } from "three/addons/lights/SunLight.js";
import { Asset, meshesOf } from "./asset.js";
import { Copy, type Host } from "./copy.js";
import { Counted, type Hold } from "./counted.js";
import { all, beside, type Fetch } from "./files.js";
import type { Entry, Manifest } from "./format.js";
import { Lighting } from "./lighting.js";
import type { Probe } from "./probes.js";
import { type Blend, type Scenario, Scenarios } from "./scenarios.js";
import type { RGB } from "./sh.js";
import { SharedFiles } from "./shared.js";
import { exactCopy, mattCopy, Surface } from "./surface.js";

export interface WorldOptions {
  /** Draws every surface as purely diffuse, as the baker sees it. This is faster, and loads no reflection probes. */
  matt?: boolean;
  /** Gets a file. The default is the browser's fetch. */
  fetch?: Fetch;
  /** The scenario or blend to start with. The default is the first. */
  scenario?: Blend;
}

type Kind = "chunk" | "placement" | "prefab";

/** Finds in a manifest what a copy shows, and where it stands if the manifest says so. */
type Finder = (manifest: Manifest) => { entry?: Entry; matrix?: number[] };

/** A baked world. Add its root to a scene, then hold the parts that should be there. */
export class World {
  private readonly lighting = new Lighting();
  readonly root: Group = this.lighting.root;
  /** Has the shadow maps of the brightest directional light that is not baked. It is in the scene only if there is one. */
  readonly sun: SunLight = this.lighting.sun;
  private readonly images = new Counted<Texture>((texture) => (texture.image as ImageBitmap).close());
  private readonly assets = new Counted<Asset>((asset) => asset.dispose());
  private readonly held = new Counted<Group>((root) => this.drop(root));
  private readonly copies = new Map<Group, { copy: Copy; find: Finder }>();
  private readonly movers = new Set<() => void>();
  private readonly host: Host;
  private readonly load: (scenarios: Scenario[], entries: Entry[]) => Hold<Asset>;
  /** The scenarios that are loaded. */
  private shown: Scenario[] = [];
  private tasks: Promise<unknown> = Promise.resolve();
  private reloads = 0;
  private serial = 0;

  private constructor(private listed: Scenarios, private wanted: Map<string, number>, private readonly fetch: Fetch, matt: boolean) {
    const { lighting, images } = this;
    const library = { fetch, images, files: new SharedFiles(fetch), reflections: !matt };
    this.load = (scenarios, entries) => this.assets.hold(assetKey(scenarios, entries[0].id), () => {
      const origins = scenarios.map(({ name, manifest, url }, s) => ({ scenario: name, manifest, url: beside(url, entries[s].file) }));
      return Asset.load({ ...library, reloads: this.reloads }, origins);
    });
    this.host = { lighting, hold: (entries) => this.load(this.shown, entries), copyMaterial: matt ? mattCopy : exactCopy };
  }

  /** Reads the manifest.json of a bake, or of a gltf export. */
  static async open(url: string | URL, options: WorldOptions = {}): Promise<World> {
    const { matt = false, fetch = (url: string) => globalThis.fetch(url), scenario } = options;
    const listed = await Scenarios.read(fetch, new URL(url, globalThis.location?.href));
    const world = new World(listed, listed.weigh(scenario), fetch, matt);
    await world.switchTo(world.wanted);
    return world;
  }

  /** That of the first scenario, whichever is shown. */
  get manifest(): Manifest {
    return this.listed.first.manifest;
  }

  get scenarios(): readonly string[] {
    return this.listed.names;
  }

  /** The light groups of all the scenarios. */
  get groups(): string[] {
    return this.listed.groups;
  }

  /** The mean radiance of the sky that is shown. */
  get sky(): RGB {
    return this.lighting.sky;
  }

  /** Holds a chunk. It is in the scene once, however many hold it. */
  chunk(id: string): Hold<Group> {
    return this.hold("chunk", id, ({ chunks }) => ({ entry: chunks.find((chunk) => chunk.id === id) }));
  }

  /** Holds one of the world's own copies of a prefab, by the placement's name. Its lamps stay where they were baked, so do not move it. */
  placement(name: string): Hold<Group> {
    return this.hold("placement", name, ({ placements, prefabs }) => {
      const placement = placements?.find((p) => p.name === name);
      return { entry: prefabs?.find((prefab) => prefab.id === placement?.prefab), matrix: placement?.matrix };
    });
  }

  /** Makes a new copy of a prefab, which may be moved later. All copies share their pages and meshes. */
  prefab(name: string, matrix: Matrix4 = new Matrix4()): Hold<Group> {
    const find: Finder = ({ prefabs }) => ({ entry: prefabs?.find((prefab) => prefab.name === name) });
    return this.held.hold(String(this.serial++), () => this.make("prefab", name, find, matrix.toArray()));
  }

  /** Scales a light group, on pages, probes, glowing surfaces and its real-time lights. 1 is as baked. */
  setGroup(name: string, tint: number | RGB): void {
    const groups = [...new Set(["base", ...this.groups])];
    if (!groups.includes(name)) throw new Error(`there is no light group "${name}"; the bake has ${groups.join(", ")}`);
    this.lighting.setTint(name, typeof tint === "number" ? [tint, tint, tint] : [...tint]);
  }

  /**
   * Shows a scenario, or a blend such as { day: 3, night: 1 }. Those that it names stay loaded, even with a weight
   * of 0, and among loaded ones it acts at once. Otherwise the light stays as it is until all the new has loaded.
   */
  async setScenario(blend: Blend): Promise<void> {
    const wanted = (this.wanted = this.listed.weigh(blend));
    this.weigh(wanted);
    await this.queue(async () => wanted === this.wanted && this.switchTo(wanted));
  }

  /** Blends the loaded probes at a point in the scene. With none it gives the open sky. */
  probeAt(point: Vector3): Probe {
    for (const root of this.copies.keys()) root.updateWorldMatrix(true, false);
    this.lighting.follow();
    return this.lighting.probeAt(point);
  }

  /**
   * Lights the meshes of an object from the probes, wherever they move, until the returned function is called.
   * Meanwhile they have copies of their materials. Adjust may add light to a mesh's probe before each picture.
   */
  light(object: Object3D, adjust?: (probe: Probe, centre: Vector3) => void): () => void {
    const probe = (centre: Vector3): Probe => {
      const found = this.lighting.probeAt(centre);
      adjust?.(found, centre);
      return found;
    };
    const meshes = meshesOf(object);
    const lit = meshes.find(Surface.lights);
    if (lit) throw new Error(`the mesh "${lit.name}" already has Kiln's light`);
    const surfaces = meshes.map((mesh) => new Surface(this.lighting, mesh, { probe, everyFrame: !!adjust }, exactCopy));
    const stop = (): void => {
      if (this.movers.delete(stop)) for (const surface of surfaces) surface.dispose();
    };
    this.movers.add(stop);
    return stop;
  }

  /** Reads the manifest again, and the chunks and prefabs with these IDs, or all. Each stays as it is until its successor has loaded. */
  reload(ids?: readonly string[]): Promise<void> {
    return this.queue(async () => {
      this.reloads++;
      const listed = await Scenarios.read(this.fetch, this.listed.first.url);
      const remains = (name: string): boolean => name === listed.first.name || listed.names.includes(name);
      const names = this.shown.map(({ name }) => name);
      const shown = names.every(remains) ? await all(names.map((name) => listed.get(name))) : [listed.first];
      if (![...this.wanted.keys()].every(remains)) this.wanted = listed.weigh();
      const { chunks, prefabs = [] } = listed.first.manifest;
      const changed = new Set(ids ?? [...chunks, ...prefabs].map((entry) => entry.id));
      for (const id of changed) this.assets.forget(assetKey(shown, id));
      this.listed = listed;
      await this.show(shown, changed);
    });
  }

  /** Frees everything, whoever holds it. */
  dispose(): void {
    for (const root of this.copies.keys()) this.drop(root);
    for (const stop of this.movers) stop();
    this.lighting.dispose();
  }

  private queue<T>(task: () => Promise<T>): Promise<T> {
    const done = this.tasks.then(task);
    this.tasks = done.catch(() => {}); // the caller hears of it
    return done;
  }

  /** Applies weights, unless they need a scenario that is not loaded. */
  private weigh(weights: Map<string, number>): void {
    const loaded = (name: string): boolean => this.shown.some((scenario) => scenario.name === name);
    if ([...weights].every(([name, weight]) => weight === 0 || loaded(name))) this.lighting.setWeights(weights);
  }

  private async switchTo(weights: Map<string, number>): Promise<void> {
    const scenarios = await all([...weights.keys()].map((name) => this.listed.get(name)));
    if (assetKey(scenarios) === assetKey(this.shown)) return;
    const lists = [...this.copies.values()].flatMap(({ find }) => (find(this.manifest).entry ? [entriesIn(scenarios, find)] : []));
    const holds = lists.map((entries) => this.load(scenarios, entries));
    try {
      await all(holds.map(({ ready }) => ready));
      this.lighting.setWeights(weights);
      await this.show(scenarios);
    } finally {
      for (const hold of holds) hold.release();
    }
  }

  /** Has every copy follow the manifests of some scenarios. */
  private async show(scenarios: Scenario[], changed = new Set<string>()): Promise<void> {
    const switched = assetKey(scenarios) !== assetKey(this.shown);
    this.shown = scenarios;
    this.lighting.setScenarios(scenarios);
    this.weigh(this.wanted);
    await all([...this.copies.values()].map(async ({ copy, find }) => {
      const { entry, matrix } = find(this.manifest);
      if (matrix) place(copy.root, matrix);
      copy.updateShadows();
      const entries = entry && entriesIn(scenarios, find);
      // A prefab's lights are in the manifest, so a changed entry is shown afresh even if its files are the same.
      const same = entry && !switched && !changed.has(entry.id) && JSON.stringify(entries) === JSON.stringify(copy.entries);
      if (!same) await copy.show(entries);
    }));
  }

  private hold(kind: Kind, name: string, find: Finder): Hold<Group> {
    return this.held.hold(`${kind} ${name}`, () => this.make(kind, name, find));
  }

  private async make(kind: Kind, name: string, find: Finder, at?: ArrayLike<number>): Promise<Group> {
    const { entry, matrix = at } = find(this.manifest);
    if (!entry) throw new Error(`the bake has no ${kind} "${name}"`);
    const copy = new Copy(this.host, kind === "placement" ? name : undefined);
    copy.root.name = name;
    if (matrix) place(copy.root, matrix);
    this.copies.set(copy.root, { copy, find });
    this.root.add(copy.root);
    try {
      await copy.show(entriesIn(this.shown, find));
      return copy.root;
    } catch (error) {
      this.drop(copy.root);
      throw error;
    }
  }

  private drop(root: Group): void {
    void this.copies.get(root)?.copy.show(undefined);
    this.copies.delete(root);
    root.removeFromParent();
  }
}

const assetKey = (scenarios: Scenario[], id = ""): string => JSON.stringify([id, ...scenarios.map(({ name }) => name)]);

function entriesIn(scenarios: Scenario[], find: Finder): Entry[] {
  return scenarios.map(({ name, manifest }) => {
    const { entry } = find(manifest);
    if (!entry) throw new Error(`the scenario "${name}" has not been baked in all that is loaded`);
    return entry;
  });
}

function place(root: Group, elements: ArrayLike<number>): void {
  const matrix = new Matrix4().fromArray(elements);
  matrix.decompose(root.position, root.quaternion, root.scale);
  root.updateMatrix();
  // Position, rotation and scale cannot hold a shear.
  root.matrixAutoUpdate = root.matrix.elements.every((value, i) => Math.abs(value - elements[i]) < 1e-5);
  root.matrix.copy(matrix);
}
