import { type Box3, type Camera, Group, Matrix3, Matrix4, type Object3D, Vector3 } from "three";
import { type Asset, type BakedLight, meshesOf, type Reflection } from "./asset.js";
import { Lamp, Sun } from "./lamp.js";
import { Probe } from "./probes.js";
import type { Scenario } from "./scenarios.js";
import { lampsPerMesh } from "./shader.js";
import { add, type RGB, rotate } from "./sh.js";
import { setVertexLight } from "./vertices.js";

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

/** A reflection probe as each scenario has it, and the way into its space. */
export interface Mirror {
  reflections: Reflection[];
  shares: number[];
  inverse: Matrix4;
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
  private scenarios: Scenario[] = [];
  private weights: ReadonlyMap<string, number> = new Map();
  /** A blend needs more, for suns that shine from elsewhere. */
  private readonly suns = [this.sun];
  /** The manifest's lamps by placement, and under undefined those of the world itself. */
  private readonly listed = new Map<string | undefined, Lamp[]>();
  private lamps: Lamp[] = [];
  private prepared?: { frame: number; camera: Camera };

  setScenarios(scenarios: Scenario[]): void {
    this.scenarios = scenarios;
    this.listed.clear();
    for (const lamp of Lamp.ofScenarios(scenarios.map(({ manifest }) => manifest.lights ?? []), this.root)) {
      const { placement } = lamp.listed;
      if (!this.listed.has(placement)) this.listed.set(placement, []);
      this.listed.get(placement)!.push(lamp);
    }
    const distant = this.lampsOf(undefined).filter(({ listed }) => listed.type === "directional");
    this.castShadowsOf(scenarios.flatMap((_, s) =>
      distant.filter((lamp) => lamp.luminanceIn(s) > 0).sort((a, b) => b.luminanceIn(s) - a.luminanceIn(s)).slice(0, 1)));
    this.revision++;
  }

  setWeights(weights: ReadonlyMap<string, number>): void {
    this.weights = weights;
    for (const { asset } of this.sites.keys()) this.lightVertices(asset);
    this.revision++;
  }

  /** Returns shares that add up to 1. A chunk that has none of the scenarios yet shows what it has. */
  sharesOf(lights: readonly Pick<BakedLight, "scenario">[]): number[] {
    const weights = lights.map(({ scenario }) => this.weights.get(scenario) ?? 0);
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    return weights.map((weight) => (total > 0 ? weight / total : 1 / weights.length));
  }

  /** The mean radiance of the blended skies. */
  get sky(): RGB {
    const { shares, scenarios } = this;
    const mean = (c: "r" | "g" | "b"): number => scenarios.reduce((sum, { manifest }, s) => sum + shares[s] * manifest.sky[c], 0);
    return [mean("r"), mean("g"), mean("b")];
  }

  dispose(): void {
    for (const sun of this.suns) sun.dispose();
    this.root.removeFromParent();
  }

  add(site: Site): void {
    this.sites.set(site, { matrix: new Matrix4(), inverse: new Matrix4() });
    this.lightVertices(site.asset);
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
    for (const { asset } of this.sites.keys()) this.lightVertices(asset);
    this.revision++;
  }

  /** Does what meshes share, once for each picture. */
  prepare(frame: number, camera: Camera): void {
    if (this.prepared?.frame === frame && this.prepared.camera === camera) return;
    this.prepared = { frame, camera };
    this.follow();
    this.lamps = this.lampsOf(undefined).concat([...this.sites.keys()].flatMap(({ lamps, placement }) => (placement ? this.lampsOf(placement) : lamps)));
    const { shares } = this;
    for (const lamp of this.lamps) lamp.pack(camera.matrixWorldInverse, this.tintOf(lamp.listed.group), shares);
  }

  /** Notices the sites that have moved. */
  follow(): void {
    for (const [{ root }, { matrix, inverse }] of this.sites) {
      if (matrix.equals(root.matrixWorld)) continue;
      inverse.copy(matrix.copy(root.matrixWorld)).invert();
      this.revision++;
    }
  }

