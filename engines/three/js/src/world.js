import { Matrix4 } from "three";
import { Asset, meshesOf } from "./asset.js";
import { Copy } from "./copy.js";
import { Counted } from "./counted.js";
import { all, beside, readManifest } from "./files.js";
import { Lighting } from "./lighting.js";
import { SharedFiles } from "./shared.js";
import { exactCopy, mattCopy, Surface } from "./surface.js";
export class World {
    url;
    current;
    fetch;
    lighting = new Lighting();
    root = this.lighting.root;
    sun = this.lighting.sun;
    images = new Counted((texture) => texture.image.close());
    assets = new Counted((asset) => asset.dispose());
    held = new Counted((root) => this.drop(root));
    copies = new Map();
    movers = new Set();
    host;
    reloading = Promise.resolve();
    reloaded = false;
    serial = 0;
    constructor(url, current, fetch, matt) {
        this.url = url;
        this.current = current;
        this.fetch = fetch;
        const { lighting, images } = this;
        const library = { fetch, images, files: new SharedFiles(fetch), reflections: !matt };
        const load = ({ file }) => Asset.load({ ...library, manifest: this.current, changing: this.reloaded }, beside(url, file));
        this.host = { lighting, hold: (entry) => this.assets.hold(entry.id, () => load(entry)), copyMaterial: matt ? mattCopy : exactCopy };
        lighting.setManifest(current);
    }
    static async open(url, { matt = false, fetch = (url) => globalThis.fetch(url) } = {}) {
        const file = new URL(url, globalThis.location?.href);
        return new World(file, await readManifest(fetch, file), fetch, matt);
    }
    get manifest() {
        return this.current;
    }
    chunk(id) {
        return this.hold("chunk", id, () => ({ entry: this.current.chunks.find((chunk) => chunk.id === id) }));
    }
    placement(name) {
        return this.hold("placement", name, () => {
            const placement = this.current.placements?.find((p) => p.name === name);
            return { entry: this.current.prefabs?.find((prefab) => prefab.id === placement?.prefab), matrix: placement?.matrix };
        });
    }
    prefab(name, matrix = new Matrix4()) {
        const find = () => ({ entry: this.current.prefabs?.find((prefab) => prefab.name === name) });
        return this.held.hold(String(this.serial++), () => this.make("prefab", name, find, matrix.toArray()));
    }
    setGroup(name, tint) {
        const groups = this.current.groups ?? ["base"];
        if (!groups.includes(name))
            throw new Error(`there is no light group "${name}"; the bake has ${groups.join(", ")}`);
        this.lighting.setTint(name, typeof tint === "number" ? [tint, tint, tint] : [...tint]);
    }
    probeAt(point) {
        for (const root of this.copies.keys())
            root.updateWorldMatrix(true, false);
        this.lighting.follow();
        return this.lighting.probeAt(point);
    }
    light(object, adjust) {
        const probe = (centre) => {
            const found = this.lighting.probeAt(centre);
            adjust?.(found, centre);
            return found;
        };
        const meshes = meshesOf(object);
        const lit = meshes.find(Surface.lights);
        if (lit)
            throw new Error(`the mesh "${lit.name}" already has Kiln's light`);
        const surfaces = meshes.map((mesh) => new Surface(this.lighting, mesh, { probe, everyFrame: !!adjust }, exactCopy));
        const stop = () => {
            if (this.movers.delete(stop))
                for (const surface of surfaces)
                    surface.dispose();
        };
        this.movers.add(stop);
        return stop;
    }
    reload(ids) {
        this.reloaded = true;
        const done = this.reloading.then(async () => {
            this.current = await readManifest(this.fetch, this.url);
            this.lighting.setManifest(this.current);
            const changed = new Set(ids ?? [...this.current.chunks, ...(this.current.prefabs ?? [])].map((entry) => entry.id));
            for (const id of changed)
                this.assets.forget(id);
            await all([...this.copies.values()].map(({ copy, find }) => {
                const { entry, matrix } = find();
                if (matrix)
                    place(copy.root, matrix);
                copy.updateShadows();
                return entry && !changed.has(entry.id) && JSON.stringify(entry) === JSON.stringify(copy.entry) ? undefined : copy.show(entry);
            }));
        });
        this.reloading = done.catch(() => { });
        return done;
    }
    dispose() {
        for (const root of this.copies.keys())
            this.drop(root);
        for (const stop of this.movers)
            stop();
        this.sun.dispose();
        this.root.removeFromParent();
    }
    hold(kind, name, find) {
        return this.held.hold(`${kind} ${name}`, () => this.make(kind, name, find));
    }
    async make(kind, name, find, at) {
        const { entry, matrix = at } = find();
        if (!entry)
            throw new Error(`the bake has no ${kind} "${name}"`);
        const copy = new Copy(this.host, kind === "placement" ? name : undefined);
        copy.root.name = name;
        if (matrix)
            place(copy.root, matrix);
        this.copies.set(copy.root, { copy, find });
        this.root.add(copy.root);
        try {
            await copy.show(entry);
            return copy.root;
        }
        catch (error) {
            this.drop(copy.root);
            throw error;
        }
    }
    drop(root) {
        void this.copies.get(root)?.copy.show(undefined);
        this.copies.delete(root);
        root.removeFromParent();
    }
}
function place(root, elements) {
    const matrix = new Matrix4().fromArray(elements);
    matrix.decompose(root.position, root.quaternion, root.scale);
    root.updateMatrix();
    root.matrixAutoUpdate = root.matrix.elements.every((value, i) => Math.abs(value - elements[i]) < 1e-5);
    root.matrix.copy(matrix);
}
