import { type Box3, type Loader, LoadingManager, type Material, Mesh, type Object3D, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Counted } from "./counted.js";
import { all, beside, boxOf, type Fetch, read, readJSON } from "./files.js";
import type { Binding, ChunkFile, Manifest, PageFile, ProbesFile } from "./format.js";
import { ProbeSet } from "./probes.js";
import { type Cleanups, type Decode, runAll, type SharedFiles } from "./shared.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";

export interface Page {
  /** The colour, or else one layer for each light group. */
  layers: Texture[];
  /** The name of each layer's group. */
  groups: string[];
  decode: string;
  range: number;
  /** The harmonics of red, green and blue, or else the direction map alone, or nothing. */
  directions: Texture[];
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
  files: SharedFiles;
  /** Whether the bake is known to change while it is read. */
  changing: boolean;
  /** Whether to load reflection probes. */
  reflections: boolean;
}

const maxReadings = 4;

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
  private readonly cleanups: Cleanups = [];

  private constructor(private readonly library: Library, private readonly url: URL) {}

  /** The chunk's file changes before and after the others, so a reading that it outlasts is of one bake. */
  static async load(library: Library, url: URL): Promise<Asset> {
    let file = await readJSON<ChunkFile>(library.fetch, url);
    for (let reading = 1; ; reading++) {
      const [asset, before] = [new Asset(library, url), JSON.stringify(file)];
      const [result] = await Promise.allSettled([asset.read(file)]);
      const failed = result.status === "rejected";
      if ((failed || library.changing) && reading < maxReadings) {
        file = await readJSON<ChunkFile>(library.fetch, url).catch(() => file);
      }
      const settled = JSON.stringify(file) === before;
      if (settled && !failed) return asset;
      asset.dispose();
      if (settled && failed) throw result.reason;
    }
  }

  dispose(): void {
    runAll(this.cleanups);
  }

  /** Whether another asset has the same objects and kinds of maps, so that the same materials can show it. */
  differsOnlyInLight(other: Asset): boolean {
    const kindOf = (value: unknown): unknown =>
      value instanceof Texture ? "map" : Array.isArray(value) ? value.map(kindOf) : value;
    const kinds = ({ pages }: Asset): string => JSON.stringify(kindOf(pages.map(Object.entries)));
    return this.template === other.template && kinds(this) === kinds(other);
  }

  private async share<T>(files: string[], variant: unknown, decode: Decode<T>): Promise<T> {
    const hold = await this.library.files.hold(files.map((file) => beside(this.url, file)), variant, decode);
    this.cleanups.push(hold.release);
    return hold.ready;
  }

  private async read(file: ChunkFile): Promise<void> {
    const bindings = [...(file.renderers ?? []), ...(file.unmapped ?? [])];
    const mesh = this.share([file.mesh], bindings, (...given) => this.readMesh(bindings, ...given));
    const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
    [this.template, this.pages, this.probes, this.reflections] = await all([
      mesh,
      all((file.pages ?? []).map((page) => this.readPage(page, bumpy))),
      file.probes
        ? this.share([file.probes], null, async (fetch, [url]) => new ProbeSet(await readJSON<ProbesFile>(fetch, url)))
        : undefined,
      all(((this.library.reflections && file.reflections) || []).map(async (listed) => {
        const cubemap = await this.share([listed.cubemap], null, async (fetch, [url], cleanups) => {
          const texture = await loadCube(fetch, url);
          cleanups.push(() => texture.dispose());
          return texture;
        });
        return { cubemap, position: new Vector3(...listed.position), box: boxOf(listed.box) };
      })),
    ]);
  }

  private async readPage(page: PageFile, bumpy: Promise<boolean>): Promise<Page> {
    const { decode = "linear", range = 1 } = this.library.manifest;
    const map = async (name: (level: Partial<PageFile>) => string | undefined, light?: string): Promise<Texture> => {
      // A map whose file holds its own mips is not named in the page's.
      const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []);
      return this.share(files, light, async (fetch, urls, cleanups) => {
        const texture = await loadMap(fetch, urls, light);
        cleanups.push(() => freeMap(texture));
        return texture;
      });
    };
    const groups = Object.keys(page.groups ?? { base: page.color });
    const maskOf = (level: Partial<PageFile>): string | undefined => level.shadowmask ?? level.shadow_distance;
    const kinds = page.sh_red ? (["sh_red", "sh_green", "sh_blue"] as const) : page.direction ? (["direction"] as const) : [];
    const [layers, mask, directions] = await all([
      all(groups.map((group) => map((level) => level.groups?.[group] ?? level.color, decode))),
      maskOf(page) ? map(maskOf) : undefined,
      bumpy.then((needed) => all(needed ? kinds.map((kind) => map((level) => level[kind])) : [])),
    ]);
    return { layers, groups, decode, range, directions, mask, maskIsDistance: !page.shadowmask };
  }

  private async readMesh(bindings: Binding[], fetch: Fetch, [url]: URL[], cleanups: Cleanups): Promise<Object3D> {
    const images: Promise<unknown>[] = [];
    const load = (file: string, onLoad: (texture: Texture) => void, _: unknown, onError: (error: unknown) => void): void => {
      const image = this.shareImage(new URL(file), cleanups);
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
    const { scene } = await read(fetch, url, async (response) => loader.parseAsync(await response.arrayBuffer(), new URL(".", url).href));
    cleanups.push(() => {
      for (const { geometry, material } of meshesOf(scene)) {
        geometry.dispose();
        for (const value of Object.values(material as Material)) if (value instanceof Texture) value.dispose();
      }
    });
    await all(images); // the loader itself would go on without one
    return scene;
  }

  /** Clones of a texture have one copy on the GPU, which goes with the last of them. */
  private async shareImage(url: URL, cleanups: Cleanups): Promise<Texture> {
    const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
    cleanups.push(hold.release);
    return (await hold.ready).clone();
  }
}
