import { Matrix4 } from "three";
import { Asset, meshesOf } from "./asset.js";
import { Copy } from "./copy.js";
import { Counted } from "./counted.js";
import { all, beside } from "./files.js";
import { Lighting } from "./lighting.js";
import { Scenarios } from "./scenarios.js";
import { SharedFiles } from "./shared.js";
import { exactCopy, mattCopy, Surface } from "./surface.js";
export class World {
    listed;
    wanted;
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
    load;
    shown = [];
    tasks = Promise.resolve();
    reloads = 0;
    serial = 0;
    constructor(listed, wanted, fetch, matt) {
        this.listed = listed;
        this.wanted = wanted;
        this.fetch = fetch;
        const { lighting, images } = this;
        const library = { fetch, images, files: new SharedFiles(fetch), reflections: !matt };
        this.load = (scenarios, entries) => this.assets.hold(assetKey(scenarios, entries[0].id), () => {
            const origins = scenarios.map(({ name, manifest, url }, s) => ({ scenario: name, manifest, url: beside(url, entries[s].file) }));
            return Asset.load({ ...library, reloads: this.reloads }, origins);
        });
        this.host = { lighting, hold: (entries) => this.load(this.shown, entries), copyMaterial: matt ? mattCopy : exactCopy };
    }
    static async open(url, options = {}) {
        const { matt = false, fetch = (url) => globalThis.fetch(url), scenario } = options;
        const listed = await Scenarios.read(fetch, new URL(url, globalThis.location?.href));
        const world = new World(listed, listed.weigh(scenario), fetch, matt);
        await world.switchTo(world.wanted);
        return world;
    }
    get manifest() {
        return this.listed.first.manifest;
    }
    get scenarios() {
        return this.listed.names;
    }
    get groups() {
        return this.listed.groups;
    }
    get sky() {
        return this.lighting.sky;
    }
    chunk(id) {
        return this.hold("chunk", id, ({ chunks }) => ({ entry: chunks.find((chunk) => chunk.id === id) }));
    }
    placement(name) {
        return this.hold("placement", name, ({ placements, prefabs }) => {
            const placement = placements?.find((p) => p.name === name);
            return { entry: prefabs?.find((prefab) => prefab.id === placement?.prefab), matrix: placement?.matrix };
        });
    }
    prefab(name, matrix = new Matrix4()) {
        const find = ({ prefabs }) => ({ entry: prefabs?.find((prefab) => prefab.name === name) });
        return this.held.hold(String(this.serial++), () => this.make("prefab", name, find, matrix.toArray()));
    }
    setGroup(name, tint) {
        const groups = [...new Set(["base", ...this.groups])];
        if (!groups.includes(name))
            throw new Error(`there is no light group "${name}"; the bake has ${groups.join(", ")}`);
        this.lighting.setTint(name, typeof tint === "number" ? [tint, tint, tint] : [...tint]);
    }
    async setScenario(blend) {
        const wanted = (this.wanted = this.listed.weigh(blend));
        this.weigh(wanted);
        await this.queue(async () => wanted === this.wanted && this.switchTo(wanted));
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
        return this.queue(async () => {
            this.reloads++;
            const listed = await Scenarios.read(this.fetch, this.listed.first.url);
            const remains = (name) => name === listed.first.name || listed.names.includes(name);
            const names = this.shown.map(({ name }) => name);
            const shown = names.every(remains) ? await all(names.map((name) => listed.get(name))) : [listed.first];
            if (![...this.wanted.keys()].every(remains))
                this.wanted = listed.weigh();
            const { chunks, prefabs = [] } = listed.first.manifest;
            const changed = new Set(ids ?? [...chunks, ...prefabs].map((entry) => entry.id));
            for (const id of changed)
                this.assets.forget(assetKey(shown, id));
            this.listed = listed;
            await this.show(shown, changed);
        });
    }
    dispose() {
        for (const root of this.copies.keys())
            this.drop(root);
        for (const stop of this.movers)
            stop();
        this.lighting.dispose();
    }
    queue(task) {
        const done = this.tasks.then(task);
        this.tasks = done.catch(() => { });
        return done;
    }
    weigh(weights) {
        const loaded = (name) => this.shown.some((scenario) => scenario.name === name);
        if ([...weights].every(([name, weight]) => weight === 0 || loaded(name)))
            this.lighting.setWeights(weights);
    }
    async switchTo(weights) {
        const scenarios = await all([...weights.keys()].map((name) => this.listed.get(name)));
        if (assetKey(scenarios) === assetKey(this.shown))
            return;
        const lists = [...this.copies.values()].flatMap(({ find }) => (find(this.manifest).entry ? [entriesIn(scenarios, find)] : []));
        const holds = lists.map((entries) => this.load(scenarios, entries));
        try {
            await all(holds.map(({ ready }) => ready));
            this.lighting.setWeights(weights);
            await this.show(scenarios);
        }
        finally {
            for (const hold of holds)
                hold.release();
        }
    }
    async show(scenarios, changed = new Set()) {
        const switched = assetKey(scenarios) !== assetKey(this.shown);
        this.shown = scenarios;
        this.lighting.setScenarios(scenarios);
        this.weigh(this.wanted);
        await all([...this.copies.values()].map(async ({ copy, find }) => {
            const { entry, matrix } = find(this.manifest);
            if (matrix)
                place(copy.root, matrix);
            copy.updateShadows();
            const entries = entry && entriesIn(scenarios, find);
            const same = entry && !switched && !changed.has(entry.id) && JSON.stringify(entries) === JSON.stringify(copy.entries);
            if (!same)
                await copy.show(entries);
        }));
    }
    hold(kind, name, find) {
        return this.held.hold(`${kind} ${name}`, () => this.make(kind, name, find));
    }
    async make(kind, name, find, at) {
        const { entry, matrix = at } = find(this.manifest);
        if (!entry)
            throw new Error(`the bake has no ${kind} "${name}"`);
        const copy = new Copy(this.host, kind === "placement" ? name : undefined);
        copy.root.name = name;
        if (matrix)
            place(copy.root, matrix);
        this.copies.set(copy.root, { copy, find });
        this.root.add(copy.root);
        try {
            await copy.show(entriesIn(this.shown, find));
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
const assetKey = (scenarios, id = "") => JSON.stringify([id, ...scenarios.map(({ name }) => name)]);
function entriesIn(scenarios, find) {
    return scenarios.map(({ name, manifest }) => {
        const { entry } = find(manifest);
        if (!entry)
            throw new Error(`the scenario "${name}" has not been baked in all that is loaded`);
        return entry;
    });
}
function place(root, elements) {
    const matrix = new Matrix4().fromArray(elements);
    matrix.decompose(root.position, root.quaternion, root.scale);
    root.updateMatrix();
    root.matrixAutoUpdate = root.matrix.elements.every((value, i) => Math.abs(value - elements[i]) < 1e-5);
    root.matrix.copy(matrix);
}
