import { Box3, Vector3 } from "three";
import type { ProbesFile } from "./format.js";
import { sees } from "./reach.js";
import { add, addDirectional, darkness, evaluate, type RGB, type SH } from "./sh.js";
import { type Place, Tetrahedra } from "./tetrahedra.js";

/** The light at one place. */
export class Probe {
  readonly light: SH = darkness();
  /** How much of the light on each shadowmask channel arrives: 1 is all. A blend has four for each scenario. */
  readonly occlusion: number[] = [1, 1, 1, 1];

  /** Returns irradiance / π on a surface with this unit normal. */
  evaluate(normal: Vector3): RGB {
    return evaluate(this.light, normal);
  }

  /** Adds light from all round, in nits. */
  addAmbient(radiance: RGB): this {
    radiance.forEach((value, c) => (this.light[9 * c] += value));
    return this;
  }

  /** Adds a distant light, given the direction towards it. */
  addDirectional(towards: Vector3, lux: RGB): this {
    addDirectional(this.light, towards.clone().normalize(), lux);
    return this;
  }

  /** Adds a point light at an offset from the probe, given its lux close by. It is dimmed by 1 / (1 + 25 d² / range²). */
  addPoint(offset: Vector3, [red, green, blue]: RGB, range: number): this {
    const share = range > 0 ? 1 / (1 + (25 * offset.lengthSq()) / range ** 2) : 0;
    return this.addDirectional(offset, [red * share, green * share, blue * share]);
  }
}

/** The light probes of one chunk or prefab, in its own space. It blends them as the Go package kiln/probe does. */
export class ProbeSet {
  readonly positions: readonly Vector3[];
  readonly bounds: Box3;
  private tetrahedra?: Tetrahedra;

  constructor(private readonly file: ProbesFile) {
    this.positions = file.positions.map((p) => new Vector3(...p));
    this.bounds = new Box3().setFromPoints([...this.positions]);
  }

  /** Finds the probes round a point. Of several sets, use that whose place has the least distance. */
  locate(point: Vector3): Place {
    if (this.file.tetrahedra.length === 0) return this.nearest(point);
    this.tetrahedra ??= new Tetrahedra(this.positions, this.file.tetrahedra);
    return this.tetrahedra.locate(point);
  }

  /** Blends the probes round a point, fading out those that cannot see it. Tints scale the light groups. */
  at(point: Vector3, tints: readonly RGB[] = [], place: Place = this.locate(point)): Probe {
    const { sh, groups, occlusion, reach } = this.file;
    const offset = new Vector3();
    const weights = place.corners.map((p, i) => Math.max(place.weights[i], 0) * sees(reach?.[p], offset.subVectors(point, this.positions[p])));
    const total = weights.reduce((sum, w) => sum + w, 0);
    const probe = new Probe();
    if (!(total > 0)) return probe;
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

  /** Weighs probes by inverse distance, down to nothing at four times the nearest one's. */
  private nearest(point: Vector3): Place {
    const distances = this.positions.map((p) => Math.max(p.distanceTo(point), 1e-9));
    const distance = distances.reduce((least, d) => Math.min(least, d), Infinity);
    const corners = [...distances.keys()].filter((p) => distances[p] < 4 * distance);
    return { corners, weights: corners.map((p) => ((4 * distance) / distances[p] - 1) ** 2), distance };
  }
}
