import { Color, Vector3 } from "three";
import { SunLight } from "three/addons/lights/SunLight.js";
import { lampVectors } from "./shader.js";
const types = ["directional", "point", "spot", "area"];
const falloffs = ["gltf", "urp", "legacy"];
const channelAt = 14;
export const luminance = ([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue;
export class Lamp {
    listed;
    parent;
    stray;
    shadowed = false;
    position = new Vector3();
    vectors = new Float32Array(4 * lampVectors);
    brightness = 0;
    range = 0;
    constructor(listed, parent, stray = false) {
        this.listed = listed;
        this.parent = parent;
        this.stray = stray;
    }
    isBakedInto(space) {
        return !this.stray || space === this.parent;
    }
    write(to, index, space) {
        to.set(this.vectors, index * this.vectors.length);
        if (!this.isBakedInto(space))
            to[index * this.vectors.length + channelAt] = -1;
    }
    pack(view, tint) {
        const { type, mode, color, intensity, range = 0, falloff = "gltf", channel = -1 } = this.listed;
        const { position = [0, 0, 0], direction = [0, -1, 0], up = [0, 0, 1], size = [0, 0], cone = [0, 0] } = this.listed;
        const toView = view.clone().multiply(this.parent.matrixWorld);
        const turned = (v) => new Vector3().fromArray(v).transformDirection(toView);
        const scale = Math.cbrt(Math.abs(this.parent.matrixWorld.determinant()));
        const growth = (type === "point" || type === "spot") && falloff !== "legacy" ? scale * scale : 1;
        const [width, height] = size.map((side) => side * scale);
        const [red, green, blue] = color.map((value, c) => value * intensity * growth * tint[c]);
        const [inner, outer] = cone.map(Math.cos);
        this.position.fromArray(position).applyMatrix4(this.parent.matrixWorld);
        this.brightness = luminance([red, green, blue]) * (type === "area" ? width * height : 1);
        this.range = range * scale;
        this.vectors.set([
            ...this.position.clone().applyMatrix4(view), types.indexOf(type),
            ...turned(direction), this.range ? this.range ** -2 : 0,
            red, green, blue, falloffs.indexOf(falloff),
            outer, 1 / Math.max(inner - outer, 1e-3), mode === "shadowmask" || mode === "subtractive" ? channel : -1, Number(this.shadowed),
            ...turned(up).multiplyScalar(height / 2), width / 2,
        ]);
    }
    rank(bounds) {
        const { type, important } = this.listed;
        if (this.shadowed)
            return Infinity;
        const distance = type === "directional" ? 0 : bounds.distanceToPoint(this.position);
        if (this.range && distance >= this.range)
            return 0;
        return ((important ? 1e12 : 1) * this.brightness) / (1 + distance * distance);
    }
}
export class Sun extends SunLight {
    constructor() {
        super(new Color(0, 0, 0));
        this.castShadow = true;
        this.shadow.camera.far = 150;
        this.shadow.mapSize.set(2048, 2048);
        this.shadow.normalBias = 0.03;
    }
    updateMatrixWorld() {
        this.matrixWorld.identity().setPosition(this.parent ? this.position.clone().transformDirection(this.parent.matrixWorld) : this.position);
    }
}
