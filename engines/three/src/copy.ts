import { Box3, Group, type Material, type Mesh, type Object3D, Vector3 } from "three";
import { type Asset, meshesOf } from "./asset.js";
import type { Hold } from "./counted.js";
import { boxOf } from "./files.js";
import type { Binding, Entry, Prefab } from "./format.js";
import { Lamp } from "./lamp.js";
import type { Lighting, Site } from "./lighting.js";
import { type Source, Surface } from "./surface.js";

/** What a copy needs from the world. */
export interface Host {
  lighting: Lighting;
  hold(entries: Entry[]): Hold<Asset>;
  copyMaterial(material: Material): Material;
}

/** A chunk, or one copy of a prefab, in the scene. */
export class Copy {
  readonly root = new Group();
  /** What it shows, or is loading, as each scenario lists it. */
  entries?: (Entry | Prefab)[];
  private wanted?: Hold<Asset>;
  private showing: Promise<void> = Promise.resolve();
  private built?: { objects: Object3D; surfaces: Surface[]; casters: Mesh[] };
  private shown?: { site: Site; hold: Hold<Asset> };

  constructor(private readonly host: Host, private readonly placement?: string) {}

  /** Shows an entry, or nothing. What was there stays until the new has loaded, and stays if that fails. */
  show(entries?: (Entry | Prefab)[]): Promise<void> {
    this.entries = entries;
    this.wanted = entries && this.host.hold(entries);
    if (entries) return (this.showing = this.load(entries, this.wanted!));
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

  private async load(entries: (Entry | Prefab)[], hold: Hold<Asset>): Promise<void> {
    const [result] = await Promise.allSettled([hold.ready]);
    if (this.wanted === hold && result.status === "fulfilled") return this.put(entries, result.value, hold);
    hold.release();
    if (this.wanted !== hold) return this.showing;
    await hold.ready;
  }

  private put(entries: (Entry | Prefab)[], asset: Asset, hold: Hold<Asset>): void {
    const { root, placement } = this;
    if (this.shown?.site.asset.template !== asset.template) this.build(asset);
    this.removeLight();
    const prefab = "name" in entries[0] ? entries[0] : undefined;
    const lights = entries.map((entry) => (!placement && "name" in entry && entry.lights) || []);
    const lamps = Lamp.ofScenarios(lights, root, true);
    this.shown = { hold, site: { root, asset, lamps, placement, prefabBounds: prefab && boxOf(prefab.bounds) } };
    this.host.lighting.add(this.shown.site);
  }

  private build(asset: Asset): void {
    const { root, host: { lighting, copyMaterial } } = this;
    const lights = () => this.shown!.site.asset.lights; // a reload or another scenario may bring others
    const objects = asset.template.clone();
    const surfaces: Surface[] = [];
    const casters: Mesh[] = [];
    objects.traverse((node) => {
      const binding: Binding | undefined = node.userData.kiln;
      if (!binding) return;
      node.visible = !binding.lod;
      const probe = () => lighting.probeAt(new Box3().setFromObject(node).getCenter(new Vector3()));
      const glow = () => {
        const scale = lighting.sharesOf(lights()).reduce((sum, share, s) => sum + share * (lights()[s].emission.get(binding.node) ?? 1), 0);
        return lighting.tintOf("base").map((tint) => scale * tint); // the bake names no other group
      };
      const source: Source =
        binding.page !== undefined ? { lights, space: root, page: binding.page, scaleOffset: binding.scale_offset! }
        : binding.vertex_light ? { lights, space: root, probe }
        : { probe: binding.probes ? probe : () => lighting.openSky() };
      for (const mesh of meshesOf(node)) {
        const surface = new Surface(lighting, mesh, source, copyMaterial);
        surface.glow = glow;
        surfaces.push(surface);
        mesh.receiveShadow = true;
        if (!binding.shadowless) casters.push(mesh);
      }
    });
    this.removeObjects();
    this.built = { objects, surfaces, casters };
    this.updateShadows();
    root.add(objects);
  }
}
