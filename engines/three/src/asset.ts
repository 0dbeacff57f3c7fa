import { type Box3, type Loader, LoadingManager, type Material, Mesh, type Object3D, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Counted } from "./counted.js";
import { all, beside, boxOf, type Fetch, read, readJSON } from "./files.js";
import type { Binding, ChunkFile, Manifest, PageFile, ProbesFile } from "./format.js";
import { ProbeSet } from "./probes.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";

export interface Page {
  /** The colour, or else one layer for each light group. */
  layers: Texture[];
  /** The name of each layer's group. */
  groups: string[];
  decode: string;
  range: number;
  direction?: Texture;
  mask?: Texture;
  maskIsDistance: boolean;
}

export interface Reflection {
  cubemap: Texture;
  position: Vector3;
  box: Box3;
}

/** What loading needs from the world. */
export interface Library {
  fetch: Fetch;
  manifest: Manifest;
  /** Materials' images, which chunks share. */
  images: Counted<Texture>;
  /** Whether to load reflection probes. */
  reflections: boolean;
}

export function meshesOf(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((object) => object instanceof Mesh && meshes.push(object));
  return meshes;
}

/** The files of one chunk or prefab, decoded. All of its copies share them. */
export class Asset {
  /** The objects, each with its Binding as userData.kiln. It is cloned, and never drawn. */
  template!: Object3D;
  pages: Page[] = [];
  reflections: Reflection[] = [];
  probes?: ProbeSet;
  private readonly cleanups: (() => void)[] = [];

  private constructor(private readonly library: Library, private readonly url: URL) {}

  static async load(library: Library, url: URL): Promise<Asset> {
    const asset = new Asset(library, url);
    try {
      await asset.read(await readJSON<ChunkFile>(library.fetch, url));
      return asset;
    } catch (error) {
      asset.dispose();
      throw error;
    }
  }

  dispose(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
  }

  private async read(file: ChunkFile): Promise<void> {
    const { fetch, reflections } = this.library;
    const mesh = this.readMesh(beside(this.url, file.mesh), [...(file.renderers ?? []), ...(file.unmapped ?? [])]);
    const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
    [this.template, this.pages, this.probes, this.reflections] = await all([
      mesh,
      all((file.pages ?? []).map((page) => this.readPage(page, bumpy))),
      file.probes ? readJSON<ProbesFile>(fetch, beside(this.url, file.probes)).then((probes) => new ProbeSet(probes)) : undefined,
      all(((reflections && file.reflections) || []).map(async (listed) => {
        const cubemap = await loadCube(fetch, beside(this.url, listed.cubemap));
        this.cleanups.push(() => cubemap.dispose());
        return { cubemap, position: new Vector3(...listed.position), box: boxOf(listed.box) };
      })),
    ]);
  }

  private async readPage(page: PageFile, bumpy: Promise<boolean>): Promise<Page> {
    const { decode = "linear", range = 1 } = this.library.manifest;
    const map = async (name: (level: Partial<PageFile>) => string | undefined, light?: string): Promise<Texture> => {
      // A map whose file holds its own mips is not named in the page's.
      const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []).map((file) => beside(this.url, file));
      const texture = await loadMap(this.library.fetch, files, light);
      this.cleanups.push(() => freeMap(texture));
      return texture;
    };
    const groups = Object.keys(page.groups ?? { base: page.color });
    const maskOf = (level: Partial<PageFile>): string | undefined => level.shadowmask ?? level.shadow_distance;
    const [layers, mask, direction] = await all([
      all(groups.map((group) => map((level) => level.groups?.[group] ?? level.color, decode))),
      maskOf(page) ? map(maskOf) : undefined,
      bumpy.then((needed) => (needed && page.direction ? map((level) => level.direction) : undefined)),
    ]);
    return { layers, groups, decode, range, direction, mask, maskIsDistance: !page.shadowmask };
  }

  private async readMesh(url: URL, bindings: Binding[]): Promise<Object3D> {
    const images: Promise<unknown>[] = [];
    const load = (file: string, onLoad: (texture: Texture) => void, _: unknown, onError: (error: unknown) => void): void => {
      const image = this.shareImage(new URL(file));
      images.push(image);
      image.then(onLoad, onError);
    };
    const loader = new GLTFLoader(new LoadingManager().addHandler(/^(?!data:)/, { load } as unknown as Loader));
    loader.register(({ json }) => ({
      name: "kiln",
      beforeRoot: async () => {
        for (const kiln of bindings) json.nodes[kiln.node].extras = { ...json.nodes[kiln.node].extras, kiln };
      },
    }));
    const { scene } = await read(this.library.fetch, url, async (response) => loader.parseAsync(await response.arrayBuffer(), new URL(".", url).href));
    this.cleanups.push(() => {
      for (const { geometry, material } of meshesOf(scene)) {
        geometry.dispose();
        for (const value of Object.values(material as Material)) if (value instanceof Texture) value.dispose();
      }
    });
    await all(images); // the loader itself would go on without one
    return scene;
  }

  /** Clones of a texture have one copy on the GPU, which goes with the last of them. */
  private async shareImage(url: URL): Promise<Texture> {
    const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
    this.cleanups.push(hold.release);
    return (await hold.ready).clone();
  }
}
