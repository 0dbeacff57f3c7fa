import { Group, Matrix3, Matrix4, Vector3 } from "three";
import { meshesOf } from "./asset.js";
import { Lamp, Sun } from "./lamp.js";
import { Probe } from "./probes.js";
import { lampsPerMesh } from "./shader.js";
import { add, rotate } from "./sh.js";
import { setVertexLight } from "./vertices.js";
const white = [1, 1, 1];
export class Lighting {
    root = new Group();
    sun = new Sun();
    revision = 0;
    castsShadows = false;
    sites = new Map();
    tints = new Map();
    scenarios = [];
    weights = new Map();
    suns = [this.sun];
    listed = new Map();
    lamps = [];
    prepared;
    setScenarios(scenarios) {
        this.scenarios = scenarios;
        this.listed.clear();
        for (const lamp of Lamp.ofScenarios(scenarios.map(({ manifest }) => manifest.lights ?? []), this.root)) {
            const { placement } = lamp.listed;
            if (!this.listed.has(placement))
                this.listed.set(placement, []);
            this.listed.get(placement).push(lamp);
        }
        const distant = this.lampsOf(undefined).filter(({ listed }) => listed.type === "directional");
        this.castShadowsOf(scenarios.flatMap((_, s) => distant.filter((lamp) => lamp.luminanceIn(s) > 0).sort((a, b) => b.luminanceIn(s) - a.luminanceIn(s)).slice(0, 1)));
        this.revision++;
    }
    setWeights(weights) {
        this.weights = weights;
        for (const { asset } of this.sites.keys())
            this.lightVertices(asset);
        this.revision++;
    }
    sharesOf(lights) {
        const weights = lights.map(({ scenario }) => this.weights.get(scenario) ?? 0);
        const total = weights.reduce((sum, weight) => sum + weight, 0);
        return weights.map((weight) => (total > 0 ? weight / total : 1 / weights.length));
    }
    get sky() {
        const { shares, scenarios } = this;
        const mean = (c) => scenarios.reduce((sum, { manifest }, s) => sum + shares[s] * manifest.sky[c], 0);
        return [mean("r"), mean("g"), mean("b")];
    }
    dispose() {
        for (const sun of this.suns)
            sun.dispose();
        this.root.removeFromParent();
    }
    add(site) {
        this.sites.set(site, { matrix: new Matrix4(), inverse: new Matrix4() });
        this.lightVertices(site.asset);
        this.revision++;
    }
    remove(site) {
        this.sites.delete(site);
        this.revision++;
    }
    tintOf(group = "base") {
        return this.tints.get(group) ?? white;
    }
    setTint(group, tint) {
        this.tints.set(group, tint);
        for (const { asset } of this.sites.keys())
            this.lightVertices(asset);
        this.revision++;
    }
    prepare(frame, camera) {
        if (this.prepared?.frame === frame && this.prepared.camera === camera)
            return;
        this.prepared = { frame, camera };
        this.follow();
        this.lamps = this.lampsOf(undefined).concat([...this.sites.keys()].flatMap(({ lamps, placement }) => (placement ? this.lampsOf(placement) : lamps)));
        const { shares } = this;
        for (const lamp of this.lamps)
            lamp.pack(camera.matrixWorldInverse, this.tintOf(lamp.listed.group), shares);
    }
    follow() {
        for (const [{ root }, { matrix, inverse }] of this.sites) {
            if (matrix.equals(root.matrixWorld))
                continue;
            inverse.copy(matrix.copy(root.matrixWorld)).invert();
            this.revision++;
        }
    }
    lampsFor(bounds, space) {
        const inPages = (lamp) => !!space && lamp.listed.mode === "subtractive" && lamp.isBakedInto(space);
        const ranked = this.lamps.map((lamp) => ({ lamp, rank: inPages(lamp) ? 0 : lamp.rank(bounds) }));
        return ranked.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank).slice(0, lampsPerMesh).map(({ lamp }) => lamp);
    }
    openSky() {
        const [r, g, b] = this.sky;
        const tint = this.tintOf();
        return new Probe().addAmbient([r * tint[0], g * tint[1], b * tint[2]]);
    }
    probeAt(point) {
        const sets = [...this.sites].flatMap(([{ asset: { lights }, prefabBounds }, { matrix, inverse }]) => {
            const [{ probes }] = lights;
            if (!probes)
                return [];
            const [local, scale] = [point.clone().applyMatrix4(inverse), matrix.getMaxScaleOnAxis()];
            const size = prefabBounds ? scale * prefabBounds.getSize(new Vector3()).length() : 0;
            return { lights, probes, matrix, local, scale, size, holds: prefabBounds?.containsPoint(local), atLeast: scale * probes.bounds.distanceToPoint(local) };
        });
        const holders = sets.filter(({ holds }) => holds).sort((a, b) => a.size - b.size);
        const near = holders.length > 0 ? [holders[0]] : sets.sort((a, b) => a.atLeast - b.atLeast || a.size - b.size);
        let best;
        for (const set of near) {
            if (set.atLeast >= (best?.distance ?? Infinity))
                break;
            const place = set.probes.locate(set.local);
            if (set.scale * place.distance < (best?.distance ?? Infinity))
                best = { ...set, place, distance: set.scale * place.distance };
        }
        if (!best)
            return this.openSky();
        const [probe, shares] = [new Probe(), this.sharesOf(best.lights)];
        for (const [s, { probes, groups }] of best.lights.entries()) {
            const part = probes?.at(best.local, groups.map((group) => this.tintOf(group)), best.place) ?? new Probe();
            add(probe.light, part.light, [shares[s], shares[s], shares[s]]);
            probe.occlusion.splice(4 * s, 4, ...part.occlusion);
        }
        rotate(probe.light, new Matrix3().setFromMatrix4(new Matrix4().extractRotation(best.matrix)));
        return probe;
    }
    reflectionFor(bounds) {
        const centre = bounds.getCenter(new Vector3());
        const found = [...this.sites].flatMap(([{ asset: { lights } }, { inverse }]) => lights[0].reflections.map(({ box }, index) => {
            const distance = box.distanceToPoint(centre.clone().applyMatrix4(inverse));
            return { lights, index, inverse, distance, size: box.getSize(new Vector3()).length() };
        }));
        const best = found.sort((a, b) => a.distance - b.distance || a.size - b.size).at(0);
        if (!best)
            return undefined;
        const lights = best.lights.filter(({ reflections }) => reflections[best.index]);
        const reflections = lights.map((light) => light.reflections[best.index]);
        return { reflections, shares: this.sharesOf(lights), inverse: best.inverse };
    }
    lightVertices({ template, lights }) {
        if (!lights[0].vertices)
            return;
        const weights = this.sharesOf(lights).map((share) => this.tintOf().map((tint) => share * tint));
        for (const { geometry } of meshesOf(template))
            setVertexLight(geometry, lights.map(({ vertices }) => vertices), weights);
    }
    get shares() {
        return this.sharesOf(this.scenarios.map(({ name }) => ({ scenario: name })));
    }
    castShadowsOf(lamps) {
        this.castsShadows = lamps.some(({ listed: { mode } }) => mode === "realtime" || mode === "indirect");
        for (const sun of this.suns)
            sun.removeFromParent();
        let used = 0;
        for (const lamp of lamps) {
            lamp.shadowed = true;
            const towards = new Vector3(...lamp.listed.direction).negate();
            if (this.suns.slice(0, used).some(({ position }) => position.distanceTo(towards) < 1e-3))
                continue;
            const sun = (this.suns[used++] ??= new Sun());
            if (sun !== this.sun)
                sun.shadow.copy(this.sun.shadow);
            sun.position.copy(towards);
            this.root.add(sun);
        }
    }
    lampsOf(placement) {
        return this.listed.get(placement) ?? [];
    }
}
