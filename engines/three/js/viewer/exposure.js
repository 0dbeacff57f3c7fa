import { ask } from "./follow.js";
import { report } from "./panel.js";
const maxStops = 100;
const [maxUnder, maxOver] = [3, 1];
export class Exposure {
    fixed;
    metered = new Map();
    constructor(given) {
        if (given === null)
            return;
        const stops = Number(given.trim().replace("−", "-") || NaN);
        if (Math.abs(stops) <= maxStops)
            this.fixed = stops;
        else
            report("stops", `?stops= takes a number from -${maxStops} to ${maxStops}, such as -1.5, and not "${given}".`);
    }
    async of(blend = { "": 1 }, first = "") {
        if (this.fixed !== undefined)
            return this.fixed;
        const parts = await Promise.all(Object.entries(blend).map(async ([name, share]) => share * 2 ** -(await this.meter(name))));
        const own = -Math.log2(parts.reduce((sum, part) => sum + part));
        return Math.min(Math.max(await this.meter(first), own - maxUnder), own + maxOver);
    }
    meter(scenario) {
        if (!this.metered.has(scenario)) {
            const stops = ask(`stops?${new URLSearchParams({ scenario })}`);
            stops.catch(() => this.metered.delete(scenario));
            this.metered.set(scenario, stops);
        }
        return this.metered.get(scenario);
    }
}
