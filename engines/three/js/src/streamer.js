import { Vector3 } from "three";
import { boxOf } from "./files.js";
const loadsAtOnce = 4;
export class Streamer {
    world;
    options;
    radius;
    holds = new Map();
    failed = new Set();
    loads = new Set();
    parts = new Map();
    listed;
    centre;
    constructor(world, options) {
        this.world = world;
        this.options = options;
        this.radius = options.radius;
    }
    update(position) {
        this.centre = this.world.root.worldToLocal(new Vector3().copy(position));
        this.step();
    }
    get loading() {
        return this.loads.size > 0;
    }
    async settled() {
        while (this.loading)
            await Promise.all(this.loads);
    }
    dispose() {
        this.centre = undefined;
        for (const key of this.holds.keys())
            this.release(key);
    }
    release(key) {
        this.holds.get(key)?.release();
        this.holds.delete(key);
        this.failed.delete(key);
    }
    list() {
        const { world } = this;
        const { chunks, placements = [] } = (this.listed = world.manifest);
        this.parts = new Map();
        for (const { id, bounds } of chunks)
            this.parts.set(`chunk ${id}`, { bounds: boxOf(bounds), hold: () => world.chunk(id) });
        for (const { name, bounds } of placements)
            this.parts.set(`placement ${name}`, { bounds: boxOf(bounds), hold: () => world.placement(name) });
        for (const key of this.failed)
            this.release(key);
    }
    step() {
        const { centre, radius, options: { margin = radius / 10 } } = this;
        if (!centre)
            return;
        if (this.listed !== this.world.manifest)
            this.list();
        for (const key of this.holds.keys()) {
            const part = this.parts.get(key);
            if (!part || part.bounds.distanceToPoint(centre) > radius + margin)
                this.release(key);
        }
        const wanted = [];
        for (const [key, { bounds, hold }] of this.parts) {
            const distance = bounds.distanceToPoint(centre);
            if (distance <= radius && !this.holds.has(key))
                wanted.push({ key, hold, distance });
        }
        for (const { key, hold } of wanted.sort((a, b) => a.distance - b.distance).slice(0, loadsAtOnce - this.loads.size))
            this.start(key, hold());
    }
    start(key, hold) {
        const { onLoad, onError = console.error } = this.options;
        const began = this.listed;
        const fail = (error) => {
            if (this.holds.get(key) !== hold)
                return;
            if (began !== this.world.manifest)
                return this.release(key);
            this.failed.add(key);
            onError(error);
        };
        const load = hold.ready.then(() => onLoad?.(), fail).finally(() => {
            this.loads.delete(load);
            this.step();
        });
        this.holds.set(key, hold);
        this.loads.add(load);
    }
}