  /** Chooses the lamps for a mesh. Space is the chunk or copy whose pages or vertex light it reads, if it reads any. */
  lampsFor(bounds: Box3, space?: Object3D): Lamp[] {
    const inPages = (lamp: Lamp): boolean => !!space && lamp.listed.mode === "subtractive" && lamp.isBakedInto(space);
    const ranked = this.lamps.map((lamp) => ({ lamp, rank: inPages(lamp) ? 0 : lamp.rank(bounds) }));
    return ranked.filter(({ rank }) => rank > 0).sort((a, b) => b.rank - a.rank).slice(0, lampsPerMesh).map(({ lamp }) => lamp);
  }

  openSky(): Probe {
    const [r, g, b] = this.sky;
    const tint = this.tintOf();
    return new Probe().addAmbient([r * tint[0], g * tint[1], b * tint[2]]);
  }

  /** Uses the probes of the smallest prefab's copy that holds the point, or else the nearest, a chunk's before a copy's. */
  probeAt(point: Vector3): Probe {
    const sets = [...this.sites].flatMap(([{ asset: { lights }, prefabBounds }, { matrix, inverse }]) => {
      const [{ probes }] = lights; // scenarios have theirs in the same places
      if (!probes) return [];
      const [local, scale] = [point.clone().applyMatrix4(inverse), matrix.getMaxScaleOnAxis()];
      const size = prefabBounds ? scale * prefabBounds.getSize(new Vector3()).length() : 0;
      return { lights, probes, matrix, local, scale, size, holds: prefabBounds?.containsPoint(local), atLeast: scale * probes.bounds.distanceToPoint(local) };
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
    const [probe, shares] = [new Probe(), this.sharesOf(best.lights)];
    for (const [s, { probes, groups }] of best.lights.entries()) {
      const part = probes?.at(best.local, groups.map((group) => this.tintOf(group)), best.place) ?? new Probe();
      add(probe.light, part.light, [shares[s], shares[s], shares[s]]);
      probe.occlusion.splice(4 * s, 4, ...part.occlusion);
    }
    rotate(probe.light, new Matrix3().setFromMatrix4(new Matrix4().extractRotation(best.matrix)));
    return probe;
  }

  /** Returns the probe whose box is nearest to the centre of the bounds, or the smaller of two. */
  reflectionFor(bounds: Box3): Mirror | undefined {
    const centre = bounds.getCenter(new Vector3());
    const found = [...this.sites].flatMap(([{ asset: { lights } }, { inverse }]) =>
      lights[0].reflections.map(({ box }, index) => {
        const distance = box.distanceToPoint(centre.clone().applyMatrix4(inverse));
        return { lights, index, inverse, distance, size: box.getSize(new Vector3()).length() };
      }));
    const best = found.sort((a, b) => a.distance - b.distance || a.size - b.size).at(0);
    if (!best) return undefined;
    const lights = best.lights.filter(({ reflections }) => reflections[best.index]);
    const reflections = lights.map((light) => light.reflections[best.index]);
    return { reflections, shares: this.sharesOf(lights), inverse: best.inverse };
  }

  /** This cannot wait for a mesh to be drawn, since three.js has uploaded its attributes by then. */
  private lightVertices({ template, lights }: Asset): void {
    if (!lights[0].vertices) return;
    const weights = this.sharesOf(lights).map((share) => this.tintOf().map((tint) => share * tint));
    for (const { geometry } of meshesOf(template)) setVertexLight(geometry, lights.map(({ vertices }) => vertices!), weights);
  }

  private get shares(): number[] {
    return this.sharesOf(this.scenarios.map(({ name }) => ({ scenario: name })));
  }

  /** Gives shadow maps to some directional lamps. Those that shine one way share them, as the shader cannot tell them apart. */
  private castShadowsOf(lamps: Lamp[]): void {
    this.castsShadows = lamps.some(({ listed: { mode } }) => mode === "realtime" || mode === "indirect");
    for (const sun of this.suns) sun.removeFromParent();
    let used = 0;
    for (const lamp of lamps) {
      lamp.shadowed = true;
      const towards = new Vector3(...lamp.listed.direction!).negate();
      if (this.suns.slice(0, used).some(({ position }) => position.distanceTo(towards) < 1e-3)) continue;
      const sun = (this.suns[used++] ??= new Sun());
      if (sun !== this.sun) sun.shadow.copy(this.sun.shadow);
      sun.position.copy(towards);
      this.root.add(sun);
    }
  }

  private lampsOf(placement: string | undefined): Lamp[] {
    return this.listed.get(placement) ?? [];
  }
}
