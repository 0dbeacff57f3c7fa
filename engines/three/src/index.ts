export type { Hold } from "./counted.js";
export type { Binding, Manifest } from "./format.js";
export type { Probe } from "./probes.js";
export type { Blend } from "./scenarios.js";
export type { RGB } from "./sh.js";
export { Streamer, type StreamerOptions } from "./streamer.js";
export { World, type WorldOptions } from "./world.js";
