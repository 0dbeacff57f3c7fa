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
    group;
    original;
    materials = [];
    uniforms = {
        kilnLamps: { value: new Float32Array(4 * lampVectors * lampsPerMesh) },
        kilnLampCount: { value: 0 },
        kilnSH: { value: new Float32Array(27) },
        kilnOcclusion: { value: [1, 1, 1, 1] },
        kilnGlow: { value: [1, 1, 1] },
        kilnTints: { value: [] },
        kilnViewToBake: { value: new Matrix3() },
        kilnCubemap: { value: null },
        kilnCubemapGain: { value: 1 },
        kilnViewToCube: { value: new Matrix4() },
        kilnBox: { value: [new Vector3(), new Vector3()] },
    };
    seen = { revision: -1, matrix: new Matrix4() };
    lamps = [];
    reflects = false;
    mirror;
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
        return "page" in this.source ? this.source.space : undefined;
    }
    adopt(material) {
        const mapped = "page" in this.source ? this.source : undefined;
        const page = mapped?.page;
        const bumpy = "normalMap" in material && material.normalMap;
        const reflects = material instanceof MeshStandardMaterial;
        const defines = {
            USE_UV1: page && "", KILN_LAYERS: page?.layers.length, KILN_RGBM: page?.decode === "rgbm", KILN_DIRECTIONS: (bumpy && page?.directions.length) || false,
            KILN_MASK: !!page?.mask, KILN_MASK_DISTANCE: page?.maskIsDistance, KILN_REFLECTIONS: reflects,
        };
        material.defines = { ...material.defines, ...Object.fromEntries(Object.entries(defines).filter(([, value]) => value !== undefined && value !== false)) };
        const { onBeforeCompile, onBeforeRender } = material;
        const key = `kiln ${material.customProgramCacheKey()}`;
        material.customProgramCacheKey = () => key;
        material.onBeforeCompile = (shader, renderer) => {
            patch(shader, page?.layers.length ?? 0);
            const current = (map) => ({ get value() { return page?.[map]; } });
            Object.assign(shader.uniforms, this.uniforms, page && {
                kilnLayers: current("layers"), kilnShadowmask: current("mask"), kilnDirections: current("directions"),
                kilnScaleOffset: { value: mapped.scaleOffset },
            });
            onBeforeCompile.call(material, shader, renderer);
        };
        material.onBeforeRender = (renderer, scene, camera, ...rest) => {
            this.update(renderer, camera);
            onBeforeRender.call(material, renderer, scene, camera, ...rest);
        };
        this.reflects ||= reflects;
        this.materials.push(material);
        return material;
    }
    update(renderer, camera) {
        const { lighting, source, uniforms, seen } = this;
        lighting.prepare(renderer.info.render.frame, camera);
        if (seen.revision !== lighting.revision || !seen.matrix.equals(this.mesh.matrixWorld) || ("probe" in source && source.everyFrame))
            this.gather();
        this.lamps.forEach((lamp, i) => lamp.write(uniforms.kilnLamps.value, i, this.space));
        uniforms.kilnLampCount.value = this.lamps.length;
        if ("page" in source && source.page.directions.length) {
            uniforms.kilnViewToBake.value.setFromMatrix4(camera.matrixWorldInverse.clone().multiply(source.space.matrixWorld)).transpose();
        }
        if (this.mirror) {
            const { x, y, z } = this.mirror.reflection.position;
            uniforms.kilnViewToCube.value.makeTranslation(-x, -y, -z).multiply(this.mirror.inverse).multiply(camera.matrixWorld);
        }
    }
    gather() {
        const { lighting, mesh, source, uniforms } = this;
        this.seen.revision = lighting.revision;
        this.seen.matrix.copy(mesh.matrixWorld);
        if (!mesh.geometry.boundingBox)
            mesh.geometry.computeBoundingBox();
        const bounds = new Box3().copy(mesh.geometry.boundingBox).applyMatrix4(mesh.matrixWorld);
        this.lamps = lighting.lampsFor(bounds, this.space);
        const probe = "probe" in source ? source.probe(bounds.getCenter(new Vector3())) : new Probe();
        probe.light.forEach((value, i) => (uniforms.kilnSH.value[3 * (i % 9) + Math.floor(i / 9)] = value));
        uniforms.kilnOcclusion.value = probe.occlusion;
        if (this.group)
            uniforms.kilnGlow.value = [...lighting.tintOf(this.group)];
        if ("page" in source) {
            const { groups, layers, range } = source.page;
            uniforms.kilnTints.value = groups.flatMap((name, i) => lighting.tintOf(name).map((tint) => tint * range * gainOf(layers[i])));
        }
        this.mirror = this.reflects ? lighting.reflectionFor(bounds) : undefined;
        const { cubemap = null, box = new Box3(new Vector3(1, 1, 1), new Vector3()), position = new Vector3() } = this.mirror?.reflection ?? {};
        uniforms.kilnCubemap.value = cubemap;
        uniforms.kilnCubemapGain.value = cubemap ? gainOf(cubemap) : 1;
        uniforms.kilnBox.value = [box.min.clone().sub(position), box.max.clone().sub(position)];
    }
}
