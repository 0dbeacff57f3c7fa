import { Color, Vector3 } from "three";
import { SunLight } from "three/addons/lights/SunLight.js";
import { lampVectors } from "./shader.js";
const types = ["directional", "point", "spot", "area"];
const falloffs = ["gltf", "urp", "legacy"];
const [colorAt, channelAt] = [8, 14];
const luminance = ([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue;
export class Lamp {
    listed;
    scenario;
    parent;
    stray;
    shadowed = false;
    position = new Vector3();
    vectors = new Float32Array(4 * lampVectors);
    brightness = 0;
    range = 0;
    strengths = [];
    constructor(listed, scenario, parent, stray) {
        this.listed = listed;
        this.scenario = scenario;
        this.parent = parent;
        this.stray = stray;
    }
    static ofScenarios(lights, parent, stray = false) {
        const alike = new Map();
        lights.forEach((list, scenario) => {
            for (const listed of list) {
                const { color: [red, green, blue], intensity, channel, ...shape } = listed;
                const key = JSON.stringify([shape, channel === undefined]);
                const lamps = alike.get(key) ?? alike.set(key, []).get(key);
                let lamp = lamps.find(({ strengths }) => !strengths[scenario]);
                if (!lamp)
                    lamps.push((lamp = new Lamp(listed, scenario, parent, stray)));
                lamp.strengths[scenario] = [red * intensity, green * intensity, blue * intensity];
            }
        });
        return [...alike.values()].flat();
    }
    luminanceIn(scenario) {
        return luminance(this.strengths[scenario] ?? [0, 0, 0]);
    }
    isBakedInto(space) {
        return !this.stray || space === this.parent;
    }
    write(to, index, space, occlusion) {
        const start = index * this.vectors.length;
        to.set(this.vectors, start);
        const channel = this.isBakedInto(space) ? this.vectors[channelAt] : -1;
        to[start + channelAt] = occlusion ? -1 : channel;
        for (let c = 0; c < 3; c++)
            to[start + colorAt + c] *= occlusion?.[channel] ?? 1;
    }
    pack(view, tint, shares) {
        const { type, mode, range = 0, falloff = "gltf", channel } = this.listed;
        const masked = (mode === "shadowmask" || mode === "subtractive") && channel !== undefined;
        const { position = [0, 0, 0], direction = [0, -1, 0], up = [0, 0, 1], size = [0, 0], cone = [0, 0] } = this.listed;
        const toView = view.clone().multiply(this.parent.matrixWorld);
        const turned = (v) => new Vector3().fromArray(v).transformDirection(toView);
        const scale = Math.cbrt(Math.abs(this.parent.matrixWorld.determinant()));
        const growth = (type === "point" || type === "spot") && falloff !== "legacy" ? scale * scale : 1;
        const [width, height] = size.map((side) => side * scale);
        const [red, green, blue] = tint.map((gain, c) => gain * growth * shares.reduce((sum, share, s) => sum + share * (this.strengths[s]?.[c] ?? 0), 0));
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
