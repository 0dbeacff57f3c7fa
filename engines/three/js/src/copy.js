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
    built;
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
    async load(entry, hold) {
        const [result] = await Promise.allSettled([hold.ready]);
        if (this.wanted === hold && result.status === "fulfilled")
            return this.put(entry, result.value, hold);
        hold.release();
        if (this.wanted !== hold)
            return this.showing;
        await hold.ready;
    }
    put(entry, asset, hold) {
        const { root, placement, built } = this;
        if (built && this.shown?.site.asset.differsOnlyInLight(asset)) {
            built.pages.forEach((page, i) => Object.assign(page, asset.pages[i]));
        }
        else {
            this.build(asset);
        }
        this.removeLight();
        const prefab = "name" in entry ? entry : undefined;
        const lamps = ((!placement && prefab?.lights) || []).map((light) => new Lamp(light, root, true));
        this.shown = { hold, site: { root, asset, lamps, placement, prefabBounds: prefab && boxOf(prefab.bounds) } };
        this.host.lighting.add(this.shown.site);
    }
    build(asset) {
        const { root, host: { lighting, copyMaterial } } = this;
        const pages = asset.pages.map((page) => ({ ...page }));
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
                : { page: pages[binding.page], scaleOffset: binding.scale_offset, space: root };
            for (const mesh of meshesOf(node)) {
                const surface = new Surface(lighting, mesh, source, copyMaterial);
                surface.group = "base";
                surfaces.push(surface);
                mesh.receiveShadow = true;
                if (!binding.shadowless)
                    casters.push(mesh);
            }
        });
        this.removeObjects();
        this.built = { objects, surfaces, casters, pages };
        this.updateShadows();
        root.add(objects);
    }
}
