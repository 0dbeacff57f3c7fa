import { readJSON } from "../src/files.js";
const pollMilliseconds = 100;
const stallMilliseconds = 15000;
export async function fetchOrGiveUp(url, options) {
    const stall = new AbortController();
    let timer;
    const wait = () => {
        clearTimeout(timer);
        timer = setTimeout(() => stall.abort(new Error("the download has stalled")), stallMilliseconds);
    };
    try {
        wait();
        const response = await fetch(url, { ...options, signal: stall.signal });
        const [reader, parts] = [response.body.getReader(), []];
        for (let part = await reader.read(); !part.done; part = await reader.read()) {
            parts.push(part.value);
            wait();
        }
        return new Response(new Blob(parts), response);
    }
    finally {
        clearTimeout(timer);
    }
}
export const ask = (path) => readJSON(fetchOrGiveUp, new URL(path, location.href));
export const pause = () => new Promise((resume) => setTimeout(resume, pollMilliseconds));
export class Focus {
    sent;
    constructor() {
        addEventListener("focus", () => (this.sent = undefined));
    }
    async send({ live }, camera) {
        const body = live ? JSON.stringify(camera.toArray()) : undefined;
        if (body && body !== this.sent)
            await fetchOrGiveUp("focus", { method: "POST", body });
        this.sent = body;
    }
}
