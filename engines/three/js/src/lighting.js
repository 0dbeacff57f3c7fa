import { Group, Matrix3, Matrix4, Vector3 } from "three";
import { Lamp, luminance, Sun } from "./lamp.js";
import { Probe } from "./probes.js";
import { lampsPerMesh } from "./shader.js";
import { rotate } from "./sh.js";
const white = [1, 1, 1];
export class Lighting {
    root = new Group();
    sun = new Sun();
    revision = 0;
    castsShadows = false;
    sites = new Map();
    tints = new Map();
    manifest;
    listed = new Map();
    lamps = [];
    prepared;
    setManifest(manifest) {
        this.manifest = manifest;
        this.listed.clear();
        for (const light of manifest.lights ?? []) {
            if (!this.listed.has(light.placement))
                this.listed.set(light.placement, []);
            this.listed.get(light.placement).push(new Lamp(light, this.root));
        }
        const lux = ({ listed }) => listed.intensity * luminance(listed.color);
        const sun = this.lampsOf(undefined).filter(({ listed }) => listed.type === "directional").sort((a, b) => lux(b) - lux(a)).at(0);
        this.castsShadows = sun?.listed.mode === "realtime" || sun?.listed.mode === "indirect";
        this.sun.removeFromParent();
        if (sun) {
            sun.shadowed = true;
            this.sun.position.fromArray(sun.listed.direction).negate();
            this.root.add(this.sun);
        }
        this.revision++;
    }
    add(site) {
        this.sites.set(site, { matrix: new Matrix4(), inverse: new Matrix4() });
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
        this.revision++;
    }
    prepare(frame, camera) {
        if (this.prepared?.frame === frame && this.prepared.camera === camera)
            return;
        this.prepared = { frame, camera };
        this.follow();
        this.lamps = this.lampsOf(undefined).concat([...this.sites.keys()].flatMap(({ lamps, placement }) => (placement ? this.lampsOf(placement) : lamps)));
        for (const lamp of this.lamps)
            lamp.pack(camera.matrixWorldInverse, this.tintOf(lamp.listed.group));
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
        const { r, g, b } = this.manifest.sky;
        const tint = this.tintOf();
        return new Probe().addAmbient([r * tint[0], g * tint[1], b * tint[2]]);
    }
    probeAt(point) {
        const sets = [...this.sites].flatMap(([{ asset: { probes }, prefabBounds }, { matrix, inverse }]) => {
            if (!probes)
                return [];
            const [local, scale] = [point.clone().applyMatrix4(inverse), matrix.getMaxScaleOnAxis()];
            const size = prefabBounds ? scale * prefabBounds.getSize(new Vector3()).length() : 0;
            return { probes, matrix, local, scale, size, holds: prefabBounds?.containsPoint(local), atLeast: scale * probes.bounds.distanceToPoint(local) };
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
        const probe = best.probes.at(best.local, (this.manifest.groups ?? ["base"]).map((group) => this.tintOf(group)), best.place);
        rotate(probe.light, new Matrix3().setFromMatrix4(new Matrix4().extractRotation(best.matrix)));
        return probe;
    }
    reflectionFor(bounds) {
        const centre = bounds.getCenter(new Vector3());
        const found = [...this.sites].flatMap(([{ asset }, { inverse }]) => asset.reflections.map((reflection) => {
            const distance = reflection.box.distanceToPoint(centre.clone().applyMatrix4(inverse));
            return { reflection, inverse, distance, size: reflection.box.getSize(new Vector3()).length() };
        }));
        return found.sort((a, b) => a.distance - b.distance || a.size - b.size).at(0);
    }
    lampsOf(placement) {
        return this.listed.get(placement) ?? [];
    }
}
