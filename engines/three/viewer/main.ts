// This imports nothing at first, so that it can say why three.js did not load.
import { report } from "./panel.js";

const advice = 'Without a network, give "kiln view" a copy of it with --three.';
const stalled = setTimeout(() => report("start", `The download of three.js has stalled. ${advice}`), 15000);
const viewer = await import("./viewer.js").then(
  (loaded) => (report("start"), loaded),
  (error: unknown) => report("start", `Cannot load three.js. ${advice} (${error})`),
);
clearTimeout(stalled);
await viewer?.start().catch((error: unknown) => report("start", error));
