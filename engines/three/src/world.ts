import { type Group, Matrix4, type Object3D, type Texture, type Vector3 } from "three";
import type { SunLight } from "three/addons/lights/SunLight.js";
import { Asset, meshesOf } from "./asset.js";
import { Copy, type Host } from "./copy.js";
import { Counted, type Hold } from "./counted.js";
import { all, beside, type Fetch, readManifest } from "./files.js";
import type { Entry, Manifest } from "./format.js";
import { Lighting } from "./lighting.js";
import type { Probe } from "./probes.js";
import type { RGB } from "./sh.js";
import { SharedFiles } from "./shared.js";
import { exactCopy, mattCopy, Surface } from "./surface.js";

export interface WorldOptions {
  /** Draws every surface as purely diffuse, as the baker sees it. This is faster, and loads no reflection probes. */
  matt?: boolean;
  /** Gets a file. The default is the browser's fetch. */
  fetch?: Fetch;
}

type Kind = "chunk" | "placement" | "prefab";

/** Finds in the latest manifest what a copy shows, and where it stands if the manifest says so. */
type Finder = () => { entry?: Entry; matrix?: number[] };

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
  private reloading: Promise<unknown> = Promise.resolve();
  private reloaded = false;
  private serial = 0;

  private constructor(private readonly url: URL, private current: Manifest, private readonly fetch: Fetch, matt: boolean) {
    const { lighting, images } = this;
    const library = { fetch, images, files: new SharedFiles(fetch), reflections: !matt };
    const load = ({ file }: Entry): Promise<Asset> =>
      Asset.load({ ...library, manifest: this.current, changing: this.reloaded }, beside(url, file));
    this.host = { lighting, hold: (entry) => this.assets.hold(entry.id, () => load(entry)), copyMaterial: matt ? mattCopy : exactCopy };
    lighting.setManifest(current);
  }

  /** Reads the manifest.json of a bake, or of a gltf export. */
  static async open(url: string | URL, { matt = false, fetch = (url) => globalThis.fetch(url) }: WorldOptions = {}): Promise<World> {
    const file = new URL(url, globalThis.location?.href);
    return new World(file, await readManifest(fetch, file), fetch, matt);
  }

  get manifest(): Manifest {
    return this.current;
  }

  /** Holds a chunk. It is in the scene once, however many hold it. */
  chunk(id: string): Hold<Group> {
    return this.hold("chunk", id, () => ({ entry: this.current.chunks.find((chunk) => chunk.id === id) }));
  }

  /** Holds one of the world's own copies of a prefab, by the placement's name. Its lamps stay where they were baked, so do not move it. */
  placement(name: string): Hold<Group> {
    return this.hold("placement", name, () => {
      const placement = this.current.placements?.find((p) => p.name === name);
      return { entry: this.current.prefabs?.find((prefab) => prefab.id === placement?.prefab), matrix: placement?.matrix };
    });
  }

  /** Makes a new copy of a prefab, which may be moved later. All copies share their pages and meshes. */
  prefab(name: string, matrix: Matrix4 = new Matrix4()): Hold<Group> {
    const find = () => ({ entry: this.current.prefabs?.find((prefab) => prefab.name === name) });
    return this.held.hold(String(this.serial++), () => this.make("prefab", name, find, matrix.toArray()));
  }

  /** Scales a light group, on pages, probes, glowing surfaces and its real-time lights. 1 is as baked. */
  setGroup(name: string, tint: number | RGB): void {
    const groups = this.current.groups ?? ["base"];
    if (!groups.includes(name)) throw new Error(`there is no light group "${name}"; the bake has ${groups.join(", ")}`);
    this.lighting.setTint(name, typeof tint === "number" ? [tint, tint, tint] : [...tint]);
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
    this.reloaded = true;
    const done = this.reloading.then(async () => {
      this.current = await readManifest(this.fetch, this.url);
      this.lighting.setManifest(this.current);
      const changed = new Set(ids ?? [...this.current.chunks, ...(this.current.prefabs ?? [])].map((entry) => entry.id));
      for (const id of changed) this.assets.forget(id);
      await all([...this.copies.values()].map(({ copy, find }) => {
        const { entry, matrix } = find();
        if (matrix) place(copy.root, matrix);
        copy.updateShadows();
        // A prefab's lights are in the manifest, so a changed entry is shown afresh even if its files are the same.
        return entry && !changed.has(entry.id) && JSON.stringify(entry) === JSON.stringify(copy.entry) ? undefined : copy.show(entry);
      }));
    });
    this.reloading = done.catch(() => {}); // the caller hears of it
    return done;
  }

  /** Frees everything, whoever holds it. */
  dispose(): void {
    for (const root of this.copies.keys()) this.drop(root);
    for (const stop of this.movers) stop();
    this.sun.dispose();
    this.root.removeFromParent();
  }

  private hold(kind: Kind, name: string, find: Finder): Hold<Group> {
    return this.held.hold(`${kind} ${name}`, () => this.make(kind, name, find));
  }

  private async make(kind: Kind, name: string, find: Finder, at?: ArrayLike<number>): Promise<Group> {
    const { entry, matrix = at } = find();
    if (!entry) throw new Error(`the bake has no ${kind} "${name}"`);
    const copy = new Copy(this.host, kind === "placement" ? name : undefined);
    copy.root.name = name;
    if (matrix) place(copy.root, matrix);
    this.copies.set(copy.root, { copy, find });
    this.root.add(copy.root);
    try {
      await copy.show(entry);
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

function place(root: Group, elements: ArrayLike<number>): void {
  const matrix = new Matrix4().fromArray(elements);
  matrix.decompose(root.position, root.quaternion, root.scale);
  root.updateMatrix();
  // Position, rotation and scale cannot hold a shear.
  root.matrixAutoUpdate = root.matrix.elements.every((value, i) => Math.abs(value - elements[i]) < 1e-5);
  root.matrix.copy(matrix);
}
