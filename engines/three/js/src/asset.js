import { LoadingManager, Mesh, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { all, beside, boxOf, read, readJSON } from "./files.js";
import { ProbeSet } from "./probes.js";
import { runAll } from "./shared.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";
const maxReadings = 4;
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
        let file = await readJSON(library.fetch, url);
        for (let reading = 1;; reading++) {
            const [asset, before] = [new Asset(library, url), JSON.stringify(file)];
            const [result] = await Promise.allSettled([asset.read(file)]);
            const failed = result.status === "rejected";
            if ((failed || library.changing) && reading < maxReadings) {
                file = await readJSON(library.fetch, url).catch(() => file);
            }
            const settled = JSON.stringify(file) === before;
            if (settled && !failed)
                return asset;
            asset.dispose();
            if (settled && failed)
                throw result.reason;
        }
    }
    dispose() {
        runAll(this.cleanups);
    }
    differsOnlyInLight(other) {
        const kindOf = (value) => value instanceof Texture ? "map" : Array.isArray(value) ? value.map(kindOf) : value;
        const kinds = ({ pages }) => JSON.stringify(kindOf(pages.map(Object.entries)));
        return this.template === other.template && kinds(this) === kinds(other);
    }
    async share(files, variant, decode) {
        const hold = await this.library.files.hold(files.map((file) => beside(this.url, file)), variant, decode);
        this.cleanups.push(hold.release);
        return hold.ready;
    }
    async read(file) {
        const bindings = [...(file.renderers ?? []), ...(file.unmapped ?? [])];
        const mesh = this.share([file.mesh], bindings, (...given) => this.readMesh(bindings, ...given));
        const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
        [this.template, this.pages, this.probes, this.reflections] = await all([
            mesh,
            all((file.pages ?? []).map((page) => this.readPage(page, bumpy))),
            file.probes
                ? this.share([file.probes], null, async (fetch, [url]) => new ProbeSet(await readJSON(fetch, url)))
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
    async readPage(page, bumpy) {
        const { decode = "linear", range = 1 } = this.library.manifest;
        const map = async (name, light) => {
            const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []);
            return this.share(files, light, async (fetch, urls, cleanups) => {
                const texture = await loadMap(fetch, urls, light);
                cleanups.push(() => freeMap(texture));
                return texture;
            });
        };
        const groups = Object.keys(page.groups ?? { base: page.color });
        const maskOf = (level) => level.shadowmask ?? level.shadow_distance;
        const kinds = page.sh_red ? ["sh_red", "sh_green", "sh_blue"] : page.direction ? ["direction"] : [];
        const [layers, mask, directions] = await all([
            all(groups.map((group) => map((level) => level.groups?.[group] ?? level.color, decode))),
            maskOf(page) ? map(maskOf) : undefined,
            bumpy.then((needed) => all(needed ? kinds.map((kind) => map((level) => level[kind])) : [])),
        ]);
        return { layers, groups, decode, range, directions, mask, maskIsDistance: !page.shadowmask };
    }
    async readMesh(bindings, fetch, [url], cleanups) {
        const images = [];
        const load = (file, onLoad, _, onError) => {
            const image = this.shareImage(new URL(file), cleanups);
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
        const { scene } = await read(fetch, url, async (response) => loader.parseAsync(await response.arrayBuffer(), new URL(".", url).href));
        cleanups.push(() => {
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
    async shareImage(url, cleanups) {
        const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
        cleanups.push(hold.release);
        return (await hold.ready).clone();
    }
}
