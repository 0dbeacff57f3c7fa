export { Streamer } from "./streamer.js";
export { World } from "./world.js";
