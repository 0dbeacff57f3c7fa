import { Box3, Group, Vector3 } from "three";
import { meshesOf } from "./asset.js";
import { boxOf } from "./files.js";
import { Lamp } from "./lamp.js";
import { Surface } from "./surface.js";
export class Copy {
    host;
    placement;
    root = new Group();
    entry;
    wanted;
    showing = Promise.resolve();
    shown;
    constructor(host, placement) {
        this.host = host;
        this.placement = placement;
    }
    show(entry) {
        this.entry = entry;
        this.wanted = entry && this.host.hold(entry);
        if (entry)
            return (this.showing = this.load(entry, this.wanted));
        this.clear();
        return (this.showing = Promise.resolve());
    }
    updateShadows() {
        for (const mesh of this.shown?.casters ?? [])
            mesh.castShadow = this.host.lighting.castsShadows;
    }
    clear() {
        this.shown?.clear();
        this.shown = undefined;
    }
    async load(entry, hold) {
        const [result] = await Promise.allSettled([hold.ready]);
        if (this.wanted === hold && result.status === "fulfilled")
            return this.build(entry, result.value, hold);
        hold.release();
        if (this.wanted !== hold)
            return this.showing;
        await hold.ready;
    }
    build(entry, asset, hold) {
        const { root, placement, host: { lighting, copyMaterial } } = this;
        const objects = asset.template.clone();
        const surfaces = [];
        const casters = [];
        objects.traverse((node) => {
            const binding = node.userData.kiln;
            if (!binding)
                return;
            node.visible = !binding.lod;
            const source = binding.page === undefined
                ? { probe: () => (binding.probes ? lighting.probeAt(new Box3().setFromObject(node).getCenter(new Vector3())) : lighting.openSky()) }
                : { page: asset.pages[binding.page], scaleOffset: binding.scale_offset, space: root };
            for (const mesh of meshesOf(node)) {
                surfaces.push(new Surface(lighting, mesh, source, copyMaterial));
                mesh.receiveShadow = true;
                if (!binding.shadowless)
                    casters.push(mesh);
            }
        });
        const prefab = "name" in entry ? entry : undefined;
        const lamps = ((!placement && prefab?.lights) || []).map((light) => new Lamp(light, root, true));
        const site = { root, asset, lamps, placement, prefabBounds: prefab && boxOf(prefab.bounds) };
        const clear = () => {
            lighting.remove(site);
            root.remove(objects);
            for (const surface of surfaces)
                surface.dispose();
            hold.release();
        };
        this.clear();
        this.shown = { casters, clear };
        this.updateShadows();
        root.add(objects);
        lighting.add(site);
    }
}
