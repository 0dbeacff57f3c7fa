import { ask } from "./follow.js";
import { report } from "./panel.js";

const maxStops = 100;
/** How far the first scenario's exposure may leave another under or over its own. */
const [maxUnder, maxOver] = [3, 1];

/** The exposure that the address gives, or else the automatic one, which the server is asked for once a scenario. */
export class Exposure {
  private readonly fixed?: number;
  private readonly metered = new Map<string, Promise<number>>();

  constructor(given: string | null) {
    if (given === null) return;
    const stops = Number(given.trim().replace("−", "-") || NaN);
    if (Math.abs(stops) <= maxStops) this.fixed = stops;
    else report("stops", `?stops= takes a number from -${maxStops} to ${maxStops}, such as -1.5, and not "${given}".`);
  }

  /** As in kiln render, a blend has the first scenario's exposure, within reach of the one that its own brightness asks for. */
  async of(blend: Record<string, number> = { "": 1 }, first = ""): Promise<number> {
    if (this.fixed !== undefined) return this.fixed;
    const parts = await Promise.all(Object.entries(blend).map(async ([name, share]) => share * 2 ** -(await this.meter(name))));
    const own = -Math.log2(parts.reduce((sum, part) => sum + part));
    return Math.min(Math.max(await this.meter(first), own - maxUnder), own + maxOver);
  }

  private meter(scenario: string): Promise<number> {
    if (!this.metered.has(scenario)) {
      const stops = ask<number>(`stops?${new URLSearchParams({ scenario })}`);
      stops.catch(() => this.metered.delete(scenario)); // the caller hears of it
      this.metered.set(scenario, stops);
    }
    return this.metered.get(scenario)!;
  }
}
