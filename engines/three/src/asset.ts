import { type Box3, type Loader, LoadingManager, type Material, Mesh, type Object3D, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Counted } from "./counted.js";
import { all, beside, boxOf, type Fetch, read, readJSON } from "./files.js";
import type { Binding, ChunkFile, Manifest, PageFile, ProbesFile } from "./format.js";
import { ProbeSet } from "./probes.js";
import { type Cleanups, type Decode, runAll, type SharedFiles } from "./shared.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";
import { makeRoomForLight } from "./vertices.js";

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

/** What one scenario has of a chunk. */
export interface BakedLight {
  scenario: string;
  /** The groups that its probes have, in order. */
  groups: string[];
  pages: Page[];
  vertices?: Float32Array;
  /** What scales the emission of the nodes that it dims. */
  emission: Map<number, number>;
  probes?: ProbeSet;
  reflections: Reflection[];
}

/** Where a scenario has a chunk's file. */
export interface Origin {
  scenario: string;
  manifest: Manifest;
  url: URL;
}

/** What loading needs from the world. */
export interface Library {
  fetch: Fetch;
  /** Materials' images, which chunks share. */
  images: Counted<Texture>;
  files: SharedFiles;
  /** After the first reload, the bake is known to change while it is read. */
  reloads: number;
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
  /** One for each scenario that was asked for. */
  lights: BakedLight[] = [];
  private readonly cleanups: Cleanups = [];

  private constructor(private readonly library: Library, private readonly edition: string) {}

  /** A chunk's file changes before and after the others, so a reading that it outlasts is of one bake. */
  static async load(library: Library, origins: Origin[]): Promise<Asset> {
    const readFiles = () => all(origins.map(({ url }) => readJSON<ChunkFile>(library.fetch, url)));
    let files = await readFiles();
    for (let reading = 1; ; reading++) {
      const [asset, before] = [new Asset(library, `${library.reloads} ${reading}`), JSON.stringify(files)];
      const [result] = await Promise.allSettled([asset.read(origins, files)]);
      const failed = result.status === "rejected";
      if ((failed || library.reloads > 0) && reading < maxReadings) files = await readFiles().catch(() => files);
      const settled = JSON.stringify(files) === before;
      if (settled && !failed) return asset;
      asset.dispose();
      if (settled && failed) throw result.reason;
    }
  }

  dispose(): void {
    runAll(this.cleanups);
  }

  private async share<T>(from: URL, files: string[], variant: unknown, decode: Decode<T>): Promise<T> {
    const hold = await this.library.files.hold(files.map((file) => beside(from, file)), this.edition, variant, decode);
    this.cleanups.push(hold.release);
    return hold.ready;
  }

  private async read(origins: Origin[], files: ChunkFile[]): Promise<void> {
    const [first] = files; // scenarios have one mesh
    const bindings = [...(first.renderers ?? []), ...(first.unmapped ?? [])];
    const mesh = this.share(origins[0].url, [first.mesh], bindings, (...given) => this.readMesh(bindings, ...given));
    const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
    [this.template, this.lights] = await all([mesh, all(files.map((file, s) => this.readLight(origins[s], file, bumpy)))]);
    const layout = ({ pages, renderers, unmapped }: ChunkFile): string =>
      JSON.stringify([pages?.length, renderers?.map((r) => r.scale_offset), unmapped?.map((u) => u.vertex_light)]);
    const odd = files.findIndex((file) => layout(file) !== layout(first));
    if (odd >= 0) throw new Error(`${decodeURI(origins[odd].url.pathname)} is not of the same bake as its mesh`);
  }

  private async readLight(origin: Origin, file: ChunkFile, bumpy: Promise<boolean>): Promise<BakedLight> {
    const { scenario, manifest: { groups = ["base"] }, url } = origin;
    const [pages, vertices, probes, reflections] = await all([
      all((file.pages ?? []).map((page) => this.readPage(origin, page, bumpy))),
      file.vertex_light ? this.readVertices(url, file) : undefined,
      file.probes
        ? this.share(url, [file.probes], null, async (fetch, [url]) => new ProbeSet(await readJSON<ProbesFile>(fetch, url)))
        : undefined,
      all(((this.library.reflections && file.reflections) || []).map(async (listed) => {
        const cubemap = await this.share(url, [listed.cubemap], null, async (fetch, [url], cleanups) => {
          const texture = await loadCube(fetch, url);
          cleanups.push(() => texture.dispose());
          return texture;
        });
        return { cubemap, position: new Vector3(...listed.position), box: boxOf(listed.box) };
      })),
    ]);
    const emission = new Map(file.emission?.map(({ node, scale }) => [node, scale]));
    return { scenario, groups, pages, vertices, emission, probes, reflections };
  }

  private readVertices(from: URL, { vertex_light, unmapped = [] }: ChunkFile): Promise<Float32Array> {
    const ends = unmapped.map(({ vertex_light: rows }) => (rows ? rows.offset + 12 * rows.vertices : 0));
    const size = ends.reduce((last, end) => Math.max(last, end), 0);
    return this.share(from, [vertex_light!], size, (fetch, [url]) => read(fetch, url, async (response) => {
      const bytes = await response.arrayBuffer();
      if (bytes.byteLength < size) throw new Error("it is cut short");
      return new Float32Array(bytes, 0, size / 4);
    }));
  }

  private async readPage({ manifest, url }: Origin, page: PageFile, bumpy: Promise<boolean>): Promise<Page> {
    const { decode = "linear", range = 1 } = manifest;
    const map = async (name: (level: Partial<PageFile>) => string | undefined, light?: string): Promise<Texture> => {
      // A map whose file holds its own mips is not named in the page's.
      const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []);
      return this.share(url, files, light, async (fetch, urls, cleanups) => {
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
    scene.traverse((node) => node.userData.kiln?.vertex_light && makeRoomForLight(meshesOf(node), node.userData.kiln));
    return scene;
  }

  /** Clones of a texture have one copy on the GPU, which goes with the last of them. */
  private async shareImage(url: URL, cleanups: Cleanups): Promise<Texture> {
    const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
    cleanups.push(hold.release);
    return (await hold.ready).clone();
  }
}
