import {
  Box3, type Camera, type Material, Matrix3, Matrix4, type Mesh, MeshLambertMaterial, MeshPhongMaterial, MeshPhysicalMaterial,
  MeshStandardMaterial, MeshToonMaterial, type Object3D, type Texture, Vector3, type WebGLRenderer,
} from "three";
import type { BakedLight, Page } from "./asset.js";
import type { Lamp } from "./lamp.js";
import type { Lighting, Mirror } from "./lighting.js";
import { Probe } from "./probes.js";
import { lampsPerMesh, lampVectors, type Layout, patch } from "./shader.js";
import { gainOf } from "./textures.js";

/** The light of a chunk or copy, whose directions are in the space of an object. */
type Baked = { lights: () => BakedLight[]; space: Object3D };
type Probed = { probe: (centre: Vector3) => Probe; everyFrame?: boolean };

/** Where a mesh's baked light comes from: a place on a page, a probe, or its vertices with a probe's shadows. */
export type Source = (Baked & { page: number; scaleOffset: number[] }) | Probed | (Baked & Probed);

const takesLight = (material: Material): boolean =>
  [MeshStandardMaterial, MeshLambertMaterial, MeshPhongMaterial, MeshToonMaterial].some((kind) => material instanceof kind);

/** Returns a copy that is purely diffuse, as the baker takes every surface to be. */
export function mattCopy(material: Material): Material {
  if (!(material instanceof MeshStandardMaterial)) return material.clone();
  if (material instanceof MeshPhysicalMaterial && material.transmission > 0) {
    const transmission = material.transmission * (1 - material.metalness);
    return Object.assign(material.clone(), { transmission, specularIntensity: 0, metalness: 0, roughness: 0, roughnessMap: null });
  }
  const { name, color, map, emissive, emissiveMap, emissiveIntensity, normalMap, normalScale, vertexColors, flatShading } = material;
  const { side, transparent, opacity, alphaTest, depthWrite } = material;
  return new MeshLambertMaterial({
    name, color, map, emissive, emissiveMap, emissiveIntensity, normalMap, normalScale, vertexColors, flatShading,
    side, transparent, opacity, alphaTest, depthWrite,
  });
}

export function exactCopy(material: Material): Material {
  const { onBeforeCompile, onBeforeRender, defines } = material;
  const key = material.customProgramCacheKey();
  return Object.assign(material.clone(), { onBeforeCompile, onBeforeRender, defines, customProgramCacheKey: () => key });
}

const lit = new WeakSet<Mesh>();

/** Lights one mesh. Its light is in uniforms, so it gets materials of its own, which share their programs with the rest. */
export class Surface {
  /** Gives what tints its emission, if that was baked. */
  glow?: () => number[];
  private readonly original: Material | Material[];
  private readonly materials: Material[] = [];
  private readonly uniforms = {
    kilnLamps: { value: new Float32Array(4 * lampVectors * lampsPerMesh) },
    kilnLampCount: { value: 0 },
    kilnSH: { value: new Float32Array(27) },
    kilnGlow: { value: [1, 1, 1] },
    kilnTints: { value: [] as number[] },
    kilnLayers: { value: [] as Texture[] },
    kilnDirections: { value: [] as Texture[] },
    kilnShadowmasks: { value: [] as Texture[] },
    kilnViewToBake: { value: new Matrix3() },
    kilnCubemaps: { value: [] as (Texture | null)[] },
    kilnCubemapGains: { value: [1] },
    kilnViewToCube: { value: new Matrix4() },
    kilnBox: { value: [new Vector3(), new Vector3()] },
  };
  private readonly seen = { revision: -1, matrix: new Matrix4() };
  private lamps: Lamp[] = [];
  private reflects = false;
  private mirror?: Mirror;
  private occlusion?: number[];
  /** What its materials' shaders are made for. */
  private layout = "";

  constructor(private readonly lighting: Lighting, private readonly mesh: Mesh, private readonly source: Source, copy: (of: Material) => Material) {
    const own = (material: Material): Material => (takesLight(material) ? this.adopt(copy(material)) : material);
    lit.add(mesh);
    this.original = mesh.material;
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(own) : own(mesh.material);
  }

  static lights(mesh: Mesh): boolean {
    return lit.has(mesh);
  }

  dispose(): void {
    lit.delete(this.mesh);
    this.mesh.material = this.original;
    for (const material of this.materials) material.dispose();
  }

  private get space(): Object3D | undefined {
    return "space" in this.source ? this.source.space : undefined;
  }

  private get pages(): Page[] {
    const { source } = this;
    return "page" in source ? source.lights().map(({ pages }) => pages[source.page]) : [];
  }

