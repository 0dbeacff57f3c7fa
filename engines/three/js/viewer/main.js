import { report } from "./panel.js";
const viewer = await import("./viewer.js").catch((error) => {
    report("start", `Cannot load three.js. Without a network, give "kiln view" a copy of it with --three. (${error})`);
});
await viewer?.start().catch((error) => report("start", error));
