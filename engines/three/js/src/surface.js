import { Box3, Matrix3, Matrix4, MeshLambertMaterial, MeshPhongMaterial, MeshPhysicalMaterial, MeshStandardMaterial, MeshToonMaterial, Vector3, } from "three";
import { Probe } from "./probes.js";
import { lampsPerMesh, lampVectors, patch } from "./shader.js";
import { gainOf } from "./textures.js";
const takesLight = (material) => [MeshStandardMaterial, MeshLambertMaterial, MeshPhongMaterial, MeshToonMaterial].some((kind) => material instanceof kind);
export function mattCopy(material) {
    if (!(material instanceof MeshStandardMaterial))
        return material.clone();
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
export function exactCopy(material) {
    const { onBeforeCompile, onBeforeRender, defines } = material;
    const key = material.customProgramCacheKey();
    return Object.assign(material.clone(), { onBeforeCompile, onBeforeRender, defines, customProgramCacheKey: () => key });
}
const lit = new WeakSet();
export class Surface {
    lighting;
    mesh;
    source;
    glow;
    original;
    materials = [];
    uniforms = {
        kilnLamps: { value: new Float32Array(4 * lampVectors * lampsPerMesh) },
        kilnLampCount: { value: 0 },
        kilnSH: { value: new Float32Array(27) },
        kilnGlow: { value: [1, 1, 1] },
        kilnTints: { value: [] },
        kilnLayers: { value: [] },
        kilnDirections: { value: [] },
        kilnShadowmasks: { value: [] },
        kilnViewToBake: { value: new Matrix3() },
        kilnCubemaps: { value: [] },
        kilnCubemapGains: { value: [1] },
        kilnViewToCube: { value: new Matrix4() },
        kilnBox: { value: [new Vector3(), new Vector3()] },
    };
    seen = { revision: -1, matrix: new Matrix4() };
    lamps = [];
    reflects = false;
    mirror;
    occlusion;
    layout = "";
    constructor(lighting, mesh, source, copy) {
        this.lighting = lighting;
        this.mesh = mesh;
        this.source = source;
        const own = (material) => (takesLight(material) ? this.adopt(copy(material)) : material);
        lit.add(mesh);
        this.original = mesh.material;
        mesh.material = Array.isArray(mesh.material) ? mesh.material.map(own) : own(mesh.material);
    }
    static lights(mesh) {
        return lit.has(mesh);
    }
    dispose() {
        lit.delete(this.mesh);
        this.mesh.material = this.original;
        for (const material of this.materials)
            material.dispose();
    }
    get space() {
        return "space" in this.source ? this.source.space : undefined;
    }
    get pages() {
        const { source } = this;
        return "page" in source ? source.lights().map(({ pages }) => pages[source.page]) : [];
    }
    layoutOf(material) {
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
    adopt(material) {
        const { source } = this;
        if ("page" in source)
            material.defines = { ...material.defines, USE_UV1: "" };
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
    update(renderer, camera) {
        const { lighting, source, uniforms, seen } = this;
        lighting.prepare(renderer.info.render.frame, camera);
        if (seen.revision !== lighting.revision || !seen.matrix.equals(this.mesh.matrixWorld) || ("probe" in source && source.everyFrame))
            this.gather();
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
    gather() {
        const { lighting, mesh, source, uniforms, pages } = this;
        this.seen.revision = lighting.revision;
        this.seen.matrix.copy(mesh.matrixWorld);
        if (!mesh.geometry.boundingBox)
            mesh.geometry.computeBoundingBox();
        const bounds = new Box3().copy(mesh.geometry.boundingBox).applyMatrix4(mesh.matrixWorld);
        this.lamps = lighting.lampsFor(bounds, this.space);
        const probe = "probe" in source ? source.probe(bounds.getCenter(new Vector3())) : new Probe();
        this.occlusion = "probe" in source ? probe.occlusion : undefined;
        if (this.glow)
            uniforms.kilnGlow.value = this.glow();
        if (!("lights" in source)) {
            probe.light.forEach((value, i) => (uniforms.kilnSH.value[3 * (i % 9) + Math.floor(i / 9)] = value));
        }
        else if ("page" in source) {
            const shares = lighting.sharesOf(source.lights());
            uniforms.kilnTints.value = pages.flatMap(({ groups, layers, range }, s) => groups.flatMap((name, i) => lighting.tintOf(name).map((tint) => shares[s] * tint * range * gainOf(layers[i]))));
            uniforms.kilnLayers.value = pages.flatMap(({ layers }) => layers);
            uniforms.kilnDirections.value = pages.flatMap(({ directions }) => directions);
            uniforms.kilnShadowmasks.value = pages.flatMap(({ mask }) => mask ?? []);
        }
        if (this.reflects)
            this.gatherReflections(bounds);
        const layout = JSON.stringify(this.layoutOf());
        for (const material of this.materials)
            material.needsUpdate = layout !== this.layout;
        this.layout = layout;
    }
    gatherReflections(bounds) {
        const { uniforms } = this;
        const mirror = (this.mirror = this.lighting.reflectionFor(bounds));
        const { box = new Box3(new Vector3(1, 1, 1), new Vector3()), position = new Vector3() } = mirror?.reflections[0] ?? {};
        uniforms.kilnCubemaps.value = mirror?.reflections.map(({ cubemap }) => cubemap) ?? [null];
        uniforms.kilnCubemapGains.value = mirror?.reflections.map(({ cubemap }, s) => mirror.shares[s] * gainOf(cubemap)) ?? [1];
        uniforms.kilnBox.value = [box.min.clone().sub(position), box.max.clone().sub(position)];
    }
}
