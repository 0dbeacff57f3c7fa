import { LoadingManager, Mesh, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { all, beside, boxOf, read, readJSON } from "./files.js";
import { ProbeSet } from "./probes.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";
export function meshesOf(root) {
    const meshes = [];
    root.traverse((object) => object instanceof Mesh && meshes.push(object));
    return meshes;
}
export class Asset {
    library;
    url;
    template;
    pages = [];
    reflections = [];
    probes;
    cleanups = [];
    constructor(library, url) {
        this.library = library;
        this.url = url;
    }
    static async load(library, url) {
        const asset = new Asset(library, url);
        try {
            await asset.read(await readJSON(library.fetch, url));
            return asset;
        }
        catch (error) {
            asset.dispose();
            throw error;
        }
    }
    dispose() {
        for (const cleanup of this.cleanups.splice(0))
            cleanup();
    }
    async read(file) {
        const { fetch, reflections } = this.library;
        const mesh = this.readMesh(beside(this.url, file.mesh), [...(file.renderers ?? []), ...(file.unmapped ?? [])]);
        const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
        [this.template, this.pages, this.probes, this.reflections] = await all([
            mesh,
            all((file.pages ?? []).map((page) => this.readPage(page, bumpy))),
            file.probes ? readJSON(fetch, beside(this.url, file.probes)).then((probes) => new ProbeSet(probes)) : undefined,
            all(((reflections && file.reflections) || []).map(async (listed) => {
                const cubemap = await loadCube(fetch, beside(this.url, listed.cubemap));
                this.cleanups.push(() => cubemap.dispose());
                return { cubemap, position: new Vector3(...listed.position), box: boxOf(listed.box) };
            })),
        ]);
    }
    async readPage(page, bumpy) {
        const { decode = "linear", range = 1 } = this.library.manifest;
        const map = async (name, light) => {
            const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []).map((file) => beside(this.url, file));
            const texture = await loadMap(this.library.fetch, files, light);
            this.cleanups.push(() => freeMap(texture));
            return texture;
        };
        const groups = Object.keys(page.groups ?? { base: page.color });
        const maskOf = (level) => level.shadowmask ?? level.shadow_distance;
        const [layers, mask, direction] = await all([
            all(groups.map((group) => map((level) => level.groups?.[group] ?? level.color, decode))),
            maskOf(page) ? map(maskOf) : undefined,
            bumpy.then((needed) => (needed && page.direction ? map((level) => level.direction) : undefined)),
        ]);
        return { layers, groups, decode, range, direction, mask, maskIsDistance: !page.shadowmask };
    }
    async readMesh(url, bindings) {
        const images = [];
        const load = (file, onLoad, _, onError) => {
            const image = this.shareImage(new URL(file));
            images.push(image);
            image.then(onLoad, onError);
        };
        const loader = new GLTFLoader(new LoadingManager().addHandler(/^(?!data:)/, { load }));
        loader.register(({ json }) => ({
            name: "kiln",
            beforeRoot: async () => {
                for (const kiln of bindings)
                    json.nodes[kiln.node].extras = { ...json.nodes[kiln.node].extras, kiln };
            },
        }));
        const { scene } = await read(this.library.fetch, url, async (response) => loader.parseAsync(await response.arrayBuffer(), new URL(".", url).href));
        this.cleanups.push(() => {
            for (const { geometry, material } of meshesOf(scene)) {
                geometry.dispose();
                for (const value of Object.values(material))
                    if (value instanceof Texture)
                        value.dispose();
            }
        });
        await all(images);
        return scene;
    }
    async shareImage(url) {
        const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
        this.cleanups.push(hold.release);
        return (await hold.ready).clone();
    }
}
