import { Box3, Vector3 } from "three";
import { sees } from "./reach.js";
import { add, addDirectional, darkness, evaluate } from "./sh.js";
import { Tetrahedra } from "./tetrahedra.js";
export class Probe {
    light = darkness();
    occlusion = [1, 1, 1, 1];
    evaluate(normal) {
        return evaluate(this.light, normal);
    }
    addAmbient(radiance) {
        radiance.forEach((value, c) => (this.light[9 * c] += value));
        return this;
    }
    addDirectional(towards, lux) {
        addDirectional(this.light, towards.clone().normalize(), lux);
        return this;
    }
    addPoint(offset, [red, green, blue], range) {
        const share = range > 0 ? 1 / (1 + (25 * offset.lengthSq()) / range ** 2) : 0;
        return this.addDirectional(offset, [red * share, green * share, blue * share]);
    }
}
export class ProbeSet {
    file;
    positions;
    bounds;
    tetrahedra;
    constructor(file) {
        this.file = file;
        this.positions = file.positions.map((p) => new Vector3(...p));
        this.bounds = new Box3().setFromPoints([...this.positions]);
    }
    locate(point) {
        if (this.file.tetrahedra.length === 0)
            return this.nearest(point);
        this.tetrahedra ??= new Tetrahedra(this.positions, this.file.tetrahedra);
        return this.tetrahedra.locate(point);
    }
    at(point, tints = [], place = this.locate(point)) {
        const { sh, groups, occlusion, reach } = this.file;
        const offset = new Vector3();
        const weights = place.corners.map((p, i) => Math.max(place.weights[i], 0) * sees(reach?.[p], offset.subVectors(point, this.positions[p])));
        const total = weights.reduce((sum, w) => sum + w, 0);
        const probe = new Probe();
        if (!(total > 0))
            return probe;
        place.corners.forEach((p, i) => {
            const share = weights[i] / total;
            (groups ?? [sh]).forEach((layer, g) => {
                const [red, green, blue] = tints[g] ?? [1, 1, 1];
                add(probe.light, layer[p], [red * share, green * share, blue * share]);
            });
            occlusion?.[p].forEach((arrives, c) => (probe.occlusion[c] -= share * (1 - arrives)));
        });
        return probe;
    }
    nearest(point) {
        const distances = this.positions.map((p) => Math.max(p.distanceTo(point), 1e-9));
        const distance = distances.reduce((least, d) => Math.min(least, d), Infinity);
        const corners = [...distances.keys()].filter((p) => distances[p] < 4 * distance);
        return { corners, weights: corners.map((p) => ((4 * distance) / distances[p] - 1) ** 2), distance };
    }
}
