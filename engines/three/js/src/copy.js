import { Box3, Group, Vector3 } from "three";
import { meshesOf } from "./asset.js";
import { boxOf } from "./files.js";
import { Lamp } from "./lamp.js";
import { Surface } from "./surface.js";
export class Copy {
    host;
    placement;
    root = new Group();
    entries;
    wanted;
    showing = Promise.resolve();
    built;
    shown;
    constructor(host, placement) {
        this.host = host;
        this.placement = placement;
    }
    show(entries) {
        this.entries = entries;
        this.wanted = entries && this.host.hold(entries);
        if (entries)
            return (this.showing = this.load(entries, this.wanted));
        this.removeObjects();
        this.removeLight();
        return (this.showing = Promise.resolve());
    }
    updateShadows() {
        for (const mesh of this.built?.casters ?? [])
            mesh.castShadow = this.host.lighting.castsShadows;
    }
    removeObjects() {
        this.built?.objects.removeFromParent();
        for (const surface of this.built?.surfaces ?? [])
            surface.dispose();
        this.built = undefined;
    }
    removeLight() {
        if (this.shown)
            this.host.lighting.remove(this.shown.site);
        this.shown?.hold.release();
        this.shown = undefined;
    }
    async load(entries, hold) {
        const [result] = await Promise.allSettled([hold.ready]);
        if (this.wanted === hold && result.status === "fulfilled")
            return this.put(entries, result.value, hold);
        hold.release();
        if (this.wanted !== hold)
            return this.showing;
        await hold.ready;
    }
    put(entries, asset, hold) {
        const { root, placement } = this;
        if (this.shown?.site.asset.template !== asset.template)
            this.build(asset);
        this.removeLight();
        const prefab = "name" in entries[0] ? entries[0] : undefined;
        const lights = entries.map((entry) => (!placement && "name" in entry && entry.lights) || []);
        const lamps = Lamp.ofScenarios(lights, root, true);
        this.shown = { hold, site: { root, asset, lamps, placement, prefabBounds: prefab && boxOf(prefab.bounds) } };
        this.host.lighting.add(this.shown.site);
    }
    build(asset) {
        const { root, host: { lighting, copyMaterial } } = this;
        const lights = () => this.shown.site.asset.lights;
        const objects = asset.template.clone();
        const surfaces = [];
        const casters = [];
        objects.traverse((node) => {
            const binding = node.userData.kiln;
            if (!binding)
                return;
            node.visible = !binding.lod;
            const probe = () => lighting.probeAt(new Box3().setFromObject(node).getCenter(new Vector3()));
            const glow = () => {
                const scale = lighting.sharesOf(lights()).reduce((sum, share, s) => sum + share * (lights()[s].emission.get(binding.node) ?? 1), 0);
                return lighting.tintOf("base").map((tint) => scale * tint);
            };
            const source = binding.page !== undefined ? { lights, space: root, page: binding.page, scaleOffset: binding.scale_offset }
                : binding.vertex_light ? { lights, space: root, probe }
                    : { probe: binding.probes ? probe : () => lighting.openSky() };
            for (const mesh of meshesOf(node)) {
                const surface = new Surface(lighting, mesh, source, copyMaterial);
                surface.glow = glow;
                surfaces.push(surface);
                mesh.receiveShadow = true;
                if (!binding.shadowless)
                    casters.push(mesh);
            }
        });
        this.removeObjects();
        this.built = { objects, surfaces, casters };
        this.updateShadows();
        root.add(objects);
    }
}
