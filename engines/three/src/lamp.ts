import { type Box3, Color, type Matrix4, type Object3D, Vector3 } from "three";
import { SunLight } from "three/addons/lights/SunLight.js";
import type { ListedLight } from "./format.js";
import { lampVectors } from "./shader.js";
import type { RGB } from "./sh.js";

const types = ["directional", "point", "spot", "area"];
const falloffs = ["gltf", "urp", "legacy"];
const [colorAt, channelAt] = [8, 14];

const luminance = ([red, green, blue]: RGB): number => 0.2126 * red + 0.7152 * green + 0.0722 * blue;

/** A real-time or mixed light, in the space of its parent. */
export class Lamp {
  /** Whether it is drawn through the Sun, with shadow maps. */
  shadowed = false;
  private readonly position = new Vector3();
  private readonly vectors = new Float32Array(4 * lampVectors);
  private brightness = 0;
  private range = 0;
  /** Its colour times its intensity, in each scenario. */
  private readonly strengths: RGB[] = [];

  /**
   * Its baked shadows are those of one scenario. A stray lamp came with a copy that the game made, so only that
   * copy's pages have its light and shadows.
   */
  private constructor(
    readonly listed: ListedLight, private readonly scenario: number,
    private readonly parent: Object3D, private readonly stray: boolean,
  ) {}

  /** Makes the lamps of some scenarios. A light that differs between them only in strength and colour is one lamp. */
  static ofScenarios(lights: ListedLight[][], parent: Object3D, stray = false): Lamp[] {
    const alike = new Map<string, Lamp[]>();
    lights.forEach((list, scenario) => {
      for (const listed of list) {
        const { color: [red, green, blue], intensity, channel, ...shape } = listed;
        const key = JSON.stringify([shape, channel === undefined]);
        const lamps = alike.get(key) ?? alike.set(key, []).get(key)!;
        let lamp = lamps.find(({ strengths }) => !strengths[scenario]);
        if (!lamp) lamps.push((lamp = new Lamp(listed, scenario, parent, stray)));
        lamp.strengths[scenario] = [red * intensity, green * intensity, blue * intensity];
      }
    });
    return [...alike.values()].flat();
  }

  luminanceIn(scenario: number): number {
    return luminance(this.strengths[scenario] ?? [0, 0, 0]);
  }

  /** Whether the bake took this lamp into account on the pages of a chunk or copy, or with none on probes. */
  isBakedInto(space?: Object3D): boolean {
    return !this.stray || space === this.parent;
  }

  /** Writes what the shader reads for a mesh, as of the last pack. A mesh without a page has a probe's occlusion. */
  write(to: Float32Array, index: number, space?: Object3D, occlusion?: number[]): void {
    const start = index * this.vectors.length;
    to.set(this.vectors, start);
    const channel = this.isBakedInto(space) ? this.vectors[channelAt] : -1;
    to[start + channelAt] = occlusion ? -1 : channel;
    for (let c = 0; c < 3; c++) to[start + colorAt + c] *= occlusion?.[channel] ?? 1;
  }

  /** Brings the lamp up to date for a camera's view matrix, with its group's tint and each scenario's share. */
  pack(view: Matrix4, tint: RGB, shares: number[]): void {
    const { type, mode, range = 0, falloff = "gltf", channel } = this.listed;
    const masked = (mode === "shadowmask" || mode === "subtractive") && channel !== undefined;
    const { position = [0, 0, 0], direction = [0, -1, 0], up = [0, 0, 1], size = [0, 0], cone = [0, 0] } = this.listed;
    const toView = view.clone().multiply(this.parent.matrixWorld);
    const turned = (v: number[]): Vector3 => new Vector3().fromArray(v).transformDirection(toView);
    // A scaled lamp must shine on its scaled surroundings as it did when they were baked.
    const scale = Math.cbrt(Math.abs(this.parent.matrixWorld.determinant()));
    const growth = (type === "point" || type === "spot") && falloff !== "legacy" ? scale * scale : 1;
    const [width, height] = size.map((side) => side * scale);
    const [red, green, blue] = tint.map((gain, c) =>
      gain * growth * shares.reduce((sum, share, s) => sum + share * (this.strengths[s]?.[c] ?? 0), 0));
    const [inner, outer] = cone.map(Math.cos);
    this.position.fromArray(position).applyMatrix4(this.parent.matrixWorld);
    this.brightness = luminance([red, green, blue]) * (type === "area" ? width * height : 1);
    this.range = range * scale;
    this.vectors.set([
      ...this.position.clone().applyMatrix4(view), types.indexOf(type),
      ...turned(direction), this.range ? this.range ** -2 : 0,
      red, green, blue, falloffs.indexOf(falloff),
      outer, 1 / Math.max(inner - outer, 1e-3), masked ? 4 * this.scenario + channel : -1, Number(this.shadowed),
      ...turned(up).multiplyScalar(height / 2), width / 2,
    ]);
  }

  /** Ranks the lamp for a mesh by its light at the nearest part of the bounds. 0 is out of range, and the sun comes first. */
  rank(bounds: Box3): number {
    const { type, important } = this.listed;
    if (this.shadowed) return Infinity;
    const distance = type === "directional" ? 0 : bounds.distanceToPoint(this.position);
    if (this.range && distance >= this.range) return 0;
    return ((important ? 1e12 : 1) * this.brightness) / (1 + distance * distance);
  }
}

/** Has three.js draw cascaded shadow maps for a lamp. It is black, as the lamp has the light. */
export class Sun extends SunLight {
  constructor() {
    super(new Color(0, 0, 0));
    this.castShadow = true;
    this.shadow.camera.far = 150;
    this.shadow.mapSize.set(2048, 2048);
    this.shadow.normalBias = 0.03;
  }

  // A SunLight shines from its position, which must not follow a world that is moved.
  override updateMatrixWorld(): void {
    this.matrixWorld.identity().setPosition(this.parent ? this.position.clone().transformDirection(this.parent.matrixWorld) : this.position);
  }
}
