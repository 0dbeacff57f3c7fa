import { beside, type Fetch, readManifest } from "./files.js";
import type { Manifest } from "./format.js";

/** A scenario's name, or a weight for each of several. */
export type Blend = string | Readonly<Record<string, number>>;

/** One way in which the world is lit. A bake without scenarios has one, with no name. */
export interface Scenario {
  name: string;
  url: URL;
  manifest: Manifest;
}

/** A manifest, and those of the scenarios that it lists. */
export class Scenarios {
  readonly names: readonly string[];
  private readonly loaded = new Map<string, Scenario>();

  private constructor(private readonly fetch: Fetch, readonly first: Scenario) {
    this.names = first.manifest.scenarios?.map(({ name }) => name) ?? [];
    this.loaded.set(first.name, first);
  }

  static async read(fetch: Fetch, url: URL): Promise<Scenarios> {
    const manifest = await readManifest(fetch, url);
    const own = manifest.scenarios?.find((listed) => beside(url, listed.manifest).href === url.href);
    const scenarios = new Scenarios(fetch, { name: (own ?? manifest.scenarios?.[0])?.name ?? "", url, manifest });
    // One that cannot be read yet fails only whoever asks for it.
    await Promise.allSettled(scenarios.names.map((name) => scenarios.get(name)));
    return scenarios;
  }

  /** The light groups of them all. */
  get groups(): string[] {
    const manifests = [this.first.name, ...this.names].flatMap((name) => this.loaded.get(name)?.manifest ?? []);
    return [...new Set(manifests.flatMap(({ groups = [] }) => groups))];
  }

  async get(name: string): Promise<Scenario> {
    if (!this.loaded.has(name)) {
      const url = beside(this.first.url, this.first.manifest.scenarios![this.indexOf(name)].manifest);
      this.loaded.set(name, { name, url, manifest: await readManifest(this.fetch, url) });
    }
    return this.loaded.get(name)!;
  }

  /** Checks a blend, and puts it in the manifest's order. With none it gives the first scenario. */
  weigh(blend?: Blend): Map<string, number> {
    if (blend === undefined) return new Map([[this.first.name, 1]]);
    const weights: [string, number][] = typeof blend === "string" ? [[blend, 1]] : Object.entries(blend);
    const ranked = weights.map((pair) => ({ pair, rank: this.indexOf(pair[0]) })).sort((a, b) => a.rank - b.rank);
    if (!weights.every(([, w]) => Number.isFinite(w) && w >= 0) || !weights.some(([, w]) => w > 0)) {
      throw new Error(`scenarios need weights of 0 or more that are not all 0, and not ${weights.join(" ")}`);
    }
    return new Map(ranked.map(({ pair }) => pair));
  }

  private indexOf(name: string): number {
    if (this.names.includes(name)) return this.names.indexOf(name);
    throw new Error(`there is no scenario "${name}"; the bake has ${this.names.join(", ") || "none"}`);
  }
}
