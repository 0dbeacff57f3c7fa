import { LoadingManager, Mesh, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { all, beside, boxOf, read, readJSON } from "./files.js";
import { ProbeSet } from "./probes.js";
import { runAll } from "./shared.js";
import { decodeImage, freeMap, loadCube, loadMap } from "./textures.js";
import { makeRoomForLight } from "./vertices.js";
const maxReadings = 4;
export function meshesOf(root) {
    const meshes = [];
    root.traverse((object) => object instanceof Mesh && meshes.push(object));
    return meshes;
}
export class Asset {
    library;
    edition;
    template;
    lights = [];
    cleanups = [];
    constructor(library, edition) {
        this.library = library;
        this.edition = edition;
    }
    static async load(library, origins) {
        const readFiles = () => all(origins.map(({ url }) => readJSON(library.fetch, url)));
        let files = await readFiles();
        for (let reading = 1;; reading++) {
            const [asset, before] = [new Asset(library, `${library.reloads} ${reading}`), JSON.stringify(files)];
            const [result] = await Promise.allSettled([asset.read(origins, files)]);
            const failed = result.status === "rejected";
            if ((failed || library.reloads > 0) && reading < maxReadings)
                files = await readFiles().catch(() => files);
            const settled = JSON.stringify(files) === before;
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
    async share(from, files, variant, decode) {
        const hold = await this.library.files.hold(files.map((file) => beside(from, file)), this.edition, variant, decode);
        this.cleanups.push(hold.release);
        return hold.ready;
    }
    async read(origins, files) {
        const [first] = files;
        const bindings = [...(first.renderers ?? []), ...(first.unmapped ?? [])];
        const mesh = this.share(origins[0].url, [first.mesh], bindings, (...given) => this.readMesh(bindings, ...given));
        const bumpy = mesh.then((root) => meshesOf(root).some(({ material }) => "normalMap" in material && material.normalMap), () => false);
        [this.template, this.lights] = await all([mesh, all(files.map((file, s) => this.readLight(origins[s], file, bumpy)))]);
        const layout = ({ pages, renderers, unmapped }) => JSON.stringify([pages?.length, renderers?.map((r) => r.scale_offset), unmapped?.map((u) => u.vertex_light)]);
        const odd = files.findIndex((file) => layout(file) !== layout(first));
        if (odd >= 0)
            throw new Error(`${decodeURI(origins[odd].url.pathname)} is not of the same bake as its mesh`);
    }
    async readLight(origin, file, bumpy) {
        const { scenario, manifest: { groups = ["base"] }, url } = origin;
        const [pages, vertices, probes, reflections] = await all([
            all((file.pages ?? []).map((page) => this.readPage(origin, page, bumpy))),
            file.vertex_light ? this.readVertices(url, file) : undefined,
            file.probes
                ? this.share(url, [file.probes], null, async (fetch, [url]) => new ProbeSet(await readJSON(fetch, url)))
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
    readVertices(from, { vertex_light, unmapped = [] }) {
        const ends = unmapped.map(({ vertex_light: rows }) => (rows ? rows.offset + 12 * rows.vertices : 0));
        const size = ends.reduce((last, end) => Math.max(last, end), 0);
        return this.share(from, [vertex_light], size, (fetch, [url]) => read(fetch, url, async (response) => {
            const bytes = await response.arrayBuffer();
            if (bytes.byteLength < size)
                throw new Error("it is cut short");
            return new Float32Array(bytes, 0, size / 4);
        }));
    }
    async readPage({ manifest, url }, page, bumpy) {
        const { decode = "linear", range = 1 } = manifest;
        const map = async (name, light) => {
            const files = [page, ...(page.mips ?? [])].flatMap((level) => name(level) ?? []);
            return this.share(url, files, light, async (fetch, urls, cleanups) => {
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
        scene.traverse((node) => node.userData.kiln?.vertex_light && makeRoomForLight(meshesOf(node), node.userData.kiln));
        return scene;
    }
    async shareImage(url, cleanups) {
        const hold = this.library.images.hold(url.href, async () => new Texture(await read(this.library.fetch, url, decodeImage)));
        cleanups.push(hold.release);
        return (await hold.ready).clone();
    }
}
