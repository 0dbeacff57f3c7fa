import { beside, readManifest } from "./files.js";
export class Scenarios {
    fetch;
    first;
    names;
    loaded = new Map();
    constructor(fetch, first) {
        this.fetch = fetch;
        this.first = first;
        this.names = first.manifest.scenarios?.map(({ name }) => name) ?? [];
        this.loaded.set(first.name, first);
    }
    static async read(fetch, url) {
        const manifest = await readManifest(fetch, url);
        const own = manifest.scenarios?.find((listed) => beside(url, listed.manifest).href === url.href);
        const scenarios = new Scenarios(fetch, { name: (own ?? manifest.scenarios?.[0])?.name ?? "", url, manifest });
        await Promise.allSettled(scenarios.names.map((name) => scenarios.get(name)));
        return scenarios;
    }
    get groups() {
        const manifests = [this.first.name, ...this.names].flatMap((name) => this.loaded.get(name)?.manifest ?? []);
        return [...new Set(manifests.flatMap(({ groups = [] }) => groups))];
    }
    async get(name) {
        if (!this.loaded.has(name)) {
            const url = beside(this.first.url, this.first.manifest.scenarios[this.indexOf(name)].manifest);
            this.loaded.set(name, { name, url, manifest: await readManifest(this.fetch, url) });
        }
        return this.loaded.get(name);
    }
    weigh(blend) {
        if (blend === undefined)
            return new Map([[this.first.name, 1]]);
        const weights = typeof blend === "string" ? [[blend, 1]] : Object.entries(blend);
        const ranked = weights.map((pair) => ({ pair, rank: this.indexOf(pair[0]) })).sort((a, b) => a.rank - b.rank);
        if (!weights.every(([, w]) => Number.isFinite(w) && w >= 0) || !weights.some(([, w]) => w > 0)) {
            throw new Error(`scenarios need weights of 0 or more that are not all 0, and not ${weights.join(" ")}`);
        }
        return new Map(ranked.map(({ pair }) => pair));
    }
    indexOf(name) {
        if (this.names.includes(name))
            return this.names.indexOf(name);
        throw new Error(`there is no scenario "${name}"; the bake has ${this.names.join(", ") || "none"}`);
    }
}
