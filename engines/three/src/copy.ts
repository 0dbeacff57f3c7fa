import { Box3, Group, type Material, type Mesh, type Object3D, Vector3 } from "three";
import { type Asset, meshesOf, type Page } from "./asset.js";
import type { Hold } from "./counted.js";
import { boxOf } from "./files.js";
import type { Binding, Entry, Prefab } from "./format.js";
import { Lamp } from "./lamp.js";
import type { Lighting, Site } from "./lighting.js";
import { Surface } from "./surface.js";

/** What a copy needs from the world. */
export interface Host {
  lighting: Lighting;
  hold(entry: Entry): Hold<Asset>;
  copyMaterial(material: Material): Material;
}

/** A chunk, or one copy of a prefab, in the scene. */
export class Copy {
  readonly root = new Group();
  /** What it shows, or is loading. */
  entry?: Entry | Prefab;
  private wanted?: Hold<Asset>;
  private showing: Promise<void> = Promise.resolve();
  private built?: { objects: Object3D; surfaces: Surface[]; casters: Mesh[]; pages: Page[] };
  private shown?: { site: Site; hold: Hold<Asset> };

  constructor(private readonly host: Host, private readonly placement?: string) {}

  /** Shows an entry, or nothing. What was there stays until the new has loaded, and stays if that fails. */
  show(entry?: Entry | Prefab): Promise<void> {
    this.entry = entry;
    this.wanted = entry && this.host.hold(entry);
    if (entry) return (this.showing = this.load(entry, this.wanted!));
    this.removeObjects();
    this.removeLight();
    return (this.showing = Promise.resolve());
  }

  updateShadows(): void {
    for (const mesh of this.built?.casters ?? []) mesh.castShadow = this.host.lighting.castsShadows;
  }

  private removeObjects(): void {
    this.built?.objects.removeFromParent();
    for (const surface of this.built?.surfaces ?? []) surface.dispose();
    this.built = undefined;
  }

  private removeLight(): void {
    if (this.shown) this.host.lighting.remove(this.shown.site);
    this.shown?.hold.release();
    this.shown = undefined;
  }

  private async load(entry: Entry | Prefab, hold: Hold<Asset>): Promise<void> {
    const [result] = await Promise.allSettled([hold.ready]);
    if (this.wanted === hold && result.status === "fulfilled") return this.put(entry, result.value, hold);
    hold.release();
    if (this.wanted !== hold) return this.showing;
    await hold.ready;
  }

  private put(entry: Entry | Prefab, asset: Asset, hold: Hold<Asset>): void {
    const { root, placement, built } = this;
    if (built && this.shown?.site.asset.differsOnlyInLight(asset)) {
      built.pages.forEach((page, i) => Object.assign(page, asset.pages[i]));
    } else {
      this.build(asset);
    }
    this.removeLight();
    const prefab = "name" in entry ? entry : undefined;
    const lamps = ((!placement && prefab?.lights) || []).map((light) => new Lamp(light, root, true));
    this.shown = { hold, site: { root, asset, lamps, placement, prefabBounds: prefab && boxOf(prefab.bounds) } };
    this.host.lighting.add(this.shown.site);
  }

  private build(asset: Asset): void {
    const { root, host: { lighting, copyMaterial } } = this;
    const pages = asset.pages.map((page) => ({ ...page }));
    const objects = asset.template.clone();
    const surfaces: Surface[] = [];
    const casters: Mesh[] = [];
    objects.traverse((node) => {
      const binding: Binding | undefined = node.userData.kiln;
      if (!binding) return;
      node.visible = !binding.lod;
      const source = binding.page === undefined
        ? { probe: () => (binding.probes ? lighting.probeAt(new Box3().setFromObject(node).getCenter(new Vector3())) : lighting.openSky()) }
        : { page: pages[binding.page], scaleOffset: binding.scale_offset!, space: root };
      for (const mesh of meshesOf(node)) {
        const surface = new Surface(lighting, mesh, source, copyMaterial);
        surface.group = "base"; // the bake names no other
        surfaces.push(surface);
        mesh.receiveShadow = true;
        if (!binding.shadowless) casters.push(mesh);
      }
    });
    this.removeObjects();
    this.built = { objects, surfaces, casters, pages };
    this.updateShadows();
    root.add(objects);
  }
}