  private layoutOf(material?: Material): Layout {
    const bumpy = !material || ("normalMap" in material && material.normalMap);
    return {
      pages: this.pages.map(({ layers, decode, directions, mask, maskIsDistance }) => ({
        layers: layers.length, rgbm: decode === "rgbm", directions: bumpy ? directions.length : 0,
        mask: mask && (maskIsDistance ? "distance" : "visibility"),
      })),
      vertices: "lights" in this.source && "probe" in this.source,
      cubemaps: !material || material instanceof MeshStandardMaterial ? (this.mirror?.reflections.length ?? 1) : 0,
    };
  }

  private adopt(material: Material): Material {
    const { source } = this;
    if ("page" in source) material.defines = { ...material.defines, USE_UV1: "" };
    const { onBeforeCompile, onBeforeRender } = material;
    const key = material.customProgramCacheKey();
    material.customProgramCacheKey = () => `kiln ${JSON.stringify(this.layoutOf(material))} ${key}`;
    material.onBeforeCompile = (shader, renderer) => {
      patch(shader, this.layoutOf(material));
      Object.assign(shader.uniforms, this.uniforms, "page" in source && { kilnScaleOffset: { value: source.scaleOffset } });
      onBeforeCompile.call(material, shader, renderer);
    };
    material.onBeforeRender = (renderer, scene, camera, ...rest) => {
      this.update(renderer, camera);
      onBeforeRender.call(material, renderer, scene, camera, ...rest);
    };
    this.reflects ||= material instanceof MeshStandardMaterial;
    this.materials.push(material);
    return material;
  }

  private update(renderer: WebGLRenderer, camera: Camera): void {
    const { lighting, source, uniforms, seen } = this;
    lighting.prepare(renderer.info.render.frame, camera);
    if (seen.revision !== lighting.revision || !seen.matrix.equals(this.mesh.matrixWorld) || ("probe" in source && source.everyFrame)) this.gather();
    this.lamps.forEach((lamp, i) => lamp.write(uniforms.kilnLamps.value, i, this.space, this.occlusion));
    uniforms.kilnLampCount.value = this.lamps.length;
    if ("page" in source && uniforms.kilnDirections.value.length) {
      uniforms.kilnViewToBake.value.setFromMatrix4(camera.matrixWorldInverse.clone().multiply(source.space.matrixWorld)).transpose();
    }
    if (this.mirror) {
      const { x, y, z } = this.mirror.reflections[0].position;
      uniforms.kilnViewToCube.value.makeTranslation(-x, -y, -z).multiply(this.mirror.inverse).multiply(camera.matrixWorld);
    }
  }

  /** Finds the light that does not depend on the camera. */
  private gather(): void {
    const { lighting, mesh, source, uniforms, pages } = this;
    this.seen.revision = lighting.revision;
    this.seen.matrix.copy(mesh.matrixWorld);
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    const bounds = new Box3().copy(mesh.geometry.boundingBox!).applyMatrix4(mesh.matrixWorld);

    this.lamps = lighting.lampsFor(bounds, this.space);
    const probe = "probe" in source ? source.probe(bounds.getCenter(new Vector3())) : new Probe();
    this.occlusion = "probe" in source ? probe.occlusion : undefined;
    if (this.glow) uniforms.kilnGlow.value = this.glow();
    if (!("lights" in source)) {
      probe.light.forEach((value, i) => (uniforms.kilnSH.value[3 * (i % 9) + Math.floor(i / 9)] = value));
    } else if ("page" in source) {
      const shares = lighting.sharesOf(source.lights());
      uniforms.kilnTints.value = pages.flatMap(({ groups, layers, range }, s) =>
        groups.flatMap((name, i) => lighting.tintOf(name).map((tint) => shares[s] * tint * range * gainOf(layers[i]))));
      uniforms.kilnLayers.value = pages.flatMap(({ layers }) => layers);
      uniforms.kilnDirections.value = pages.flatMap(({ directions }) => directions);
      uniforms.kilnShadowmasks.value = pages.flatMap(({ mask }) => mask ?? []);
    }
    if (this.reflects) this.gatherReflections(bounds);

    const layout = JSON.stringify(this.layoutOf());
    for (const material of this.materials) material.needsUpdate = layout !== this.layout;
    this.layout = layout;
  }

  private gatherReflections(bounds: Box3): void {
    const { uniforms } = this;
    const mirror = (this.mirror = this.lighting.reflectionFor(bounds));
    const { box = new Box3(new Vector3(1, 1, 1), new Vector3()), position = new Vector3() } = mirror?.reflections[0] ?? {};
    uniforms.kilnCubemaps.value = mirror?.reflections.map(({ cubemap }) => cubemap) ?? [null];
    uniforms.kilnCubemapGains.value = mirror?.reflections.map(({ cubemap }, s) => mirror.shares[s] * gainOf(cubemap)) ?? [1];
    uniforms.kilnBox.value = [box.min.clone().sub(position), box.max.clone().sub(position)];
  }
}
