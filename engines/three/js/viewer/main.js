import { report } from "./panel.js";
const advice = 'Without a network, give "kiln view" a copy of it with --three.';
const stalled = setTimeout(() => report("start", `The download of three.js has stalled. ${advice}`), 15000);
const viewer = await import("./viewer.js").then((loaded) => (report("start"), loaded), (error) => report("start", `Cannot load three.js. ${advice} (${error})`));
clearTimeout(stalled);
await viewer?.start().catch((error) => report("start", error));
