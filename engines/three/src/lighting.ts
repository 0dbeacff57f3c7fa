import { type Box3, type Camera, Group, Matrix3, Matrix4, type Object3D, Vector3 } from "three";
import type { Asset, Reflection } from "./asset.js";
import type { Manifest } from "./format.js";
import { Lamp, luminance, Sun } from "./lamp.js";
import { Probe } from "./probes.js";
import { lampsPerMesh } from "./shader.js";
import { type RGB, rotate } from "./sh.js";

const white: RGB = [1, 1, 1];

/** A chunk or a prefab's copy that is loaded. */
export interface Site {
  root: Object3D;
  asset: Asset;
  /** A copy has its own lamps, or else those that the manifest lists for its placement. */
  lamps: Lamp[];
  placement?: string;
  prefabBounds?: Box3;
}

/** All the light that is loaded, in the scene's space. */
export class Lighting {
  readonly root = new Group();
  readonly sun = new Sun();
  /** Rises when anything changes that meshes keep an answer to. */
  revision = 0;
  /** Whether the world's own meshes must be in the sun's shadow maps, as they have no baked shadows of it. */
  castsShadows = false;
  private readonly sites = new Map<Site, { matrix: Matrix4; inverse: Matrix4 }>();
  private readonly tints = new Map<string, RGB>();
  private manifest!: Manifest;
  /** The manifest's lamps by placement, and under undefined those of the world itself. */
  private readonly listed = new Map<string | undefined, Lamp[]>();
  private lamps: Lamp[] = [];
  private prepared?: { frame: number; camera: Camera };

  setManifest(manifest: Manifest): void {
    this.manifest = manifest;
    this.listed.clear();
    for (const light of manifest.lights ?? []) {
      if (!this.listed.has(light.placement)) this.listed.set(light.placement, []);
      this.listed.get(light.placement)!.push(new Lamp(light, this.root));
    }
    const lux = ({ listed }: Lamp): number => listed.intensity * luminance(listed.color);
    const sun = this.lampsOf(undefined).filter(({ listed }) => listed.type === "directional").sort((a, b) => lux(b) - lux(a)).at(0);
    this.castsShadows = sun?.listed.mode === "realtime" || sun?.listed.mode === "indirect";
    this.sun.removeFromParent();
    if (sun) {
      sun.shadowed = true;
      this.sun.position.fromArray(sun.listed.direction!).negate();
      this.root.add(this.sun);
    }
    this.revision++;
  }

  add(site: Site): void {
    this.sites.set(site, { matrix: new Matrix4(), inverse: new Matrix4() });
    this.revision++;
  }

  remove(site: Site): void {
    this.sites.delete(site);
    this.revision++;
  }

  tintOf(group = "base"): RGB {
    return this.tints.get(group) ?? white;
  }

  setTint(group: string, tint: RGB): void {
    this.tints.set(group, tint);
    this.revision++;
  }

  /** Does what meshes share, once for each picture. */
  prepare(frame: number, camera: Camera): void {
    if (this.prepared?.frame === frame && this.prepared.camera === camera) return;
    this.prepared = { frame, camera };
    this.follow();
    this.lamps = this.lampsOf(undefined).concat([...this.sites.keys()].flatMap(({ lamps, placement }) => (placement ? this.lampsOf(placement) : lamps)));
    for (const lamp of this.lamps) lamp.pack(camera.matrixWorldInverse, this.tintOf(lamp.listed.group));
  }

  /** Notices the sites that have moved. */
  follow(): void {
    for (const [{ root }, { matrix, inverse }] of this.sites) {
      if (matrix.equals(root.matrixWorld)) continue;
      inverse.copy(matrix.copy(root.matrixWorld)).invert();
      this.revision++;
    }
  }

  /** Chooses the lamps for a mesh. Space is the chunk or copy whose pages it reads, if it reads any. */
  lampsFor(bounds: Box3, space?: Object3D): Lamp[] {
    const inPages = (lamp: Lamp): boolean => !!space && lamp.listed.mode === "subtractive" && lamp.isBakedInto(space);
    const ranked = this.lamps.map((lamp) => ({ lamp, rank: inPages(lamp) ? 0 : lamp.rank(bounds) }));
    return ranked.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank).slice(0, lampsPerMesh).map(({ lamp }) => lamp);
  }

  openSky(): Probe {
    const { r, g, b } = this.manifest.sky;
    const tint = this.tintOf();
    return new Probe().addAmbient([r * tint[0], g * tint[1], b * tint[2]]);
  }

  /** Uses the probes of the smallest prefab's copy that holds the point, or else the nearest, a chunk's before a copy's. */
  probeAt(point: Vector3): Probe {
    const sets = [...this.sites].flatMap(([{ asset: { probes }, prefabBounds }, { matrix, inverse }]) => {
      if (!probes) return [];
      const [local, scale] = [point.clone().applyMatrix4(inverse), matrix.getMaxScaleOnAxis()];
      const size = prefabBounds ? scale * prefabBounds.getSize(new Vector3()).length() : 0;
      return { probes, matrix, local, scale, size, holds: prefabBounds?.containsPoint(local), atLeast: scale * probes.bounds.distanceToPoint(local) };
    });
    const holders = sets.filter(({ holds }) => holds).sort((a, b) => a.size - b.size);
    const near = holders.length > 0 ? [holders[0]] : sets.sort((a, b) => a.atLeast - b.atLeast || a.size - b.size);
    let best;
    for (const set of near) {
      if (set.atLeast >= (best?.distance ?? Infinity)) break;
      const place = set.probes.locate(set.local);
      if (set.scale * place.distance < (best?.distance ?? Infinity)) best = { ...set, place, distance: set.scale * place.distance };
    }
    if (!best) return this.openSky();
    const probe = best.probes.at(best.local, (this.manifest.groups ?? ["base"]).map((group) => this.tintOf(group)), best.place);
    rotate(probe.light, new Matrix3().setFromMatrix4(new Matrix4().extractRotation(best.matrix)));
    return probe;
  }

  /** Returns the probe whose box is nearest to the centre of the bounds, the smaller of two, and the way into its space. */
  reflectionFor(bounds: Box3): { reflection: Reflection; inverse: Matrix4 } | undefined {
    const centre = bounds.getCenter(new Vector3());
    const found = [...this.sites].flatMap(([{ asset }, { inverse }]) =>
      asset.reflections.map((reflection) => {
        const distance = reflection.box.distanceToPoint(centre.clone().applyMatrix4(inverse));
        return { reflection, inverse, distance, size: reflection.box.getSize(new Vector3()).length() };
      }));
    return found.sort((a, b) => a.distance - b.distance || a.size - b.size).at(0);
  }

  private lampsOf(placement: string | undefined): Lamp[] {
    return this.listed.get(placement) ?? [];
  }
}
